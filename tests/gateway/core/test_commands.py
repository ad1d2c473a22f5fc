import json

import pytest

import pinecall_wire as wire

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
FROM_THE_RING = {
    "agent.reply": {"instructions": "Greet."},
    "agent.say": {"text": "Hello."},
    "call.callback": {"number": "+12025550177"},
    "call.event": {"name": "slot.freed", "data": {}},
    "call.hangup": {},
    "call.opt_out": {},
    "prompt.set": {"name": "view", "text": ""},
    "session.configure": {"state": {}},
    "state.set": {"state": {}},
    "tools.set": {"tools": []},
}
FROM_THE_START = {
    "call.attention": {"reason": "upset", "wait_s": 1},
    "call.dtmf": {"digits": "1"},
    "call.hold": {},
    "call.mute": {},
    "call.transfer": {"to": "+12025550177"},
    "call.unhold": {},
    "call.unmute": {},
    "participant.mute": {"identity": "caller"},
    "participant.remove": {"identity": "caller"},
    "room.invite": {"to": "nurse", "kind": "participant"},
    "room.send": {"topic": "ui", "data": {}},
    "supervisor.verb": {"by": {"id": "s1"}, "verb": {"verb": "end"}},
}


def refusal(frames):
    [frame] = frames
    return frame.data.code, frame.data.message


def note(call, value):
    """A `call.log` frame around some JSON text."""
    envelope = f'"type":"call.log","agent":"clinic","call":"{call.id}","id":"c1"'
    return f'{{{envelope},"data":{{"name":"n","data":{{"v":{value}}}}}}}'


@pytest.mark.parametrize(("type_", "data"), FROM_THE_RING.items())
def test_the_apps_own_commands_work_while_a_call_rings(gateway, app, type_, data):
    app.configure(events=[{"name": "slot.freed", "from": ["app"]}])
    assert "error" not in app.send(type_, gateway.ring("clinic", answer=False), **data).types


@pytest.mark.parametrize(("type_", "data"), FROM_THE_START.items())
def test_the_line_the_room_and_supervision_wait_for_the_start(gateway, app, type_, data):
    call = gateway.ring("clinic", answer=False)
    assert refusal(app.send(type_, call, **data)) == ("bad_shape", "the call has not started")


@pytest.mark.parametrize("says_done", [True, False])
def test_a_call_that_is_over_takes_no_command(gateway, says_done):
    app = gateway.connect("clinic", says_done=says_done)
    call = gateway.ring("clinic")
    call.hang_up()
    for type_, data in {**FROM_THE_RING, **FROM_THE_START, "call.claim": {"code": "0000"}}.items():
        over = "no_session", f"the call '{call.id}' is over"
        assert refusal(app.send(type_, call, **data)) == over


def test_a_note_lands_until_the_seal_and_a_late_or_early_done_is_ignored(gateway):
    app = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic")
    assert app.send("call.done", call) == []
    call.hang_up()
    assert app.send("call.log", call, name="n", data={}).types == ["custom"]
    assert app.send("call.done", call).types == ["call.score"]
    assert app.send("call.done", call) == []
    assert refusal(app.send("call.log", call, name="n", data={}))[0] == "no_session"


def test_an_unknown_call_and_another_agents_are_refused_alike(gateway, app):
    gateway.connect("garage")
    live, sealed = gateway.ring("garage"), gateway.ring("garage")
    sealed.hang_up()
    for id_ in ("call_unknown", live.id, sealed.id):
        unknown = "no_session", f"the agent has no call '{id_}'"
        assert refusal(app.send("call.done", id_)) == unknown


def test_a_call_command_that_names_no_call_says_so(app):
    assert refusal(app.send("call.hold")) == ("no_session", "the frame names no call")


def test_a_socket_must_register_the_agent_first(gateway, call):
    [error] = frames = gateway.connect("garage").send("call.hold", call)
    assert refusal(frames) == ("bad_shape", "this socket has not registered the agent 'clinic'")
    assert (error.seq, error.agent) == (0, "clinic")


def test_any_socket_of_the_agent_may_command_and_the_serving_one_hears(gateway, app, call):
    assert gateway.connect("clinic").send("call.mute", call) == []
    assert app.received.types[-1] == "call.line"


def test_the_call_is_ignored_in_agent_scope(app):
    [frame] = app.send("agent.configure", "call_unknown", config={})
    assert (frame.type, frame.call) == ("agent.configured", None)


@pytest.mark.parametrize("text", ["", "{", "[]", "null", "7", "{}", '{"type":7}', '{"type":[]}'])
def test_a_refusal_repeats_nothing_of_a_frame_that_says_nothing(app, text):
    [error] = app.send_frame(text)
    assert (error.seq, error.agent, error.data.code) == (0, "", "bad_shape")
    assert error.data.model_fields_set == {"code", "message", "recoverable"}


