import pytest

import pinecall_wire as wire
from pinecall_gateway.core.agents import dev


@pytest.fixture
def console(gateway):
    return gateway.connect("clinic", answers_dev=True, takes_unclaimed=False)


def test_a_request_goes_unlogged_to_the_newest_socket_that_answers_dev(gateway, console):
    newest, app = gateway.connect("clinic", answers_dev=True), gateway.connect("clinic")
    gateway.ask_dev("clinic", "chat.say", text="Hi")
    frame = newest.received[-1]
    assert (frame.seq, frame.call, frame.agent) == (0, None, "clinic")
    assert frame.data == wire.DevRequest(id=frame.data.id, verb="chat.say", data={"text": "Hi"})
    assert frame.data.id.startswith("dev_")
    assert console.received.types == app.received.types == ["agent.registered"]
    assert gateway.agent_log("clinic").types == ["agent.registered"] * 3


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ({"result": {"run": 7}}, {"run": 7}),
        ({"result": {}}, {}),
        ({"refused": {"status": 422, "detail": "No."}}, wire.DevRefusal(status=422, detail="No.")),
    ],
)
def test_the_console_gets_the_answer_verbatim_and_once(gateway, console, answer, outcome):
    asked = gateway.ask_dev("clinic", "goldens.run")
    id_ = console.received.last("dev.request").id
    assert console.send("dev.answer", id=id_, **answer) == []
    assert console.send("dev.answer", id=id_, **answer).last("error").code == "no_session"
    gateway.advance(120)
    assert asked.result(0) == outcome


@pytest.mark.parametrize("answer", [{}, {"result": {}, "refused": {"status": 400, "detail": "x"}}])
def test_an_answer_is_a_result_or_a_refusal_and_never_both(gateway, console, answer):
    asked = gateway.ask_dev("clinic", "goldens.run")
    id_ = console.received.last("dev.request").id
    assert console.send("dev.answer", id=id_, **answer).last("error").code == "bad_shape"
    assert not asked.done()


def test_another_agent_cannot_answer(gateway, console):
    asked = gateway.ask_dev("clinic", "goldens.run")
    id_ = console.received.last("dev.request").id
    assert gateway.connect("garage").send("dev.answer", id=id_, result={}).types == ["error"]
    assert not asked.done()


@pytest.mark.parametrize("agent", ["clinic", "unknown"])
def test_a_request_that_no_socket_answers_gets_409(gateway, app, agent):
    detail = f"no socket answers chat.roster for '{agent}'"
    assert gateway.ask_dev(agent, "chat.roster").result(0) == wire.DevRefusal(
        status=409, detail=detail
    )


def test_a_request_gets_504_after_two_minutes(gateway, console):
    asked = gateway.ask_dev("clinic", "chat.roster")
    gateway.advance(119.5)
    assert not asked.done()
    gateway.advance(0.5)
    assert asked.result(0) == wire.DevRefusal(status=504, detail="the app did not answer in 120 s")


def test_a_request_gets_409_when_its_own_socket_closes(gateway, app, console):
    asked = gateway.ask_dev("clinic", "chat.roster")
    app.drop()
    assert not asked.done()
    console.drop()
    detail = "the socket closed before it answered"
    assert asked.result(0) == wire.DevRefusal(status=409, detail=detail)


def test_a_view_is_rendered_by_the_socket_that_serves_the_call(gateway, app, call, console):
    taker = gateway.connect("clinic")
    gateway.ask_dev("clinic", "view.render", call=call.id)
    assert app.received.last("dev.request").data == {"call": call.id}
    assert console.received.types == taker.received.types == ["agent.registered"]


def test_a_view_of_no_call_of_the_agent_is_rendered_by_the_taker(gateway, app, console):
    garage = gateway.connect("garage")
    for data in ({}, {"call": []}, {"call": gateway.ring("garage").id}):
        gateway.ask_dev("clinic", "view.render", **data)
    assert app.received.types[1:] == ["dev.request"] * 3
    assert "dev.request" not in garage.received.types + console.received.types


def test_a_verbs_family_is_its_prefix_or_else_evals():
    verbs = "chat.say knowledge.push memory.eval view.render goldens.run drift.read".split()
    assert list(map(dev.family, verbs)) == "chat knowledge memory view evals evals".split()
