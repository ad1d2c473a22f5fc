"""The example specs, judged by their frames and by the packages of each protocol's makers."""

import functools
import importlib
import json
import re

import mcp_types as mcp
import pytest
from ag_ui import core as ag_ui
from ag_ui.encoder import EventEncoder
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from support.oracle import schema_validator
from support.specs import ROOT, import_package
from wiresmith.commands.cli import main
from wiresmith.loader import load_spec
from wiresmith.values.lowering import frames_schema

EXAMPLES = ROOT / "examples"
NAMES = sorted(each.parent.name for each in EXAMPLES.glob("*/spec"))
RECORDED = sorted(each.parent.name for each in EXAMPLES.glob("*/conversation.txt"))


@functools.cache
def spec(name):
    return load_spec(EXAMPLES / name / "spec")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return functools.cache(lambda name: import_package(spec(name), tmp_path_factory.mktemp("wire")))


def strategies(wire):
    return importlib.import_module(f"{wire.__name__}.strategies")


def assert_passes(wire, name, direction, text, topic=None):
    schema_validator(frames_schema(spec(name), direction)).validate(json.loads(text))
    frame = getattr(wire, f"decode_{direction}")(text, strict=True, topic=topic)
    assert present(json.loads(wire.encode(frame))) == present(json.loads(text))
    return frame


def present(frame):
    if isinstance(frame, list):
        return frame
    return {key: value for key, value in frame.items() if value is not None}


@pytest.mark.parametrize("name", NAMES)
def test_it_generates_and_its_frames_pass(name, package, tmp_path, capsys):
    folder = ["--spec", str(EXAMPLES / name / "spec")]
    assert main(["generate", *folder, "--out", str(tmp_path)]) == 0
    for direction, flags, other in (("event", [], ["--commands"]), ("command", ["--commands"], [])):
        file = EXAMPLES / name / f"{direction}s.jsonl"
        assert main(["validate", "--strict", *folder, *flags, str(file)]) == 0
        assert main(["validate", "--strict", *folder, *other, str(file)]) == 1
        for line in lines(name, file.name):
            record = json.loads(line) if name == "kafka" else {"payload": line, "topic": None}
            assert_passes(package(name), name, direction, record["payload"], record["topic"])
    assert capsys.readouterr().err == ""


def lines(name, file):
    return (EXAMPLES / name / file).read_text("utf-8").splitlines()


def validate_order(name, file):
    flags = "--order", "--from-start", "--strict"
    return main(["validate", *flags, "--spec", str(EXAMPLES / name / "spec"), str(file)])


@pytest.mark.parametrize("name", RECORDED)
def test_its_recorded_session_is_in_order(name, capsys):
    session = lines(name, "conversation.txt")
    for mark, file in ((">", "commands.jsonl"), ("<", "events.jsonl")):
        assert [line[2:] for line in session if line[0] == mark] == lines(name, file)
    assert validate_order(name, EXAMPLES / name / "conversation.txt") == 0
    # Any other summary tells of frames that were passed over, or of requests left open.
    assert re.fullmatch(r"\d+ events and \d+ commands checked, 0 bad\.\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("mcp", '"action":"accept"', '"action":"shrug"'),
        ("mcp", '"id":6,"result"', '"id":7,"result"'),
        ("lsp", '"id":1,"result":[null]', '"id":1,"result":null'),
        ("lsp", '"id":2,"result":null', '"id":2,"result":[]'),
        ("dap", '"request_seq":7', '"request_seq":6'),
        ("dap", '"result": "3"', '"result": 3'),
        ("graphql", '"id":"2","type":"next"', '"id":"1","type":"next"'),
        ("graphql", '"id":"4","type":"next"', '"id":"3","type":"next"'),
        ("home-assistant", '"code":"not_found"', '"code":"mislaid"'),
        ("home-assistant", '"id":8,"type":"pong"', '"id":9,"type":"pong"'),
        ("nostr", '["EVENT","tea"', '["EVENT","jam"'),
        ("nostr", '["OK","67', '["OK","76'),
        ("speech", '"CloseStream"', '"KeepAlive"'),
    ],
)
def test_a_session_fails_once_a_valid_frame_no_longer_fits_its_request(name, old, new, tmp_path):
    session = "\n".join(lines(name, "conversation.txt"))
    assert old in session
    (changed := tmp_path / "changed.txt").write_text(session.replace(old, new, 1))
    assert validate_order(name, changed) == 1


def test_only_its_topic_tells_a_placed_order_from_a_paid_one(package):
    wire = package("kafka")
    records = [json.loads(line) for line in lines("kafka", "events.jsonl")]
    frames = [wire.decode_event(each["payload"], topic=each["topic"]) for each in records]
    assert [wire.message_type(each) for each in frames] == [
        f"order.{each['topic'].rpartition('.')[2]}" for each in records
    ]
    with pytest.raises(wire.WireError, match=r"order\.placed.*order\.paid"):
        wire.decode_event(records[0]["payload"])


