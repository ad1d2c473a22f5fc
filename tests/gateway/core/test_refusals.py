import pytest

import pinecall_wire as wire
from pinecall_gateway import Gateway

LISTED, OWNED = "+12025550177", "+12025550188"
ON_THE_LIST = f"'{LISTED}' opted out (do-not-call): record a new consent first"
NOBODY = "nobody in the room has the identity 'ghost'"
TAKEN = "a supervisor already has the line"


def verb(name, **fields):
    return "supervisor.verb", {"by": {"id": "s1"}, "verb": {"verb": name, **fields}}


WAIT = "call.attention", {"reason": "upset", "wait_s": 5}
SPEAK = "agent.say", {"text": "Hello."}
NOTHING = "ping", {}

# The command that sets the scene, the one refused, its code and its message.
REFUSALS = [
    (NOTHING, ("call.juggle", {}), "unknown_command", "type: unknown type 'call.juggle'"),
    (NOTHING, ("call.log", {"data": {}}), "bad_shape", "data.name: is required"),
    (
        NOTHING,
        ("prompt.set", {"name": "menu", "text": ""}),
        "bad_shape",
        "data.name: 'menu' is none of identity, knowledge, tools, view",
    ),
    (
        NOTHING,
        ("call.event", {"name": "a.b", "data": {}}),
        "bad_shape",
        "add 'a.b' to the config's `events`, with 'app' in `from`",
    ),
    (WAIT, WAIT, "bad_shape", "the call is already waiting for a supervisor"),
    (verb("takeover"), WAIT, "bad_shape", TAKEN),
    (verb("takeover"), verb("takeover"), "bad_shape", TAKEN),
    (NOTHING, verb("release"), "bad_shape", "no supervisor has the line"),
    (
        NOTHING,
        verb("say", text="x" * 20_001),
        "bad_shape",
        "the text is longer than 20,000 characters",
    ),
    (
        SPEAK,
        ("session.configure", {"state": {"a": 1}, "config": {"voice": {"provider": "acme"}}}),
        "bad_shape",
        "data.config.voice.voice_id: is required",
    ),
    (
        NOTHING,
        ("call.dtmf", {"digits": "1ba"}),
        "room_verb_failed",
        "'a' is not a touch tone or a pause",
    ),
    (
        NOTHING,
        ("tool.result", {"call_id": "t", "name": "book"}),
        "no_session",
        "no tool call 't' is waiting",
    ),
    (
        NOTHING,
        ("dev.answer", {"id": "d", "result": {}}),
        "no_session",
        "no dev request 'd' is waiting",
    ),
    (
        NOTHING,
        ("call.claim", {"code": "0000"}),
        "no_code",
        "the code 0000 was not issued, has expired or is taken",
    ),
    (
        NOTHING,
        ("agent.register", {"routes": [{"channel": "whatsapp", "number": OWNED}]}),
        "refused",
        f"the number '{OWNED}' belongs to another agent",
    ),
    (NOTHING, ("call.dial", {"to": LISTED, "from": "+12025550100"}), "refused", ON_THE_LIST),
    (NOTHING, ("call.transfer", {"to": LISTED}), "refused", ON_THE_LIST),
    (NOTHING, ("room.invite", {"to": LISTED, "kind": "sip"}), "refused", ON_THE_LIST),
    (NOTHING, verb("transfer", to=LISTED), "refused", ON_THE_LIST),
    (NOTHING, ("participant.mute", {"identity": "ghost"}), "room_verb_failed", NOBODY),
    (NOTHING, ("participant.remove", {"identity": "ghost"}), "room_verb_failed", NOBODY),
    (NOTHING, ("room.send", {"topic": "", "data": {}, "to": "ghost"}), "room_verb_failed", NOBODY),
]


def play(scene, refused=None):
    """The answer to `refused`, and all that is logged on calls from the start to the seal."""
    gateway = Gateway()
    gateway.record_consent(LISTED, "opt_out")
    gateway.connect("garage", routes=[{"channel": "phone", "number": OWNED}])
    app = gateway.connect("clinic")
    call = gateway.ring("clinic")
    app.send(scene[0], call, **scene[1])
    envelope = {"agent": "clinic", "call": call.id, "id": "c1"}
    answer = refused and app.send_frame({**envelope, "type": refused[0], "data": refused[1]})
    gateway.advance(10)
    call.say("Hello?")
    app.send("state.set", call, state={})
    gateway.ring("clinic")
    call.hang_up()
    return answer, [entry.text for entry in app.entries if '"call":null' not in entry.text]


@pytest.mark.parametrize(
    ("scene", "refused", "code", "message"), REFUSALS, ids=[row[1][0] for row in REFUSALS]
)
def test_a_refusal_names_its_command_and_changes_nothing(scene, refused, code, message):
    [error], afterwards = play(scene, refused)
    assert (error.call, error.agent) == (None, "clinic")
    assert error.data == wire.ErrorEvent(
        code=code, message=message, command=refused[0], id="c1", recoverable=True
    )
    assert afterwards == play(scene)[1]


def test_a_refusal_is_on_the_agents_log(gateway, app):
    [error] = app.send("call.hold", "call_unknown")
    assert gateway.agent_log("clinic")[-1] == error


def test_a_message_that_quotes_a_long_name_is_cut(app, call):
    error = app.send("prompt.set", call, name="x" * 1000, text="").last("error")
    assert error.message == ("data.name: '" + "x" * 1000)[:500]
