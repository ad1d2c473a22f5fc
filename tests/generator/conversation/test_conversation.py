import gc
import tracemalloc
from itertools import permutations

import pytest

from support.jobs import JOBS
from support.specs import load_text
from wiresmith.conversation import order, pairing
from wiresmith.conversation.checker import Conversation

SILENT = JOBS.replace("    result: {event: ok, id: id, value: value}\n", "").replace(
    "{returns: integer}", "{}"
)
COMMANDS = ("pause", "count", "nonsense")


def frame(type_, **fields):
    return {"type": type_, "job": "a", **fields}


def ok(id_=1, value=0):
    return frame("ok", id=id_, value=value)


def failed(code, id_=1):
    return frame("failed", id=id_, code=code)


STARTED, PAUSED, PROGRESS, FINISHED = map(frame, ("started", "paused", "progress", "finished"))
PAUSE, COUNT, BAD_COUNT = frame("pause", id=1), frame("count", id=1), frame("count", id=1, x=1)


def play(talk, frames):
    return [
        violation
        for each in frames
        for violation in (talk.command if each["type"] in COMMANDS else talk.event)(each).violations
    ]


@pytest.mark.parametrize(
    ("frames", "kinds"),
    [
        ([STARTED, PROGRESS, PAUSED, STARTED, FINISHED], []),
        ([PROGRESS], ["broken order"]),
        ([{"type": "progress"}], []),
        ([STARTED, frame("progress", job="b")], ["broken order"]),
        ([STARTED, FINISHED, PROGRESS], ["broken order"]),
        ([STARTED, FINISHED, *[PROGRESS] * 300, FINISHED], ["broken order"]),
        ([*[PROGRESS] * 300, FINISHED], ["broken order"]),
        ([frame("started", x=1), PROGRESS], ["invalid event"]),
        ([frame("progress", job=[])], ["invalid event"]),
        ([COUNT, ok()], []),
        ([COUNT, ok(value="many")], ["wrong result"]),
        ([COUNT, ok(value=float("nan"))], ["invalid event"]),
        ([COUNT, ok(), ok()], ["stray reply"]),
        ([COUNT, ok(2)], ["stray reply"]),
        ([COUNT, COUNT, ok(), ok()], []),
        ([COUNT, failed("idle")], ["undeclared refusal"]),
        ([COUNT, failed("bad")], ["undeclared refusal"]),
        ([COUNT, failed("disk full", None), ok()], []),
        ([BAD_COUNT, failed("bad")], ["invalid command"]),
        ([BAD_COUNT, failed("odd", None)], ["invalid command", "undeclared refusal"]),
        ([BAD_COUNT, ok()], ["invalid command", "invalid command accepted"]),
        ([frame("nonsense", id=1), failed("unknown")], ["invalid command"]),
        ([PAUSE, failed("idle")], []),
        ([PAUSE, ok()], ["broken order"]),
        ([PAUSE, STARTED, PAUSED, ok()], []),
        ([STARTED, PAUSE, FINISHED, ok()], []),
        ([STARTED, FINISHED, PAUSE, ok()], ["broken order"]),
    ],
)
def test_violations(frames, kinds):
    talk = Conversation(load_text(JOBS), from_start=True)
    assert [each.kind for each in play(talk, frames)] == kinds


def test_one_moved_entry_gives_at_most_two_findings():
    spec, counts = load_text(JOBS), set()
    log = [STARTED, *[PROGRESS] * 4, PAUSED, STARTED, *[PROGRESS] * 4, FINISHED]
    dispatchers = Conversation(spec).dispatchers
    for old, new in permutations(range(len(log)), 2):
        moved = log[:old] + log[old + 1 :]
        moved.insert(new, log[old])
        counts.add(len(play(Conversation(spec, dispatchers=dispatchers), moved)))
    assert counts == {0, 1, 2}


def test_a_capture_may_begin_in_any_state_and_with_replies_to_unseen_commands():
    talk = Conversation(load_text(JOBS))
    assert play(talk, [ok(), failed("any"), PROGRESS]) == []
    assert talk.order.states("a") == {"running"}
    assert talk.order.states("b") == {"new", "running", "paused", "done"}


def test_a_capture_that_begins_mid_flight_has_only_repeated_replies_as_strays():
    talk = Conversation(load_text(JOBS), mid_flight=True)
    assert play(talk, [COUNT, ok(7), ok(), failed("any", 8)]) == []
    assert [each.kind for each in play(talk, [ok()])] == ["stray reply"]


def test_a_reply_names_its_command_which_then_waits_no_more():
    talk = Conversation(load_text(JOBS))
    first, second = (talk.command(frame("count", id=id_)).sent for id_ in (1, 2))
    talk.command(frame("count"))
    assert talk.pairings["command"].unanswered == [first, second]
    assert talk.event(ok(2))[2:4] == (second, "result")
    assert talk.pairings["command"].unanswered == [first]


def test_replies_without_ids_answer_in_turn():
    spec = load_text(JOBS.replace("    id: id\n", "").replace(" id: id,", ""))
    found = play(Conversation(spec), [PAUSE, COUNT, ok(value="x"), ok(value="x")])
    assert [each.text for each in found] == [
        "the result of count at frame 2: expected an integer, got 'x'"
    ]


def test_where_success_is_silent_a_refusal_is_of_the_latest_command_that_it_fits():
    talk = Conversation(load_text(SILENT))
    assert play(talk, [PAUSE, COUNT, failed("idle")]) == []
    assert talk.pairings["command"].unanswered == []
    assert [each.kind for each in play(talk, [failed("idle")])] == ["undeclared refusal"]


@pytest.mark.parametrize("text", [JOBS, SILENT], ids=["answered", "silent"])
def test_memory_does_not_grow_with_finished_lives(text, monkeypatch):
    monkeypatch.setattr(order, "MAX_FINISHED_LIVES", 10)
    monkeypatch.setattr(order, "MAX_OLD_LIVES", 10)
    monkeypatch.setattr(pairing, "MAX_QUIET_REQUESTS", 10)
    monkeypatch.setattr(pairing, "MAX_ANSWERED_IDS", 10)
    talk = Conversation(load_text(text))

    def held_after(numbers):
        for n in numbers:
            life = [{**each, "job": str(n)} for each in (STARTED, FINISHED)]
            stray = frame("pause", id=n, job=f"never {n}")
            assert play(talk, [*life, stray, *([ok(n)] if text is JOBS else [])]) == []
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = held_after(range(100)), held_after(range(100, 700))
    finally:
        tracemalloc.stop()
    assert late - early < 30_000
