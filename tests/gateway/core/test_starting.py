import pytest

from pinecall_gateway import Impossible, Phase
from pinecall_wire import Contact
from support.gateway_logs import data

OURS, THEIRS = "+12025550111", "+12025550177"
STATES = ["agent.state", "user.state", "agent.state"]
ROOM = ["room.opened", *["participant.joined", "track.published"] * 2]
END = ["call.ended", "call.summary", "call.score"]


def dial(app, **fields):
    return app.send("call.dial", **{"to": THEIRS, "from_": OURS, **fields})


def test_an_inbound_voice_call_rings_opens_a_room_and_starts(gateway):
    route = {"channel": "phone", "number": OURS}
    app = gateway.connect("clinic", routes=[route])
    call = gateway.ring("clinic", from_=THEIRS, caller=Contact(name="Ada"))
    assert call.id.startswith("call_")
    assert call.log.types == ["call.ringing", *ROOM, "call.started", *STATES]
    same = {"channel": "phone", "from": THEIRS, "to": OURS, "caller": {"name": "Ada"}}
    assert data(call.log, "call.ringing", "call.started") == [
        dict(same, route=route),
        dict(same, direction="inbound", started_at=gateway.now, env="production", medium="voice"),
    ]
    assert app.received[1:] == call.log


@pytest.mark.parametrize(("channel", "medium"), [("whatsapp", None), ("web", "text")])
def test_a_written_call_has_no_room(gateway, app, channel, medium):
    log = gateway.ring("clinic", channel, medium=medium).log
    assert log.types == ["call.ringing", "call.started", "agent.state"]
    assert (log[1].data.channel, log[1].data.medium) == (channel, "text")


def test_a_call_goes_to_the_socket_it_names_else_to_the_newest_taker(gateway, app):
    newest = gateway.connect("clinic")
    console = gateway.connect("clinic", takes_unclaimed=False)
    calls = [gateway.ring("clinic", "web", app=name) for name in (app.id, None, "gone", console.id)]
    served = [[f.call for f in each.received.of("call.ringing")] for each in (app, newest, console)]
    assert served == [[calls[0].id], [calls[1].id, calls[2].id], [calls[3].id]]


def test_a_draining_socket_gets_no_new_call_even_by_name(gateway, app):
    leaving = gateway.connect("other")
    leaving.register("clinic")
    leaving.send("agent.drain")
    gateway.ring("clinic", app=leaving.id)
    assert dial(leaving) == []
    assert app.received.of("call.ringing", "call.dialing").types == ["call.ringing", "call.dialing"]


def test_with_nobody_to_take_it_the_caller_gets_the_platforms_message(gateway):
    log = gateway.ring("clinic", "whatsapp").log
    assert log.types == ["call.ringing", "call.started", "agent.transcript", *END]
    message = log[2].data
    assert (message.final, log[2].ephemeral, message.speech_id[:7]) == (True, False, "speech_")
    assert message.text == "Nobody can take your call right now. Please try again later."
    assert (log[3].data.reason, log[3].data.ended_by) == ("app_detached", "platform")


def test_a_dial_opens_with_call_dialing_and_starts_when_the_far_end_answers(gateway, app):
    gateway.connect("clinic")
    gateway.far_end(THEIRS, "answers", after_s=4)
    got = dial(app, caller={"name": "Ada"}, metadata={"order": 7})
    call = gateway.call(got[0].call)
    gateway.advance(3.5)
    assert call.phase is Phase.DIALING
    gateway.advance(0.5)
    assert call.log.types == ["call.dialing", *ROOM, "call.started", *STATES]
    same = {"channel": "phone", "from": OURS, "to": THEIRS, "caller": {"name": "Ada"}}
    assert data(app.received, "call.dialing", "call.started") == [
        dict(same, asked_by="key_simulated"),
        dict(
            same,
            direction="outbound",
            started_at=gateway.now,
            env="production",
            medium="voice",
            metadata={"order": 7},
        ),
    ]


