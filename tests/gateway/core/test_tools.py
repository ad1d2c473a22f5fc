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


def test_a_result_under_another_name_is_taken_as_sent(app, call):
    frames = app.send("tool.result", call, call_id=call.use_tool("book"), name="pay")
    assert frames.of("error", "tool.result", "turn.agent").types == ["tool.result", "turn.agent"]
    assert frames.last("tool.result").name == "pay"


def test_an_unprompted_tool_call_is_a_step_of_the_models_like_any_other(call):
    call.use_tool("book", day="friday")
    state, asked, measured = (each.data for each in call.log[-3:])
    assert state == wire.AgentStateChanged(state="thinking")
    assert (measured.speech_id, measured.completion_tokens) == (asked.speech_id, 2)


def test_a_closed_tool_is_an_error_on_the_log_and_an_undeclared_one_is_not(app, call):
    app.send("tools.set", call, tools=[])
    call.say("Friday.", UseTool("book"), UseTool("unheard_of"), "Sorry.")
    [error] = call.log.of("error", "tool.call")
    assert (error.data.code, error.data.command, error.data.recoverable) == ("refused", None, True)
    assert "'book'" in error.data.message
    assert call.log.last("turn.agent").text == "Sorry."


def story(call):
    frames = call.log.of("turn.agent", "tool.call", "tool.result")
    return [getattr(each.data, "text", each.type) for each in frames]


@pytest.mark.parametrize("pace", [0, 0.5])
@pytest.mark.parametrize(
    ("outcome", "read_back"), [({"output": "ok"}, ["Booked Friday."]), ({"error": "Full."}, [])]
)
def test_a_tool_is_announced_and_a_good_result_read_back(gateway, app, pace, outcome, read_back):
    app.configure(tools=[tool("book", announce="Booking {{day}}.", confirm="Booked {{day}}.")])
    call = gateway.ring("clinic", seconds_per_word=pace)
    call.say("Friday.", UseTool("book", {"day": "Friday"}), "Bye.")
    gateway.advance(5)
    asked = call.log.last("tool.call")
    app.send("tool.result", call, call_id=asked.call_id, name="book", **outcome)
    gateway.advance(5)
    assert story(call) == ["Booking {{day}}.", "tool.call", "tool.result", *read_back, "Bye."]
    states = [each.data.state for each in call.log.of("agent.state")[2:]]
    assert states == ["thinking", "speaking"] * (2 + len(read_back)) + ["listening"]


@pytest.mark.parametrize(
    ("confirm", "output", "said"),
    [
        ("{{ n }} {{result}}", "ok", "2 ok"),
        ("{{result.a.b}}", {"a": {"b": 1}}, "1"),
        ("<{{result}}>", None, "<>"),
        ("{{other}} {{n.x}} {{result.a}}", "ok", "{{other}} {{n.x}} {{result.a}}"),
        ("{{result}}", "{{n}}", "{{n}}"),
        ("{{result}}" * 3, "a" * 15_000, "a" * 20_000),
    ],
    ids=range(6),
)
def test_a_read_back_is_filled_from_the_arguments_and_the_output(
    gateway, app, confirm, output, said
):
    app.configure(tools=[tool("book", confirm=confirm)])
    call = gateway.ring("clinic", "whatsapp")
    app.send("tool.result", call, call_id=call.use_tool("book", n=2), name="book", output=output)
    assert story(call)[2] == said


def test_nothing_is_read_back_over_a_supervisor(gateway, app):
    app.configure(tools=[tool("book", confirm="Booked.")])
    call = gateway.ring("clinic")
    call_id = call.use_tool("book")
    call.supervise("takeover")
    app.send("tool.result", call, call_id=call_id, name="book", output="ok")
    assert story(call) == ["tool.call", "tool.result"]


def test_hangup_in_the_config_gives_the_model_a_tool_that_ends_the_call(gateway, app, call):
    with pytest.raises(Impossible):
        call.use_tool("end_call")
    app.configure(hangup={"when": "The caller says goodbye."})
    call = gateway.ring("clinic")
    assert app.send("tools.set", call, tools=[]).last("tools.changed").visible == []
    seen = []
    gateway.use_model(lambda request: seen.extend(request.tools) or UseTool("end_call"))
    call.say("Bye.")
    assert [each.description for each in seen] == ["Hangs up. The caller says goodbye."]
    assert story(call) == ["tool.call", "tool.result"]
    assert call.log.last("call.ended").reason == "agent_hung_up"


def test_an_apps_own_end_call_is_the_apps_to_run(gateway, app):
    app.configure(hangup={}, tools=[tool("end_call")])
    call = gateway.ring("clinic")
    call.use_tool("end_call")
    assert (story(call), call.phase) == (["tool.call"], "live")
