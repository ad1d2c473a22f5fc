import pytest


@pytest.mark.parametrize("id_", [{}, {"id": "mine"}])
def test_a_refusal_repeats_the_command_and_its_id_on_the_agents_log(gateway, app, payloads, id_):
    frame = {"type": "call.hold", "agent": "clinic", "call": "gone", "data": {}, **id_}
    answer = app.send_frame(frame)
    error = {"code": "no_session", "message": "the agent has no call 'gone'"}
    assert payloads(answer) == [
        ("error", {**error, "command": "call.hold", **id_, "recoverable": True})
    ]
    assert (answer[0].seq, answer[0].agent, answer[0].call) == (2, "clinic", None)
    assert gateway.agent_log("clinic")[1:] == answer


def test_a_refusal_goes_to_the_socket_that_asked_and_not_the_one_that_serves(gateway, app, call):
    other = gateway.connect("clinic")
    assert other.send("prompt.set", call, name="wine", text="").types == ["error"]
    assert "error" not in app.received.types + call.log.types


def test_a_message_is_cut_at_500_characters(app, call):
    message = app.send("prompt.set", call, name="x" * 600, text="").last("error").message
    assert message == "the prompt has no block named '".ljust(500, "x")
