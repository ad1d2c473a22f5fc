"""Exchanges in both directions, as `validate --order` reads them from a capture."""

import json
from functools import cache

import pytest

from support.exchanges import NUMBERED, RPC, STREAMS, TUPLES, failure, flat, result, rpc
from support.specs import ROOT, load_text, pinecall_spec
from wiresmith.commands.cli import main
from wiresmith.conversation import pairing
from wiresmith.conversation.checker import Conversation
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_spec
from wiresmith.traffic.order import OrderReader
from wiresmith.values.samples import Samples

spec_of = cache(load_text)
CALL, ASK, CANCEL = rpc("call", 1, name="a"), rpc("ask", 1), rpc("cancelled", request=1)
SUBSCRIBE, WATCH, NEXT, END = (flat(e, 1) for e in ("subscribe", "watch", "next", "complete"))
OK, PING, PONG = flat("ok", 1, value=0), flat("ping"), flat("pong")
NOTE = {"id": "n", "size": 3}


def up(frame):
    return f"> {json.dumps(frame)}"


def down(frame):
    return f"< {json.dumps(frame)}"


def read(text, lines, from_start=True):
    """What is wrong in the conversation, and the counts of what could not be settled."""
    reader = OrderReader(spec_of(text), from_start=from_start)
    lines = [each if isinstance(each, str) else json.dumps(each) for each in lines]
    found = [text for bad in reader.bad_frames(enumerate(lines, 1)) for text in bad.violations]
    counts = reader.counts
    keys = "unanswered", "either side", "forgotten", "unchecked"
    return found, {key: counts[key] for key in keys if counts[key]}


@pytest.mark.parametrize(
    ("text", "lines", "counts"),
    [
        (RPC, [CALL, ASK, up(result(1, True)), down(result(1, "a"))], {}),
        (RPC, [CALL, ASK, result(1, "a"), result(1, True)], {}),
        (RPC, [CALL, ASK], {"unanswered": 2}),
        (RPC, [ASK, ASK], {}),
        (RPC, [CALL, ASK, ASK, result(1, True)], {"unanswered": 1}),
        (RPC, [CALL, CANCEL], {}),
        (RPC, [CALL, CANCEL, result(1, "a")], {}),
        (RPC, [CALL, CANCEL, failure(1, -32800)], {}),
        (RPC, [CALL, result(1, "a"), up(CANCEL)], {}),
        (RPC, [CALL, ASK, down(CANCEL)], {"unanswered": 1}),
        (RPC, [CALL, failure(1, -32603)], {}),
        (RPC, [CALL, ASK, failure(1, -32603), result(1, "a")], {"either side": 1}),
        (RPC, [rpc("ping", 1), result(1, None), CALL, result(1, "a")], {"either side": 2}),
        (STREAMS, [SUBSCRIBE, NEXT, NEXT, down(END), SUBSCRIBE, NEXT], {}),
        (STREAMS, [SUBSCRIBE, up(END), NEXT, down(END), OK], {}),
        (STREAMS, [SUBSCRIBE, up(END), SUBSCRIBE, down(END), OK, NEXT], {}),
        (STREAMS, [SUBSCRIBE, END, NEXT], {"either side": 1}),
        (STREAMS, [WATCH, OK, NEXT, flat("error", 1, why="gone")], {}),
        (STREAMS, [WATCH], {"unanswered": 1}),
        (STREAMS, [down(PING), PONG, up(PING), up(PING), PONG], {"unanswered": 1}),
        (STREAMS, [down(PONG)], {}),
        (TUPLES, [["EVENT", NOTE], ["OK", "n", True], ["REQ", "s", 1], ["EVENT", "s", NOTE]], {}),
        (NUMBERED, [{"op": 1, "d": {"nonce": 4}}, {"op": 11, "d": {"nonce": 4}}], {}),
    ],
)
def test_what_is_no_fault(text, lines, counts):
    assert read(text, lines) == ([], counts)