def dumped(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def json_rpc(kind, body, **keys):
    return json.dumps(dumped(kind(jsonrpc="2.0", **keys, **dumped(body))))


def test_what_the_mcp_package_writes_passes(package):
    wire = package("mcp")
    hello = mcp.InitializeRequestParams(
        protocol_version="2025-11-25",
        capabilities=mcp.ClientCapabilities(),
        client_info=mcp.Implementation(name="desk", version="1"),
    )
    call = mcp.CallToolRequest(params=mcp.CallToolRequestParams(name="clock", arguments={"a": 1}))
    for request in (mcp.InitializeRequest(params=hello), mcp.ListToolsRequest(), call):
        frame = assert_passes(wire, "mcp", "command", json_rpc(mcp.JSONRPCRequest, request, id=7))
        assert (frame.method, frame.id) == (request.method, 7)
    ready = json_rpc(mcp.JSONRPCNotification, mcp.InitializedNotification())
    assert assert_passes(wire, "mcp", "command", ready).method == "notifications/initialized"

    progress = mcp.ProgressNotificationParams(progress_token=7, progress=0.5)
    text = json_rpc(mcp.JSONRPCNotification, mcp.ProgressNotification(params=progress))
    assert assert_passes(wire, "mcp", "event", text).params.progress_token == 7
    error = mcp.JSONRPCError(jsonrpc="2.0", id=7, error=mcp.ErrorData(code=-32602, message="No."))
    assert assert_passes(wire, "mcp", "event", json.dumps(dumped(error))).error.code == -32602
    sound = mcp.AudioContent(data="", mime_type="audio/wav")
    result = dumped(mcp.CallToolResult(content=[mcp.TextContent(text="09:30"), sound]))
    answer = json.dumps(dumped(mcp.JSONRPCResponse(jsonrpc="2.0", id=7, result=result)))
    output = wire.ToolsCallResult.model_validate(assert_passes(wire, "mcp", "event", answer).result)
    assert output.content[0].text == "09:30"
    assert isinstance(output.content[1], wire.Unrecognized)


MCP_KINDS = {
    "result": mcp.JSONRPCResponse,
    "failure": mcp.JSONRPCError,
    "elicitation/create": mcp.JSONRPCRequest,
}


@given(st.data())
def test_the_mcp_package_reads_what_we_write(package, data):
    wire = package("mcp")
    # A client's capabilities are just `object` in the slice; the package knows what they hold.
    hello = strategies(wire).initialize(capabilities={})
    commands = strategies(wire).commands("initialize", params=hello)
    commands |= strategies(wire).commands("ping", "tools/list", "tools/call")
    text = wire.encode(wire.decode_command(data.draw(commands)))
    assert isinstance(mcp.jsonrpc_message_adapter.validate_json(text), mcp.JSONRPCRequest)
    assert mcp.client_request_adapter.validate_json(text).method == json.loads(text)["method"]

    # JSON-RPC lets a result be any value. Each request of MCP's returns an object.
    events = strategies(wire).events().filter(lambda each: isinstance(each.get("result", {}), dict))
    event = wire.decode_event(data.draw(events))
    read = mcp.jsonrpc_message_adapter.validate_json(wire.encode(event))
    assert isinstance(read, MCP_KINDS.get(wire.message_type(event), mcp.JSONRPCNotification))


def test_what_the_ag_ui_package_writes_passes(package):
    wire = package("ag-ui")
    for event in (
        ag_ui.RunStartedEvent(thread_id="t", run_id="r", timestamp=5),
        ag_ui.TextMessageStartEvent(message_id="m", role="assistant"),
        ag_ui.TextMessageContentEvent(message_id="m", delta="añ"),
        ag_ui.TextMessageEndEvent(message_id="m"),
        ag_ui.ToolCallStartEvent(tool_call_id="c", tool_call_name="find"),
        ag_ui.ToolCallArgsEvent(tool_call_id="c", delta="{}"),
        ag_ui.ToolCallEndEvent(tool_call_id="c"),
        ag_ui.StateSnapshotEvent(snapshot={"day": None}),
        ag_ui.RunErrorEvent(message="No."),
        ag_ui.RunFinishedEvent(thread_id="t", run_id="r", result=[1]),
    ):
        text = EventEncoder().encode(event).removeprefix("data: ")
        frame = assert_passes(wire, "ag-ui", "event", text)
        names = event.model_fields_set - {"type"}
        assert {n: getattr(frame, n) for n in names} == {n: getattr(event, n) for n in names}
    said = ag_ui.UserMessage(id="m", content="Hello.")
    run = ag_ui.RunAgentInput(thread_id="t", run_id="r", messages=[said])
    assert assert_passes(wire, "ag-ui", "command", json.dumps(dumped(run))).thread_id == "t"


@given(st.data())
def test_the_ag_ui_package_reads_what_we_write(package, data):
    wire = package("ag-ui")
    event = wire.decode_event(data.draw(strategies(wire).events()))
    read = AG_UI_EVENTS.validate_json(wire.encode(event))
    assert (read.type.value, read.model_extra or {}) == (event.type, {})
    run = wire.decode_command(data.draw(strategies(wire).commands()))
    assert ag_ui.RunAgentInput.model_validate_json(wire.encode(run)).run_id == run.run_id


AG_UI_EVENTS = TypeAdapter(ag_ui.Event)
