import pytest

from pinecall_gateway import Impossible


def tool(name, **fields):
    return {"name": name, "description": "", "parameters": {}, **fields}


@pytest.fixture
def app(app):
    app.configure(tools=[tool("cancel"), tool("book"), tool("pay", timeout_s=5)])
    return app


def test_every_declared_tool_is_visible_until_the_app_says_which(gateway, call):
    gateway.use_model(lambda request: " ".join(each.name for each in request.tools))
    call.say("Hello.")
    assert call.log.last("turn.agent").text == "cancel book pay"


def test_the_visible_tools_are_those_also_declared_sorted(app, call, payloads):
    offered = [tool("cancel"), tool("undeclared"), tool("book"), tool("book")]
    answer = app.send("tools.set", call, tools=offered)
    assert payloads(answer) == [("tools.changed", {"visible": ["book", "cancel"]})]
    for hidden in ("pay", "undeclared"):
        with pytest.raises(Impossible):
            call.use_tool(hidden)
    assert payloads(app.send("tools.set", call, tools=[])) == [("tools.changed", {"visible": []})]


def test_a_tool_can_change_its_description_with_the_state(gateway, app, call):
    app.send("tools.set", call, tools=[tool("book", description="Fridays only.")])
    gateway.use_model(lambda request: request.tools[0].description)
    call.say("Hello.")
    assert call.log.last("turn.agent").text == "Fridays only."


@pytest.mark.parametrize(
    "told", [{}, {"output": [1], "summary": "Booked.", "duration_s": 0.5}, {"error": "Full."}]
)
def test_a_result_lands_as_sent_and_the_model_reads_it(gateway, app, call, payloads, told):
    read = []
    gateway.use_model(lambda request: read.append(request.history[-1]) or "Done.")
    call_id = call.use_tool("book", day="friday")
    result = {"call_id": call_id, "name": "book", **told}
    answer = app.send("tool.result", call, **result)
    assert payloads(answer)[0] == ("tool.result", result)
    assert read == [answer[0].data]
    asked = {"call_id": call_id, "name": "book", "arguments": {"day": "friday"}}
    speech_id = answer.last("turn.agent").speech_id
    assert payloads(call.log.of("tool.call")) == [("tool.call", {**asked, "speech_id": speech_id})]
    assert call_id.startswith("tool_")


def test_a_tool_call_gets_one_result(gateway, app, call, refuse):
    call_id = call.use_tool("book")
    app.send("tool.result", call, call_id=call_id, name="book")
    refusal = refuse(app, "tool.result", call, call_id=call_id, name="book")
    assert refusal == f"no_session: no tool call '{call_id}' is waiting"
    gateway.advance(60)
    assert len(call.log.of("tool.result")) == 1


def test_a_result_is_no_good_on_another_call(gateway, app, call, refuse):
    call_id, other = call.use_tool("book"), gateway.ring("clinic")
    assert refuse(app, "tool.result", other, call_id=call_id, name="book").startswith("no_session")


@pytest.mark.parametrize(
    ("name", "offered", "timeout_s"),
    [("book", {}, 30), ("pay", {}, 5), ("pay", {"timeout_s": 7.5}, 7.5)],
)
def test_an_unanswered_tool_times_out(gateway, app, call, payloads, name, offered, timeout_s):
    app.send("tools.set", call, tools=[tool(name, **offered)])
    call_id = call.use_tool(name)
    gateway.advance(timeout_s - 0.25)
    assert "tool.result" not in call.log.types
    gateway.advance(0.25)
    error = f"the app did not answer within {timeout_s} s"
    assert payloads(call.log.of("tool.result")) == [
        ("tool.result", {"call_id": call_id, "name": name, "error": error})
    ]
    assert "turn.agent" in call.log.types
    assert app.send("tool.result", call, call_id=call_id, name=name).types == ["error"]


@pytest.mark.parametrize("timeout_s", [0, -1, -1e308, -(10**400)], ids=["0", "-1", "float", "int"])
def test_a_timeout_of_nothing_or_less_falls_due_at_once(gateway, app, call, timeout_s):
    app.send("tools.set", call, tools=[tool("pay", timeout_s=timeout_s)])
    call.use_tool("pay")
    gateway.advance(0)
    assert call.log.last("tool.result").error == "the app did not answer within 0 s"
    assert call.log[-1].ts == gateway.now


@pytest.mark.parametrize("timeout_s", [1.7e308, 10**400], ids=["float", "int"])
def test_a_timeout_beyond_all_measure_never_falls_due(gateway, app, call, timeout_s):
    app.send("tools.set", call, tools=[tool("pay", timeout_s=timeout_s)])
    call_id = call.use_tool("pay")
    gateway.advance(10**9)
    assert app.send("tool.result", call, call_id=call_id, name="pay").types[0] == "tool.result"


def test_a_tool_still_waiting_at_the_end_gets_no_result(gateway, call):
    call.use_tool("book")
    call.hang_up()
    gateway.advance(60)
    assert "tool.result" not in call.log.types
