"""The properties can fail: on a gateway with a planted fault, and on a tampered log."""

from contextlib import suppress
from dataclasses import replace

import pytest
from log_properties import PROPERTIES, violations
from log_properties.log import Log

from pinecall_gateway.core.calls import ending
from pinecall_gateway.core.conversation import speech, turns
from pinecall_gateway.core.line import supervision
from pinecall_gateway.core.state import Call
from pinecall_gateway.core.tools import tools
from support.gateway_conversations import converse


def nothing(*_):
    pass


def still_owing(close, call, interrupted):
    owed = {**call.owed}
    close(call, interrupted)
    call.owed.update(owed)


def forgetting_attention(end, call, *reason):
    call.owed.pop("attention", None)
    end(call, *reason)


# By the property that must notice: where the fault goes, and what runs in place of that function.
FAULTS = {
    "the_model_resumes_after_a_tools_result": (
        (tools, "start"),
        lambda start, call, tool, asked, then: start(call, tool, asked, nothing),
    ),
    "a_turn_triggers_a_reply_with_its_speech_id": (
        (turns, "_run_model"),
        lambda run, call, exchange: run(
            call, replace(exchange, speech_id=f"{exchange.speech_id}x")
        ),
    ),
    "a_muted_or_held_agent_produces_no_audio": (
        (speech, "_audible"),
        lambda audible, call: audible(call) or call.line.muted,
    ),
    "a_reply_without_interruptions_is_not_cut_by_the_caller": (
        (speech, "speak"),
        lambda speak, call, said: speak(call, replace(said, interruptible=True)),
    ),
    "an_instruction_reaches_the_model": (
        (turns, "_run_model"),
        lambda run, call, exchange: run(call, replace(exchange, instructions=None)),
    ),
    "what_the_agent_is_told_to_say_lands_verbatim_or_gets_an_error": ((Call, "give_up"), nothing),
    "a_reply_that_landed_gets_no_error": ((speech, "close"), still_owing),
    "the_agent_goes_quiet_in_a_takeover": ((speech, "fall_silent"), nothing),
    "attention_is_always_answered": ((ending, "end"), forgetting_attention),
    "the_caller_waits_until_a_supervisor_takes_the_line_or_wait_s_passes": (
        (supervision, "_lift_hold"),
        nothing,
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_planted_in_the_gateway_breaks_its_property(name, monkeypatch):
    place, fault = FAULTS[name]
    sound = getattr(*place)
    monkeypatch.setattr(*place, lambda *args, **named: fault(sound, *args, **named))
    assert any(name in dict(violations(converse(seed))) for seed in range(80))


def another(value):
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1
        case list() | dict():
            return type(value)()
        case str():
            return ""
    return "other"


def tampered(frames):
    """The frames with those of one type left out, doubled, late, last, or wrong in one field."""
    for type_ in dict.fromkeys(frame["type"] for frame in frames):
        chosen = [frame for frame in frames if frame["type"] == type_]
        rest = [frame for frame in frames if frame["type"] != type_]
        yield rest
        yield rest + chosen
        yield [each | {"ts": each["ts"] + 60 * (each["type"] == type_)} for each in frames]
        yield [each for frame in frames for each in [frame] * (1 + (frame["type"] == type_))]
        for field in dict.fromkeys(field for frame in chosen for field in frame["data"]):
            yield [
                frame | {"data": frame["data"] | {field: another(frame["data"].get(field))}}
                if frame["type"] == type_
                else frame
                for frame in frames
            ]


def test_every_other_property_fails_on_some_tampered_log():
    never_failed = {name: each for name, each in PROPERTIES.items() if name not in FAULTS}
    for frames in (each for seed in range(40) for each in tampered(converse(seed))):
        # Tampering may leave frames that the schema forbids, and properties assume the schema.
        with suppress(TypeError, LookupError, AttributeError):
            log = Log(frames)
            for name, broken_at in list(never_failed.items()):
                if any(broken_at(log)):
                    del never_failed[name]
        if not never_failed:
            break
    assert not never_failed, ", ".join(never_failed)
