import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pinecall_gateway.core.base.clock import Clock
from pinecall_gateway.core.base.logs import Log
from pinecall_wire import EVENTS, Pong, decode_event, encode, strategies


def test_an_entry_is_the_whole_envelope_with_the_time_of_its_writing(gateway, app):
    call = gateway.ring("clinic", "whatsapp")
    gateway.advance(1.5)
    app.send("call.log", call, name="note", data={})
    entry = app.entries[-1]
    assert entry[:3] == (4, "custom", False)
    assert json.loads(entry.text) == {
        "seq": 4,
        "ts": gateway.now,
        "call": call.id,
        "agent": "clinic",
        "type": "custom",
        "ephemeral": False,
        "data": {"name": "note", "data": {}},
    }


@pytest.mark.parametrize("type_", EVENTS)
@settings(max_examples=3)
@given(data=st.data())
def test_an_entry_has_the_same_text_as_the_generated_frame_model(type_, data):
    frame = decode_event(data.draw(strategies.events(type_, ts=5)))
    log = Log(Clock(5), frame.agent, frame.call)
    assert log.make_entry(frame.data, frame.ephemeral, frame.seq).text == encode(frame)


def test_each_log_counts_from_one_without_gaps_and_stores_what_was_streamed(gateway, app):
    calls = [gateway.ring("clinic"), gateway.ring("clinic")]
    for call in calls:
        call.say("Hi")
        app.send("ping")
    for id_, log in [(None, gateway.agent_log("clinic")), *((c.id, c.log) for c in calls)]:
        assert [frame.seq for frame in log] == list(range(1, len(log) + 1))
        assert log == [frame for frame in app.received if frame.call == id_]


def test_an_entry_that_no_log_keeps_has_seq_zero(gateway):
    assert [frame.seq for frame in gateway.connect().send("ping")] == [0]


def test_a_log_with_a_limit_forgets_its_oldest_entries_and_still_pages():
    log, watched = Log(Clock(0), "clinic", None, keep=3), []
    log.watchers.append(watched.append)
    written = [log.write(Pong(ts=0), ephemeral=False) for _ in range(5)]
    assert (log.last_dropped_seq, [*log.after(0)], [*log.after(1)]) == (0, written, written[1:])
    written.append(log.write(Pong(ts=0), ephemeral=False))
    assert (log.last_dropped_seq, [*log.after(0)], [*log.after(4)]) == (3, written[3:], written[4:])
    assert [*log.after(6)] == []
    assert watched == written


def test_a_calls_log_seals_on_the_score_and_lets_its_watchers_go(gateway):
    logs, watched = [], []
    gateway.shared.on_new_call.append(lambda call: logs.append(call.log))
    app = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic")
    (log,) = logs
    log.watchers.append(lambda entry: watched.append((entry.type, log.sealed)))
    app.send("call.hangup", call)
    gateway.advance(3)
    assert watched == [("call.ended", False), ("call.summary", False), ("call.score", True)]
    assert log.watchers == []


def test_an_agents_log_is_never_sealed(gateway, call):
    call.hang_up()
    assert gateway.shared.call_log(call.id).sealed is True
    assert gateway.shared.agents["clinic"].log.sealed is False