@pytest.mark.parametrize(
    ("outcome", "after_s"), [("busy", 0), ("dial_failed", 0), ("no_answer", 30)]
)
def test_an_unanswered_dial_ends_without_starting(gateway, app, outcome, after_s):
    gateway.far_end(THEIRS, outcome)
    due = gateway.now + after_s
    id_ = dial(app)[0].call
    gateway.advance(99)
    log = gateway.call_log(id_)
    assert log.types == ["call.dialing", *END]
    assert data(log, "call.ended") == [
        {"reason": outcome, "ended_by": "platform", "ended_at": due, "duration_s": 0}
    ]


def test_a_dial_shows_the_first_phone_route_of_its_socket_else_of_the_newest(gateway, app):
    numbers = [f"+1202555011{digit}" for digit in range(4)]
    channels = ["whatsapp", "phone", "phone", "phone"]
    routes = [{"channel": c, "number": n} for c, n in zip(channels, numbers, strict=True)]
    older = gateway.connect("clinic", routes=routes[:3])
    gateway.connect("clinic", routes=routes[3:])
    assert older.send("call.dial", to=THEIRS)[0].data.from_ == numbers[1]
    assert app.send("call.dial", to=THEIRS)[0].data.from_ == numbers[3]
    assert dial(older, from_=numbers[2])[0].data.from_ == numbers[2]


def test_a_dial_needs_a_number_to_show(app):
    assert [frame.data.code for frame in app.send("call.dial", to=THEIRS)] == ["bad_shape"]


def test_a_number_that_opted_out_cannot_be_dialed(gateway, app):
    app.send("call.opt_out", dial(app)[0].call)
    assert [frame.data.code for frame in dial(app)] == ["refused"]
    assert gateway.standing(OURS) == "unknown"


def test_a_dial_that_was_hung_up_never_starts(gateway, app):
    gateway.far_end(THEIRS, "answers", after_s=4)
    id_ = dial(app)[0].call
    app.send("call.hangup", id_)
    gateway.advance(9)
    assert gateway.call_log(id_).types == ["call.dialing", *END]


def test_a_live_call_keeps_the_config_that_it_began_with(gateway, app):
    app.configure(greeting={"say": "Old"})
    call = gateway.ring("clinic", answer=False)
    app.configure(greeting={"say": "New"})
    call.answer()
    assert call.log.last("turn.agent").text == "Old"


def test_a_call_carries_what_it_was_opened_with(gateway, app):
    opening = {"state": {"step": 1}, "run": "run_1", "persona": "hurried", "today": "2026-03-02"}
    call = gateway.ring("clinic", external_id="SIP-1", **opening)
    started = call.log.last("call.started")
    assert started.model_dump().items() >= opening.items()
    app.drop()
    assert gateway.connect("clinic").received.last("call.attached").started == started
    call.hang_up()
    ringing, summary = call.log.last("call.ringing"), call.log.last("call.summary")
    assert (ringing.external_id, ringing.run) == ("SIP-1", "run_1")
    assert (summary.run, summary.simulated) == ("run_1", True)


@pytest.mark.parametrize("wrong", [{"state": [1]}, {"state": {"a": float("nan")}}, {"today": 3}])
def test_an_opening_that_cannot_be_logged_makes_no_call(gateway, app, wrong):
    with pytest.raises(Impossible):
        gateway.ring("clinic", **wrong)
    assert app.received.types == ["agent.registered"]


@pytest.mark.parametrize(
    ("channel", "record", "language", "recorded"),
    [("phone", None, "es", True), ("phone", False, "es", False), ("whatsapp", True, None, False)],
)
def test_only_a_voice_call_has_a_language_and_a_recording(
    gateway, app, channel, record, language, recorded
):
    app.configure(language="es", record=record)
    call = gateway.ring("clinic", channel)
    call.say("Hola.")
    call.hang_up()
    assert {each.data.language for each in call.log.of("turn.user", "user.transcript")} == {
        language
    }
    path = f"recordings/{call.id}/audio.ogg" if recorded else None
    assert call.log.last("call.summary").recording == path