@pytest.mark.parametrize("key", ["type", "agent", "call", "id", "data"])
@pytest.mark.parametrize("value", [7, True, [{}], {"a": 1}])
def test_an_envelope_of_the_wrong_types_is_refused(app, key, value):
    frame = {"type": "ping", "agent": "clinic", "call": None, "data": {}, key: value}
    assert refusal(app.send_frame(frame))[0] == "bad_shape"


@pytest.mark.parametrize("key", ["type", "agent", "call", "data"])
def test_an_envelope_with_a_part_missing_is_refused(app, key):
    frame = {"type": "ping", "agent": "clinic", "call": None, "data": {}}
    del frame[key]
    assert refusal(app.send_frame(frame))[0] == "bad_shape"


@pytest.mark.parametrize(
    "value",
    ["NaN", "-Infinity", "1e999", "9" * 5000, '"\\ud800"', '"\ud800"', '{"\\udc00":1}', "[" * 9999],
    ids="nan infinity overflow digits escaped_surrogate surrogate surrogate_key unclosed".split(),
)
def test_what_json_cannot_carry_is_refused(app, call, value):
    assert refusal(app.send_frame(note(call, value)))[0] == "bad_shape"
    assert "custom" not in call.log.types


@pytest.mark.parametrize("huge", [10**400, -(10**400)], ids=["above", "below"])
def test_a_whole_number_too_large_for_a_float_stays_exact(gateway, app, huge):
    app.configure(tools=[BOOK])
    call = gateway.ring("clinic")
    result = {"call_id": call.use_tool("book"), "name": "book", "duration_s": huge}
    assert app.send("tool.result", call, **result).last("tool.result").duration_s == huge
    assert refusal(app.send("call.attention", call, reason="upset", wait_s=huge))[0] == "bad_shape"


def test_a_huge_whole_number_in_free_data_is_kept(app, call):
    assert app.send_frame(note(call, 10**400)).last("custom").data == {"v": 10**400}


def test_a_binary_message_is_refused_by_name(app, call):
    frames = app.send_frame(note(call, 1).encode())
    assert refusal(frames) == ("bad_shape", "a frame must be a text message, not a binary one")
    assert (frames[0].data.command, frames[0].data.id) == ("call.log", "c1")
    assert refusal(app.send_frame(b"\xff"))[0] == "bad_shape"


@pytest.mark.parametrize(("opens", "closes"), [("[", "]"), ('{"k":', "}")])
def test_a_frame_is_nested_sixty_four_deep_at_most(app, call, opens, closes):
    def nested(depth):
        return opens * (depth - 3) + "1" + closes * (depth - 3)

    assert app.send_frame(note(call, nested(64))).types == ["custom"]
    assert app.send_frame(note(call, nested(64) + ',"wide":[[],{}]')).types == ["custom"]
    too_deep = "bad_shape", "the frame is nested more than 64 deep"
    assert refusal(app.send_frame(note(call, nested(65)))) == too_deep


@pytest.mark.parametrize("letter", ["e", "é"])
def test_a_frame_is_four_mebibytes_at_most(app, letter):
    text = f'{{"type":"call.hold","agent":"clinic","call":"{letter}","data":{{}}}}'
    text += " " * (4 * 2**20 - len(text.encode()))
    at_the_limit = app.send_frame(text).last("error")
    assert at_the_limit.command == "call.hold" and "larger" not in at_the_limit.message
    frames = app.send_frame(text + " ")
    assert refusal(frames) == ("bad_shape", "the frame is larger than 4,194,304 bytes")
    assert frames[0].data.command is None


def test_no_optional_field_is_written_with_nothing_to_say(gateway, app):
    app.configure(events=[{"name": "slot.freed", "from": ["app"]}])
    for type_, data in {**FROM_THE_RING, **FROM_THE_START}.items():
        app.send(type_, gateway.ring("clinic"), **data)
    app.send("call.transfer", gateway.ring("clinic", "whatsapp"), to="+1")
    app.send("call.hold")
    gateway.advance(1)
    heir = gateway.connect("clinic")
    app.drop()
    for entry in app.entries + heir.entries:
        written = json.loads(entry.text)["data"]
        fields = type(wire.decode_event(entry.text).data).model_fields
        optional = {name for name, field in fields.items() if not field.is_required()}
        assert [name for name in optional & set(written) if written[name] in (None, "")] == []


def test_call_done_is_ignored_even_once_the_log_is_forgotten(gateway, app, call):
    gateway.shared.keep_sealed = 0
    call.hang_up()
    assert app.send("call.done", call) == []
    assert refusal(app.send("call.hold", call)) == ("no_session", f"the call '{call.id}' is over")
    assert refusal(app.send("call.done", "call_000000000000"))[0] == "no_session"
