import pytest

from pinecall_gateway.core.dev import family
from pinecall_wire import DevRefusal


@pytest.fixture
def console(gateway, app):
    return gateway.connect("clinic", answers_dev=True, takes_unclaimed=False)


def asked(app):
    return app.received.last("dev.request").id


def test_a_request_goes_off_the_log_to_the_newest_socket_that_answers_dev(
    gateway, console, payloads
):
    newer, plain = gateway.connect("clinic", answers_dev=True), gateway.connect("clinic")
    assert not gateway.ask_dev("clinic", "chat.say", text="Hi").done()
    request = {"id": asked(newer), "verb": "chat.say", "data": {"text": "Hi"}}
    assert payloads(newer.received)[1:] == [("dev.request", request)]
    assert asked(newer).startswith("dev_")
    frame = newer.received[-1]
    assert (frame.seq, frame.agent, frame.call, frame.ephemeral) == (0, "clinic", None, True)
    assert console.received.types == plain.received.types == ["agent.registered"]
    assert "dev.request" not in gateway.agent_log("clinic").types


@pytest.mark.parametrize("result", [{"goldens": [1]}, {}])
def test_the_console_gets_the_result_and_nothing_is_logged(gateway, console, result):
    outcome = gateway.ask_dev("clinic", "goldens.roster")
    assert console.send("dev.answer", id=asked(console), result=result) == []
    assert outcome.result(0) == result
    assert gateway.world.clock.next_due is None


def test_the_console_gets_a_refusal_verbatim(gateway, console):
    outcome = gateway.ask_dev("clinic", "goldens.run")
    console.send("dev.answer", id=asked(console), refused={"status": 422, "detail": "No."})
    assert outcome.result(0) == DevRefusal(status=422, detail="No.")


@pytest.mark.parametrize("data", [{}, {"result": {}, "refused": {"status": 400, "detail": ""}}])
def test_an_answer_has_one_of_the_two_and_never_both(gateway, console, refuse, data):
    gateway.ask_dev("clinic", "goldens.run")
    assert refuse(console, "dev.answer", id=asked(console), **data).startswith("bad_shape: ")


def test_a_request_is_answered_once(gateway, console, refuse):
    gateway.ask_dev("clinic", "goldens.run")
    id_ = asked(console)
    console.send("dev.answer", id=id_, result={})
    expected = f"no_session: no dev request '{id_}' is waiting"
    assert refuse(console, "dev.answer", id=id_, result={}) == expected


@pytest.mark.parametrize("agent", ["clinic", "nobody"])
def test_with_no_socket_to_answer_the_console_gets_409(gateway, app, agent):
    detail = f"no socket answers drift.read for '{agent}'"
    assert gateway.ask_dev(agent, "drift.read").result(0) == DevRefusal(status=409, detail=detail)


def test_the_console_gets_504_after_two_minutes(gateway, console):
    outcome = gateway.ask_dev("clinic", "goldens.run")
    gateway.advance(119.5)
    assert not outcome.done()
    gateway.advance(0.5)
    assert outcome.result(0) == DevRefusal(status=504, detail="the app did not answer in 120 s")
    assert (
        console.send("dev.answer", id=asked(console), result={}).last("error").code == "no_session"
    )


def test_a_request_gets_409_if_its_own_socket_closes_first(gateway, app, console):
    outcome = gateway.ask_dev("clinic", "goldens.run")
    app.drop()
    assert not outcome.done()
    console.drop()
    assert outcome.result(0) == DevRefusal(
        status=409, detail="the socket closed before it answered"
    )


def test_a_view_is_drawn_by_the_socket_that_serves_the_call(gateway, app, call, console):
    newer = gateway.connect("clinic")
    gateway.ask_dev("clinic", "view.render", call=call.id)
    assert [len(each.received.of("dev.request")) for each in (app, console, newer)] == [1, 0, 0]


def test_a_view_of_no_call_of_the_agents_goes_to_whoever_takes_calls(gateway, app, console):
    garage = gateway.connect("garage")
    for data in ({}, {"call": ["odd"]}, {"call": gateway.ring("garage").id}):
        gateway.ask_dev("clinic", "view.render", **data)
    assert [len(each.received.of("dev.request")) for each in (app, console, garage)] == [3, 0, 0]


def test_a_verbs_family_is_its_prefix_or_else_evals():
    verbs = ["chat.say", "knowledge.push", "memory.eval", "view.render", "drift.read"]
    assert [*map(family, verbs)] == ["chat", "knowledge", "memory", "view", "evals"]
