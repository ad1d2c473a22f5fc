import pytest

import pinecall_wire as wire
from pinecall_gateway import Impossible, UseTool


def tool(name, **more):
    return {"name": name, "description": "A tool.", "parameters": {"type": "object"}, **more}


@pytest.fixture
def call(gateway, app):
    app.configure(tools=[tool("pay"), tool("book"), tool("slow", timeout_s=45)])
    return gateway.ring("clinic")


def test_the_visible_tools_are_those_also_declared_in_order(app, call):
    [frame] = app.send("tools.set", call, tools=[*map(tool, ["pay", "new", "book", "pay"])])
    assert frame.data == wire.ToolsChanged(visible=["book", "pay"])


def test_the_model_sees_every_declared_tool_until_the_app_chooses(gateway, app, call):
    seen = []
    gateway.use_model(lambda request: seen.append(list(request.tools)) or "Yes.")
    call.say("Hello.")
    for tools in ([tool("book", description="Only today.")], []):
        app.send("tools.set", call, tools=tools)
        call.say("Hello.")
    assert [each.name for each in seen[0]] == ["pay", "book", "slow"]
    assert seen[1:] == [[wire.ToolSpec(**tool("book", description="Only today."))], []]
    with pytest.raises(Impossible):
        call.use_tool("book")


def test_a_tool_call_belongs_to_its_exchange(call):
    call.say("Friday.", UseTool("book", {"day": 5}))
    asked = call.log.last("tool.call")
    speech_id = call.log.last("turn.user").speech_id
    assert asked.call_id.startswith("tool_")
    assert asked == wire.ToolCall(
        call_id=asked.call_id, name="book", arguments={"day": 5}, speech_id=speech_id
    )


@pytest.mark.parametrize("outcome", [{"output": [1], "duration_s": 0.5}, {"error": "Full."}])
def test_a_result_lands_once_and_the_model_reads_it(gateway, app, call, outcome):
    read = []
    gateway.use_model(lambda request: read.append(request.history[-1]) or "Done.")
    result = {"call_id": call.use_tool("book"), "name": "book", **outcome}
    assert app.send("tool.result", call, **result).last("turn.agent").text == "Done."
    assert app.send("tool.result", call, **result).last("error").code == "no_session"
    gateway.advance(30)
    assert [each.data for each in call.log.of("tool.result")] == read == [wire.ToolResult(**result)]
    assert app.open


def test_a_result_is_not_taken_on_another_call(gateway, app, call):
    frames = app.send("tool.result", gateway.ring("clinic"), call_id=call.use_tool("pay"), name="")
    assert frames.last("error").code == "no_session"


@pytest.mark.parametrize(
    ("name", "offered", "seconds"),
    [("book", {}, 30), ("slow", {}, 45), ("slow", {"timeout_s": 2.5}, 2.5)],
)
def test_a_tool_that_takes_too_long_gets_an_error(gateway, app, call, name, offered, seconds):
    app.send("tools.set", call, tools=[tool(name, **offered)])
    call_id = call.use_tool(name)
    gateway.advance(seconds - 0.25)
    assert "tool.result" not in call.log.types
    gateway.advance(0.25)
    error = f"the app did not answer within {seconds} s"
    assert call.log.last("tool.result") == wire.ToolResult(call_id=call_id, name=name, error=error)
    assert app.send("tool.result", call, call_id=call_id, name=name).types == ["error"]


@pytest.mark.parametrize(("timeout_s", "waited"), [(5e-324, 0), (300, 300)])
def test_an_extreme_timeout_never_turns_time_back(gateway, app, call, timeout_s, waited):
    app.send("tools.set", call, tools=[tool("book", timeout_s=timeout_s)])
    call.use_tool("book")
    began = gateway.now
    gateway.advance(1e6)
    assert [each.ts for each in call.log.of("tool.result")] == [began + waited]


def test_a_tool_still_waiting_at_the_end_gets_no_result(gateway, app, call):
    call_id = call.use_tool("book")
    call.hang_up()
    gateway.advance(30)
    assert app.send("tool.result", call, call_id=call_id, name="book").types == ["error"]
    assert "tool.result" not in call.log.types


def test_a_tool_called_while_parked_waits_for_the_next_socket(gateway, app, call):
    app.drop()
    call_id = call.use_tool("book")
    assert gateway.connect("clinic").received.last("tool.call").call_id == call_id


def test_a_result_under_another_name_is_refused_and_the_tool_still_waits(app, call):
    call_id = call.use_tool("book")
    error = app.send("tool.result", call, call_id=call_id, name="pay").last("error")
    assert error.code == "bad_shape"
    assert error.message == f"'{call_id}' is a call to 'book', not to 'pay'"
    app.send("tool.result", call, call_id=call_id, name="book")
    assert [each.data.name for each in call.log.of("tool.result")] == ["book"]


def test_an_unprompted_tool_call_is_a_step_of_the_models_like_any_other(call):
    call.use_tool("book", day="friday")
    state, measured, asked = (each.data for each in call.log[-3:])
    assert state == wire.AgentStateChanged(state="thinking")
    assert (measured.speech_id, measured.completion_tokens) == (asked.speech_id, 2)