@pytest.mark.parametrize("from_start", [False, True])
@pytest.mark.parametrize(
    ("text", "lines", "words"),
    [
        (RPC, [ASK, result(1, "a")], "the result of ask at line 1: expected"),
        (RPC, [CALL, ASK, up(result(1, "a"))], "the result of ask at line 2"),
        (RPC, [CALL, ASK, result(1, 7)], "; or the result of ask"),
        (RPC, [ASK, failure(1, -32001)], "ask at line 1 was refused with -32001"),
        (RPC, [ASK, result(1, True), up(result(1, True))], "no event with the id 1 is waiting"),
        (RPC, [CALL, CANCEL, result(1, 7)], "the result of call"),
        (RPC, [rpc("ask", 1, x=1), result(1, True)], "ask at line 1 is invalid, but got a result"),
        (STREAMS, [SUBSCRIBE, down(END), NEXT], "next: no command with the id 1 has an open"),
        (STREAMS, [SUBSCRIBE, flat("error", 1, why=""), NEXT], "has an open stream"),
        (STREAMS, [WATCH, NEXT, OK], "next: came before the result of watch at line 1"),
        (STREAMS, [WATCH, OK, NEXT, OK], "is waiting for a reply"),
        (STREAMS, [SUBSCRIBE, OK], "is waiting for a reply"),
        (STREAMS, [SUBSCRIBE | {"x": 1}, NEXT, NEXT], "is invalid, but got next"),
        (TUPLES, [["REQ", "s"], ["CLOSED", "s"], ["EVENT", "s", NOTE]], "has an open stream"),
    ],
)
def test_what_is_a_fault(text, lines, words, from_start):
    (found,), _ = read(text, lines, from_start)
    assert words in found


@pytest.mark.parametrize(
    ("text", "lines"),
    [(STREAMS, [up(PING), down(PONG), down(PONG)]), (RPC, [result(9, "a")]), (STREAMS, [NEXT])],
)
def test_an_answer_to_nothing_is_a_fault_only_from_the_start(text, lines):
    assert [len(read(text, lines, each)[0]) for each in (False, True)] == [0, 1]


@pytest.mark.parametrize("ask,answer", ["><", "<>"])
@pytest.mark.parametrize(
    ("sent", "id_", "code"),
    [
        ("{not json", None, -32700),
        ("[]", None, -32600),
        (json.dumps(rpc("nonsense", 1)), 1, -32601),
        (json.dumps(rpc("ping", 1, x=1)), 1, -32602),
    ],
)
def test_each_malformed_frame_has_its_own_code(ask, answer, sent, id_, code):
    for given in (-32700, -32600, -32601, -32602):
        found, _ = read(RPC, [f"{ask} {sent}", f"{answer} {json.dumps(failure(id_, given))}"])
        assert bool(found) == (given != code)


def test_requests_past_the_limit_are_counted_and_their_answers_are_not_stray(monkeypatch):
    monkeypatch.setitem(pairing.MAX_OPEN_REQUESTS, "command", 2)
    lines = [WATCH, OK, *(flat("watch", n) for n in (2, 3)), NEXT]
    assert read(STREAMS, lines) == ([], {"unanswered": 2, "forgotten": 1})


def example(text, *steps):
    return load_text(f"{text}conversations:\n  Talk:\n    steps: [{', '.join(steps)}]\n")


def test_an_example_may_show_the_server_asking_within_a_command():
    steps = [
        "{command: call, envelope: {id: 1}}",
        "{event: ask, envelope: {id: 1}}",
        "{command: result, data: {id: 1, result: true}}",
        "{event: result, data: {id: 1, result: done}}",
    ]
    assert len(example(RPC, *steps).pages[0].conversations[0].steps) == 4
    with pytest.raises(WiresmithError, match="the result of ask"):
        example(RPC, *steps[:2], steps[2].replace("true", "done"))


def test_an_example_may_not_go_on_after_the_end_of_a_stream():
    steps = ["{command: subscribe}", "{event: next}", "{event: next}", "{event: complete}"]
    example(STREAMS, *steps)
    with pytest.raises(WiresmithError, match="has an open stream"):
        example(STREAMS, *steps, "{event: next}")


def test_pinecalls_tool_calls_may_go_unanswered_come_again_and_be_answered_late():
    spec, samples = pinecall_spec(), Samples(pinecall_spec())
    names = [("event", "tool.call"), ("event", "call.attached"), ("command", "tool.result")]
    call, attached, answer = (samples.frames(spec.messages[side][name])[0] for side, name in names)
    answer["data"]["call_id"] = call["data"]["call_id"]
    other = call | {"data": call["data"] | {"call_id": "timed out"}}

    def counts(*frames):
        reader = OrderReader(spec)
        bad = list(reader.bad_frames(enumerate(map(json.dumps, frames), 1)))
        return len(bad), reader.counts["unanswered"]

    assert counts(call, other, attached, call) == (0, 0)
    assert counts(call, other, attached, call, answer) == (0, 1)
    assert counts(call, attached, call, answer, answer) == (0, 0)
    assert counts(call, answer, answer) == (1, 0)


def test_a_refusal_after_a_cancel_with_the_same_id_is_the_streams():
    talk = Conversation(load_spec(ROOT / "examples/graphql/spec"), from_start=True)
    error = {"type": "error", "id": "a", "payload": [{"message": "Gone."}]}
    talk.command({"type": "subscribe", "id": "a", "payload": {"query": "{ a }"}})
    talk.command({"type": "complete", "id": "a"})
    refused = [talk.event(error).request.message.type for _ in range(2)]
    assert refused == ["subscribe", "complete"]


