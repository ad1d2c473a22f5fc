import json

import pytest

import pinecall_wire as wire
from pinecall_gateway import Gateway

TO = "+12025550177"
BEFORE_THE_START = {
    "agent.reply": {"instructions": "Greet."},
    "agent.say": {"text": "Hello."},
    "call.callback": {"number": TO},
    "call.claim": {"code": Gateway().issue_code("clinic").code},
    "call.done": {},
    "call.event": {"name": "paid", "data": {}},
    "call.hangup": {},
    "call.log": {"name": "note", "data": {}},
    "call.opt_out": {},
    "prompt.set": {"name": "view", "text": ""},
    "session.configure": {},
    "state.set": {"state": {}},
    "tools.set": {"tools": []},
}
ONCE_STARTED = {
    "call.attention": {"reason": "", "wait_s": 1},
    "call.dtmf": {"digits": "1"},
    "call.hold": {},
    "call.mute": {},
    "call.transfer": {"to": TO},
    "call.unhold": {},
    "call.unmute": {},
    "participant.mute": {"identity": "caller"},
    "participant.remove": {"identity": "caller"},
    "room.invite": {"to": TO, "kind": "sip"},
    "room.send": {"topic": "", "data": {}},
    "supervisor.verb": {"by": {"id": "s"}, "verb": {"verb": "takeover"}},
}
ON_A_CALL = {**BEFORE_THE_START, **ONCE_STARTED, "tool.result": {"call_id": "t", "name": "book"}}
ON_AN_AGENT = {
    "agent.configure": {"config": {}},
    "agent.drain": {},
    "call.dial": {"to": TO, "from": "+12025550100"},
    "dev.answer": {"id": "d", "result": {}},
}
PING = {"type": "ping", "agent": "clinic", "call": None, "data": {}}


def note(call, value):
    """A `call.log` whose `value` is JSON text, three levels into the frame."""
    envelope = f'"type":"call.log","agent":"clinic","call":"{call.id}","id":"mine"'
    return f'{{{envelope},"data":{{"name":"n","data":{{"v":{value}}}}}}}'


def test_these_tests_know_every_command():
    assert {*ON_A_CALL, *ON_AN_AGENT, "agent.register", "ping"} == set(wire.COMMANDS)


def test_a_socket_commands_only_an_agent_that_it_registered(gateway, call, refuse):
    stranger = gateway.connect("garage")
    stranger.agent = "clinic"
    for type_, data in (ON_A_CALL | ON_AN_AGENT).items():
        refusal = refuse(stranger, type_, call if type_ in ON_A_CALL else None, **data)
        assert refusal == "bad_shape: this socket has not registered the agent 'clinic'"
    assert {each.seq for each in stranger.received.of("error")} == {0}


def test_a_call_that_is_unknown_or_another_agents_is_no_session(gateway, app, refuse):
    gateway.connect("garage")
    live, sealed = gateway.ring("garage"), gateway.ring("garage")
    sealed.hang_up()
    for type_, data in ON_A_CALL.items():
        for id_ in ("unknown", live.id, sealed.id):
            assert refuse(app, type_, id_, **data) == f"no_session: the agent has no call '{id_}'"


def test_a_call_command_must_name_its_call(app, call, refuse):
    assert refuse(app, "call.hold", None).startswith(("bad_shape: call: ", "no_session: "))


@pytest.mark.parametrize(
    ("says_done", "still_taken"), [(False, ["call.done"]), (True, ["call.log", "call.done"])]
)
def test_a_call_that_is_over_is_no_session(gateway, refuse, says_done, still_taken):
    app = gateway.connect("clinic", says_done=says_done)
    call = gateway.ring("clinic")
    call.hang_up()
    over = f"no_session: the call '{call.id}' is over"
    for type_, data in ON_A_CALL.items():
        if type_ not in still_taken:
            assert refuse(app, type_, call, **data) == over
    landed = [
        each for type_ in still_taken for each in app.send(type_, call, **ON_A_CALL[type_]).types
    ]
    assert landed == (["custom", "call.score"] if says_done else [])


def test_the_line_the_room_and_supervision_need_a_started_call(gateway, app, refuse):
    call = gateway.ring("clinic", answer=False)
    for type_, data in ONCE_STARTED.items():
        assert refuse(app, type_, call, **data) == "bad_shape: the call has not started"


@pytest.mark.parametrize("type_", BEFORE_THE_START)
def test_the_rest_is_taken_while_a_call_rings(gateway, app, type_):
    app.configure(events=[{"name": "paid", "from": ["app"]}])
    gateway.issue_code("clinic")
    call = gateway.ring("clinic", answer=False)
    assert "error" not in app.send(type_, call, **BEFORE_THE_START[type_]).types


