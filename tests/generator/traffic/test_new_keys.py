"""The mock and the fuzzer on specs with a preset, tuples, wire tags and exchanges."""

import json
from functools import partial

import pytest

from support.exchanges import NUMBERED, RPC, STREAMS, TUPLES, flat, result, rpc
from support.lockstep import serving
from support.specs import ROOT, load_text
from wiresmith.traffic.fuzz.run import Limits
from wiresmith.traffic.fuzz.search import fuzz
from wiresmith.traffic.fuzz.target import Target
from wiresmith.traffic.mock.answering import Mock

TOLERANT = RPC.replace("  preset:", "  readers: {event: tolerant, command: tolerant}\n  preset:")


def answers(text, sent):
    message = sent if isinstance(sent, str | bytes) else json.dumps(sent)
    return list(map(json.loads, Mock(load_text(text)).connect().receive(message).frames))


@pytest.mark.parametrize("text", [RPC, TOLERANT], ids=["strict", "tolerant"])
@pytest.mark.parametrize(
    ("sent", "id_", "code"),
    [
        ("{not json", None, -32700),
        ([rpc("ping", 1)], None, -32600),
        (rpc("ping", 1) | {"jsonrpc": "1.0"}, 1, -32600),
        (rpc("nonsense", 1), 1, -32601),
        (rpc("call", 1, name=7), 1, -32602),
    ],
)
def test_the_mock_gives_each_malformed_frame_its_code(text, sent, id_, code):
    (refusal,) = answers(text, sent)
    assert (refusal["id"], refusal["error"]["code"]) == (id_, code)


@pytest.mark.parametrize(
    ("text", "sent", "expected"),
    [
        (RPC, rpc("ping", 7), [result(7, None)]),
        (RPC, result(1, True), []),
        (RPC, rpc("nonsense"), []),
        (RPC, rpc("cancelled", request=[]), []),
        (STREAMS, flat("ping"), [flat("pong")]),
        (TUPLES, ["EVENT", {"id": "n", "size": 3}], [["OK", "n", False]]),
        (NUMBERED, {"op": 1, "d": {"nonce": 4, "x": 1}}, [{"op": 11, "d": {"nonce": 4}}]),
        (NUMBERED, b"\0", []),
    ],
)
def test_the_mock_answers(text, sent, expected):
    assert answers(text, sent) == expected


def test_a_refusal_with_no_code_says_why():
    (refusal,) = answers(STREAMS, flat("watch", 3, x=1))
    assert refusal["id"] == 3 and "unknown key 'x'" in refusal["why"]


def fuzzed(text, change=lambda message, frames: frames):
    spec = load_text(text)
    mock = Mock(spec).connect()

    def respond(client, message):
        for frame in change(message, [each.decode() for each in mock.receive(message).frames]):
            client.send(frame)

    with serving(lambda client: partial(respond, client)) as url:
        return fuzz(spec, Target(url), limits=Limits(examples=5, max_time=600, timeout=60))


@pytest.mark.parametrize(
    ("text", "commands", "note"),
    [
        (RPC, {"call", "ping", "cancelled"}, None),
        (TOLERANT, {"call", "ping", "cancelled"}, None),
        (STREAMS, {"subscribe", "watch", "complete", "ping", "pong"}, None),
        (TUPLES, {"publish", "request"}, None),
        (NUMBERED, {"beat"}, "binary messages (audio)"),
    ],
    ids=["preset", "tolerant", "streams", "tuples", "numbered"],
)
def test_the_fuzzer_passes_the_mock_and_says_what_it_left_out(text, commands, note):
    run = fuzzed(text)
    assert [each.finding for each in run.failures] == []
    assert set(+run.tally.accepted) == commands
    assert [e for e in run.notes if "left out" in e] == ([f"left out: {note}"] if note else [])


NO_REFUSAL = """
protocol: {name: door, version: 1.0.0}
commands:
  knock: {lands_as: [opened]}
  ping: {answered_by: pong}
events:
  opened: {}
  pong: {}
"""


@pytest.mark.parametrize(("text", "blind"), [(NO_REFUSAL, ["knock"]), (RPC, [])])
def test_the_fuzzer_names_the_commands_whose_failure_it_could_not_see(text, blind):
    run = fuzzed(text, lambda _, frames: [each for each in frames if "opened" not in each])
    assert run.passed
    assert [e.split(": ")[-1] for e in run.notes if "counts as accepted" in e] == blind


def test_the_fuzzer_finds_the_code_of_another_kind_of_fault():
    run = fuzzed(RPC, lambda _, frames: [each.replace("-32601", "-32602") for each in frames])
    assert {each.finding.kind for each in run.failures} == {"undeclared refusal"}


def test_answers_that_come_after_their_turn_are_counted():
    # Nothing waits for the refusal of an invalid frame here, nor for a stream that was cancelled.
    result = fuzzed((ROOT / "examples/graphql/spec/operations.yaml").read_text("utf-8"))
    tally = result.tally
    assert result.passed and tally.cancels["subscribe"]
    assert tally.accepted["subscribe"] == tally.events["next"]
    assert tally.invalid_refused.total() == tally.events["error"] > 10
    assert {name for name, _ in tally.sent} == set(result.commands)