def test_an_id_that_was_cancelled_many_times_is_still_the_live_requests():
    assert read(RPC, [CALL, CANCEL] * 150 + [CALL, down(result(1, "a"))]) == ([], {})
    lines = [SUBSCRIBE, up(END), OK] * 150 + [WATCH, NEXT]
    assert read(STREAMS, lines)[0] == ["next: came before the result of watch at line 451"]


def test_many_invalid_requests_do_not_take_the_answer_to_a_valid_one():
    assert read(STREAMS, [up(PING | {"odd": 1})] * 150 + [up(PING), down(PONG)]) == ([], {})


def test_a_refusal_with_no_id_that_two_frames_could_have_earned_leaves_room_for_the_other():
    notification, request = rpc("cancelled") | {"params": None}, rpc("call", 1) | {"params": {}}
    replies = [down(failure(None, -32600)), down(failure(1, -32602))]
    assert read(RPC, [up(notification), up(request), *replies]) == ([], {})
    assert read(RPC, [request, *replies])[0] == [
        "failure: no command with the id 1 is waiting for a reply"
    ]


BAD_NOTICE, BAD_CALL = rpc("cancelled") | {"params": None}, rpc("call", 1) | {"params": {}}


@pytest.mark.parametrize(
    "lines",
    [
        [BAD_NOTICE, up(BAD_CALL), down(failure(None, -32600)), down(failure(1, -32602))],
        [up(BAD_CALL), BAD_NOTICE, down(failure(None, -32602)), failure(1, -32602)],
        [rpc("nonsense"), BAD_CALL, down(failure(None, -32601)), down(failure(None, -32700))],
        ["{not json", up(BAD_CALL), down(failure(None, -32700)), down(failure(1, -32602))],
        [up(BAD_CALL), "{not json", down(failure(None, -32600)), down(failure(None, -32700))],
        [rpc("ping", 1, x=1), CALL, down(failure(1, -32602)), down(result(1, "a"))],
    ],
)
def test_a_refusal_that_a_frame_of_unknown_sender_may_have_earned_is_not_checked(lines):
    found, counts = read(RPC, lines)
    assert found == []
    assert counts["unchecked"] >= 1 and "unanswered" not in counts


def test_refusals_are_checked_again_once_no_frame_of_unknown_sender_waits():
    lines = [BAD_NOTICE, down(failure(None, -32600)), up(BAD_CALL), down(failure(None, -32700))]
    (found,), _ = read(RPC, lines)
    assert found.startswith("call at line 3 was refused with -32700")
    (found,), _ = read(RPC, ["{not json", down(failure(None, -32700)), *lines[2:]])
    assert found.startswith("call at line 3 was refused with -32700")


def test_the_summary_says_how_many_replies_were_not_checked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec/wire.yaml").write_text(RPC)
    lines = [json.dumps(BAD_NOTICE), up(BAD_CALL), down(failure(None, -32600))]
    (tmp_path / "talk.txt").write_text("\n".join([*lines, down(failure(1, -32602))]))
    main(["validate", "--order", "talk.txt"])
    assert "2 bad, 1 not checked against a request" in "".join(capsys.readouterr())


SILENT = """
protocol:
  name: silent
  version: 1.0.0
  frames: {flat: true}
  replies: {id: id, refusal: {event: error, id: id, code: code}}
commands:
  open: {fields: {id: integer}, refusals: {locked: No key.}}
  knock: {fields: {id: integer}, refusals: {away: Nobody is in.}}
events:
  error: {fields: {id: integer, code: string}}
"""
CROWDS = [
    (STREAMS, [*[SUBSCRIBE] * 150, WATCH, OK]),
    (STREAMS, [*[WATCH, OK] * 150]),
    (SILENT, [flat("open", 1), *[flat("knock", 1)] * 150, flat("error", 1, code="locked")]),
    (RPC, ["> {not json", *[up(BAD_NOTICE)] * 150, down(failure(None, -32700))]),
]


@pytest.mark.parametrize(("text", "lines"), CROWDS)
def test_a_reply_finds_its_request_behind_many_others(text, lines):
    assert read(text, lines) == ([], {})


def test_a_code_that_none_of_many_requests_has_is_a_fault():
    (found,), _ = read(SILENT, [*[flat("knock", 1)] * 150, flat("error", 1, code="locked")])
    assert found.startswith("knock at line 150 was refused with 'locked'")


@pytest.mark.parametrize(("text", "lines"), CROWDS)
def test_replies_are_counted_as_unchecked_once_the_search_is_given_up(text, lines, monkeypatch):
    monkeypatch.setattr(pairing, "MAX_FURTHER_CANDIDATES", 10, raising=False)
    found, counts = read(text, lines)
    assert (found, list(counts)) == ([], ["unchecked"])
