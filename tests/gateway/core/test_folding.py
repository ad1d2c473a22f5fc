"""`fold`, judged by Pinecall's golden call and by its SDK's reducer."""

import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from pinecall.wire.frames import Entry
from pinecall.wire.reduce import apply, initial_state

from pinecall_gateway import Gateway, Impossible, Refusal, UseTool, fold
from pinecall_wire import State, WireError, encode
from support.order import out_of_order

DESK = {"id": "desk"}
NUMBER = "+12025550177"


def as_json(state):
    """The SDK writes a null `attention` and `transfer.mode` where the spec leaves them out."""
    written = state.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if written["transfer"]:
        written["transfer"].setdefault("mode", None)
    return {"attention": None} | written


def entry(seq, type_, /, **data):
    envelope = {"seq": seq, "ts": seq / 2, "call": "call_1", "agent": "clinic", "ephemeral": False}
    return envelope | {"type": type_, "data": data}


def assert_agrees_with_the_sdk(log, stride=1):
    theirs = initial_state()
    for count, frame in enumerate(log, 1):
        theirs = apply(theirs, Entry.model_validate_json(json.dumps(frame)))
        if (len(log) - count) % stride == 0:
            assert as_json(fold(log[:count])) == as_json(theirs), frame


def random_call(seed):
    pick, gateway = random.Random(seed).choice, Gateway(seed)
    app = gateway.connect("clinic")
    book = {"name": "book", "description": "Books.", "parameters": {"type": "object"}}
    app.configure(tools=[book])
    gateway.far_end(NUMBER, pick(["answers", "busy"]), pick([0, 2]))
    call = gateway.ring("clinic", pick(["phone", "web"]), seconds_per_word=pick([0, 0.25]))

    def answer_the_tool():
        for asked in call.log.of("tool.call")[-1:]:
            result = pick([{"output": {"slot": None}}, {"error": "full"}, {"summary": "ok"}])
            app.send("tool.result", call, call_id=asked.data.call_id, name="book", **result)

    moves = [
        lambda: call.say("Friday at ten, please.", UseTool("book"), "You are booked."),
        lambda: call.interrupt("Wait.", 1),
        lambda: call.supervise(pick(["takeover", "release"])),
        lambda: call.supervise("transfer", to=NUMBER),
        lambda: app.send("agent.say", call, text="One moment, ¿sí?"),
        lambda: app.send(pick(["call.hold", "call.unhold", "call.mute", "call.unmute"]), call),
        lambda: app.send("call.attention", call, reason="A dispute", wait_s=pick([1, 60])),
        lambda: app.send("call.transfer", call, to=NUMBER),
        lambda: app.send("room.invite", call, to=NUMBER, kind="sip"),
        lambda: app.send("call.log", call, name="note", data={"n": pick([1, None])}),
        lambda: app.send("state.set", call, state={"stage": pick("abc")}),
        lambda: app.send("prompt.set", call, name=pick(["identity", "view"]), text=pick("abc")),
        lambda: gateway.advance(pick([0.25, 1, 5])),
        answer_the_tool,
    ]
    for move in [*(pick(moves) for _ in range(25)), call.hang_up]:
        with suppress(Impossible, Refusal):
            move()
    return call.log


def test_it_agrees_with_the_sdk_on_random_calls():
    seen = set()
    for seed in range(30):
        log = random_call(seed)
        seen |= set(log.types)
        assert_agrees_with_the_sdk([json.loads(encode(frame)) for frame in log], stride=7)
    rare = "tool.result attention.answered call.transferred participant.left agent.transcript"
    assert set(rare.split()) <= seen


def test_it_agrees_with_the_sdk_on_what_the_gateway_seldom_writes():
    def confirm(type_, call_id, **data):
        return type_, {"tool": "book", "call_id": call_id, "audience": "a"} | data

    def piece(text, **timing):
        return "agent.transcript", {"speech_id": "s", "text": text, "final": False} | timing

    ends = {"channel": "phone", "from": "+1", "to": "+2", "caller": None}
    asked = {"arguments": {}, "phrase": "Sure?", "ttl_s": 9}
    ended = {"reason": "caller_hung_up", "ended_by": "caller", "ended_at": 9, "duration_s": 9}
    steps = [
        ("agent.registered", {"app": "app_1", "routes": [{"channel": "web", "number": None}]}),
        ("call.dialing", ends),
        ("participant.joined", {"identity": "early", "kind": "caller", "attributes": {}}),
        ("tool.result", {"call_id": "never_called", "name": "book"}),
        ("attention.answered", {"ok": True, "by": DESK}),
        confirm("confirm.declined", "never_asked", reason="timeout"),
        confirm("confirm.request", "1", **asked),
        confirm("confirm.request", "2", **asked),
        confirm("confirm.declined", "1", said="No.", reason="no"),
        confirm("confirm.granted", "2", said="Yes.", ttl_s=9),
        ("event.received", {"name": "n", "data": {}, "source": "participant", "identity": "i"}),
        ("error", {"code": "refused", "message": "No.", "recoverable": True}),
        *(piece(text) for text in ("", "Go", "od ")),
        *(piece(text, start=0, end=1) for text in ("day", " to", "", "you")),
        ("user.transcript", {"text": "Hel", "final": False}),
        ("attention.requested", {"reason": "A dispute", "wait_s": 9}),
        ("call.ended", ended),
    ]
    assert_agrees_with_the_sdk([entry(n, t, **data) for n, (t, data) in enumerate(steps, 1)])