def test_any_socket_of_the_agent_commands_a_call_and_the_serving_one_hears(gateway, app, call):
    assert gateway.connect("clinic").send("call.hold", call) == []
    assert app.received.types[-1] == "call.line"


def test_call_is_ignored_in_agent_scope(app):
    (answer,) = app.send("agent.configure", "whatever", config={})
    assert (answer.type, answer.call) == ("agent.configured", None)


@pytest.mark.parametrize("type_", ["call.fly", "pong", ""])
def test_a_type_that_is_no_command_is_unknown(app, refuse, type_):
    assert refuse(app, type_) == f"unknown_command: type: unknown type '{type_}'"


@pytest.mark.parametrize(
    "text", ["", "{", "null", "[]", '"ping"', "{}", "\ud800", "\x00", "[" * 100_000], ids=range(9)
)
def test_what_is_no_frame_is_refused_with_nothing_repeated(app, payloads, text):
    answer = app.send_frame(text)
    ((_, error),) = payloads(answer)
    assert error == {"code": "bad_shape", "message": error["message"], "recoverable": True}
    assert (answer[0].seq, answer[0].agent) == (0, "")
    assert app.send("ping").types == ["pong"]


@pytest.mark.parametrize("key", ["type", "agent", "call", "id", "data", "extra"])
def test_an_envelope_with_a_wrong_type_in_it_is_bad_shape(app, key):
    for value in (7, True, ["ping"], {"a": 1}):
        error = app.send_frame({**PING, key: value}).last("error")
        assert (error.code, error.id) == ("bad_shape", None)
        assert error.command == (None if key == "type" else "ping")
        assert error.message.startswith(key)


@pytest.mark.parametrize("key", PING)
def test_every_key_of_the_envelope_is_required(app, key):
    error = app.send_frame({name: PING[name] for name in PING if name != key}).last("error")
    assert (error.code, error.message) == ("bad_shape", f"{key}: is required")


@pytest.mark.parametrize("key", ["type", "agent", "call", "id"])
def test_a_lone_surrogate_in_the_envelope_is_bad_shape(app, key):
    for ensure_ascii in (True, False):
        text = json.dumps({**PING, key: "\ud800"}, ensure_ascii=ensure_ascii)
        assert app.send_frame(text).last("error").code == "bad_shape"


@pytest.mark.parametrize(
    "value",
    [
        *["NaN", "-Infinity", "1e999", "9" * 5000, '"\\udc00"', '{"\\ud800":1}', "01"],
        *("[" * depth + "]" * depth for depth in (150, 196, 199, 300, 50_000)),
        "[" * 150 + "1e999" + "]" * 150,
    ],
    ids=lambda value: f"{value[:9]}-{len(value)}",
)
def test_a_value_that_no_log_could_hold_is_bad_shape(app, call, value):
    (error,) = app.send_frame(note(call, value))
    assert error.data.code == "bad_shape"
    assert "custom" not in call.log.types


def test_a_large_integer_stays_exact(app, call):
    assert app.send_frame(note(call, 10**400 + 1)).last("custom").data == {"v": 10**400 + 1}


@pytest.mark.parametrize("message", [json.dumps(PING).encode(), b"\xff"])
def test_a_binary_message_is_bad_shape(app, message):
    error = app.send_frame(message).last("error")
    assert error.code == "bad_shape"
    assert error.message == "a frame must be a text message, not a binary one"


@pytest.mark.parametrize(("opens", "closes"), [("[", "]"), ('{"k":', "}")])
@pytest.mark.parametrize("core", ["0", '"{["'])
def test_a_frame_nests_64_deep_and_no_deeper(app, call, opens, closes, core):
    assert app.send_frame(note(call, opens * 61 + core + closes * 61)).types == ["custom"]
    error = app.send_frame(note(call, opens * 62 + core + closes * 62)).last("error")
    assert (error.code, error.id) == ("bad_shape", "mine")
    assert error.message == "the frame is nested more than 64 deep"


def test_a_wide_frame_is_not_a_deep_one(app, call):
    assert app.send_frame(note(call, json.dumps([[{}]] * 100))).types == ["custom"]


@pytest.mark.parametrize("id_", ["a", "ñ"])
def test_a_frame_holds_four_mebibytes_and_no_more(app, id_):
    def padded(frame, size):
        return json.dumps(frame, ensure_ascii=False).encode().ljust(size).decode()

    assert app.send_frame(padded({**PING, "id": id_}, 4 * 2**20)).types == ["pong"]
    assert app.send_frame(padded({"id": id_}, 4 * 2**20)).last("error").id == id_
    error = app.send_frame(padded({**PING, "id": id_}, 4 * 2**20 + 1)).last("error")
    assert (error.code, error.id) == ("bad_shape", None)
    assert error.message == "the frame is larger than 4,194,304 bytes"