@pytest.mark.slow
def test_it_gives_the_golden_state_of_a_real_call(tmp_path):
    # Only the wheel's data is read, so the Python that its code needs does not matter.
    download = "pip download --no-deps --only-binary :all: --python-version 3.12"
    command = [sys.executable, "-m", *download.split(), "pinecall-protocol==0.6.14"]
    subprocess.run(command, cwd=tmp_path, check=True)
    fixtures = zipfile.Path(next(tmp_path.glob("*.whl")), "pinecall_protocol/fixtures/")
    log = json.loads((fixtures / "call-log-golden.json").read_bytes())
    golden = (fixtures / "call-log-golden.state.json").read_text("utf-8")
    # That call is from before `eur` became `usd`.
    assert as_json(fold(log)) == json.loads(golden.replace('"eur":', '"usd":'))
    assert out_of_order(log) == []
    assert out_of_order(log[::-1])


def test_frames_may_be_decoded_dicts_or_text_and_are_left_as_they_were():
    log = random_call(1)
    texts = [encode(frame) for frame in log]
    dicts = [json.loads(text) for text in texts]
    assert isinstance(fold(log), State)
    assert fold(log) == fold(dicts) == fold(texts) == fold(text.encode() for text in texts)
    assert [encode(frame) for frame in log] == texts
    assert dicts == [json.loads(text) for text in texts]


def test_a_snapshot_stands_in_for_the_entries_before_it():
    log = random_call(2)
    whole = as_json(fold(log))
    for cut in range(1, len(log), 5):
        snapshot = json.loads(encode(fold(log[:cut])))
        gap = entry(cut, "log.gap", from_seq=1, to_seq=cut, snapshot=snapshot)
        assert as_json(fold([gap, *log[cut:]])) == whole | {
            "gaps": [{"from_seq": 1, "to_seq": cut}]
        }


def test_an_entry_that_comes_again_counts_once():
    log = random_call(2)
    assert fold([*log[:-5], *log[3:]]) == fold(log)
    unlogged = [entry(0, "error", code=code, message="", recoverable=True) for code in "ab"]
    assert [error.code for error in fold(unlogged).errors] == ["a", "b"]


def test_entries_that_come_again_after_a_snapshot_count_once():
    log = random_call(2)
    for cut in range(1, len(log), 25):
        snapshot = json.loads(encode(fold(log[:cut])))
        gap = entry(cut, "log.gap", from_seq=1, to_seq=cut, snapshot=snapshot)
        assert fold([*log, gap, gap, *log[cut:]]) == fold([gap, *log[cut:]])


def test_a_tool_call_that_is_handed_over_is_one_run():
    gateway = Gateway()
    old = gateway.connect("clinic")
    old.configure(tools=[{"name": "book", "description": "B.", "parameters": {"type": "object"}}])
    call = gateway.ring("clinic")
    call.use_tool("book")
    old.drop()
    new = gateway.connect("clinic")
    assert len(fold(new.received).tools) == len(fold(old.received + new.received).tools) == 1
    snapshot = json.loads(encode(fold(call.log)))
    gap = entry(len(call.log), "log.gap", from_seq=1, to_seq=len(call.log), snapshot=snapshot)
    assert len(fold([gap, *new.received.of("tool.call")]).tools) == 1


def test_no_frames_give_the_idle_state():
    assert as_json(fold([])) == as_json(initial_state())


def test_what_a_newer_gateway_adds_is_no_obstacle():
    state = fold([entry(1, "agent.state", state="dreaming"), entry(2, "metrics.dreams", n=1)])
    assert (state.seq, state.agent_state) == (2, "dreaming")


def test_what_is_not_a_list_of_events_is_refused():
    with pytest.raises(WireError, match="held"):
        fold([entry(1, "call.line", muted=True)])
    with pytest.raises(TypeError, match="list of frames"):
        fold(json.dumps([entry(1, "pong", ts=1)]))
