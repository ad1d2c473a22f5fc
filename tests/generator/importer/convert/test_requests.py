"""Requests in both directions, from documents that are written like MCP's and DAP's."""

import json

import pytest

from wiresmith.commands.cli import main
from wiresmith.importer import import_document
from wiresmith.importer.unchecked import with_unchecked
from wiresmith.model.types import AnyType, Ref

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
TOOLS = {"commands": ["Asked", "Told"], "events": ["AskedBack", "Told"]}
DEBUGGER = {"commands": ["Request"], "events": ["Event"]}


def obj(optional=(), **fields):
    properties = {k: v if isinstance(v, dict) else {"const": v} for k, v in fields.items()}
    required = [key for key in fields if key not in optional]
    return {"type": "object", "properties": properties, "required": required}


def ref(name):
    return {"$ref": f"#/definitions/{name}"}


def union(*names):
    return {"anyOf": [ref(each) for each in names]}


def tools(bare=False):
    """With `bare`, only the general frames have `jsonrpc` and `id`."""
    version, id_ = {"jsonrpc": "2.0"}, {"id": {"type": ["string", "integer"]}}
    told, asked = ({}, {}) if bare else (version, version | id_)
    return {
        "JSONRPCRequest": obj(**version, **id_, method=TEXT),
        "JSONRPCResponse": obj(**version, **id_, result=ref("Result")),
        "JSONRPCError": obj(**version, **id_, error=obj(code=NUMBER, message=TEXT)),
        "Result": obj(["note"], note=TEXT),
        "Asked": union("CallRequest", "PingRequest"),
        "AskedBack": union("ElicitRequest", "PingRequest"),
        "CallRequest": obj(**asked, method="tools/call", params=obj(name=TEXT)),
        "CallResult": obj(content=union("Words", "Picture")),
        "PingRequest": obj(**asked, method="ping"),
        "ElicitRequest": obj(**asked, method="elicit", params=obj(question=TEXT)),
        "ElicitResult": obj(action=TEXT),
        "Told": obj(**told, method="notifications/cancelled", params=obj(requestId=id_["id"])),
        "Words": obj(type="text"),
        "Picture": obj(type="image"),
        "Link": obj(type="resource_link"),
    }


def debugger():
    def heir(base, layer, **notes):
        return {"allOf": [ref(base), layer | notes]}

    def request(command, arguments, **notes):
        return heir("Request", obj(command=command, arguments=arguments), **notes)

    reply = {"request_seq": NUMBER, "success": {"type": "boolean"}, "command": TEXT}
    return {
        "Base": obj(seq=NUMBER, type=TEXT),
        "Request": heir("Base", obj(type="request", command=TEXT)),
        "Event": heir("Base", obj(type="event", event=TEXT)),
        "Response": heir(
            "Base", obj(["message", "body"], type="response", **reply, message=TEXT, body={})
        ),
        "ExitedEvent": heir("Event", obj(event="exited", body=obj(code=NUMBER))),
        "OutputEvent": heir("Event", obj(event="output", body=obj(text=TEXT))),
        "NextRequest": request("next", obj(thread=NUMBER)),
        "NextResponse": heir("Response", obj()),
        "EvaluateRequest": request("evaluate", obj(expression=TEXT)),
        "EvaluateResponse": heir("Response", obj(body=obj(value=TEXT))),
        "RunRequest": request("runInTerminal", obj(cwd=TEXT), title="Reverse Requests"),
        "RunResponse": heir("Response", obj(body=obj(process=NUMBER))),
        "StartRequest": request(
            "startDebugging",
            obj(kind=TEXT),
            description="The request is sent from the adapter to the client.",
        ),
    }


def imported(schemas, pointers, **options):
    text = json.dumps({"definitions": schemas}).encode()
    return import_document("wire.json", lambda _: text, **pointers, **options)


def requests(spec, direction):
    return {key: each.returns for key, each in spec.messages[direction].items() if each.returns}


def notices(result):
    return "\n".join(each.message for each in result.notices)


@pytest.fixture
def breaking(tmp_path, capsys):
    def run(old, new, pointers):
        for name, schemas in {"old": old, "new": new}.items():
            (tmp_path / name).mkdir()
            for file, text in imported(schemas, pointers).files.items():
                (tmp_path / name / file).write_text(text)
        folders = ["--spec", str(tmp_path / "new"), "--against", str(tmp_path / "old")]
        return main(["breaking", *folders]), capsys.readouterr().out

    return run


@pytest.mark.parametrize("bare", [False, True])
def test_json_rpc_becomes_the_preset_with_requests_both_ways(bare):
    result = imported(tools(bare), TOOLS)
    spec = result.spec
    assert "preset: json-rpc" in result.files["protocol.yaml"]
    assert requests(spec, "command") == {"tools/call": Ref("CallResult"), "ping": Ref("Result")}
    assert requests(spec, "event") == {"elicit": Ref("ElicitResult"), "ping": Ref("Result")}
    for direction in ("command", "event"):
        assert "notifications/cancelled" in spec.tagged(direction)
        assert spec.protocol.replies[direction].cancel.message == "notifications/cancelled"
    assert "result of any request" not in notices(result)


def test_results_that_are_pointed_at_are_no_frames():
    result = imported(tools(), TOOLS | {"events": ["AskedBack", "CallResult"]})
    assert set(result.spec.messages["event"]) == {"elicit", "ping", "result", "failure"}


def test_responses_that_the_preset_would_refuse_are_kept():
    schemas = tools()
    schemas["JSONRPCError"]["properties"]["error"] = obj(code=NUMBER)
    result = imported(schemas, TOOLS)
    assert "preset" not in result.files["protocol.yaml"]
    assert requests(result.spec, "event")["elicit"] == Ref("ElicitResult")


def test_an_error_may_lack_its_id_if_the_document_says_so():
    schemas = tools()
    schemas["JSONRPCError"]["required"].remove("id")
    assert "failure_without_id" in imported(schemas, TOOLS).spec.messages["event"]


@pytest.mark.parametrize(
    "document, pointers, name",
    [
        (tools, TOOLS, "TaskResult"),
        (tools, TOOLS, "JSONRPCBatchRequest"),
        (debugger, DEBUGGER, "OddResponse"),
    ],
)
def test_what_no_request_returns_gets_a_notice_and_a_digest(document, pointers, name):
    old, new = (imported(document() | {name: obj(n=each)}, pointers) for each in (TEXT, NUMBER))
    assert name in notices(old)
    assert with_unchecked(old).protocol.unchecked != with_unchecked(new).protocol.unchecked


def test_a_request_whose_required_payload_may_be_empty_keeps_its_tag():
    schemas = debugger()
    for name, optional in {"Launch": [], "Stop": ["arguments"], "Pause": ["arguments"]}.items():
        layer = obj(optional, command=name.lower(), arguments=obj(["quiet"], quiet=TEXT))
        schemas[f"{name}Request"] = {"allOf": [ref("Request"), layer]}
    result = imported(schemas, DEBUGGER)
    assert {"launch", "stop", "pause"} <= result.spec.tagged("command").keys()
    assert notices(result).count("'arguments' may be empty") == 1


def test_a_response_that_says_more_than_its_value_gets_a_notice():
    schemas = debugger()
    schemas["NextResponse"]["allOf"][1] = obj(elapsed=NUMBER)
    assert "'NextResponse' is not, as a whole" in notices(imported(schemas, DEBUGGER))


@pytest.mark.parametrize("swap", [False, True])
def test_reverse_requests_go_the_other_way_with_their_results(swap):
    result = imported(debugger(), DEBUGGER, swap=swap)
    client, adapter = ("event", "command") if swap else ("command", "event")
    assert {"runInTerminal", "startDebugging"} <= result.spec.messages[adapter].keys()
    assert {"next", "evaluate"} <= result.spec.messages[client].keys()
    assert notices(result).count("is a reverse request") == 2
    assert list(requests(result.spec, adapter)) == ["runInTerminal", "startDebugging"]
    assert list(requests(result.spec, client)) == ["next", "evaluate"]
    assert requests(result.spec, client)["next"] == AnyType()
    assert "result of any request" not in notices(result)


@pytest.mark.parametrize(
    "change, found",
    [
        ({"CallResult": obj(content=union("Words", "Picture", "Link"))}, "resource_link"),
        ({"ElicitResult": obj(action=TEXT, reason=TEXT)}, "reason"),
    ],
)
def test_a_changed_result_breaks(breaking, change, found):
    code, output = breaking(tools(bare=True), tools(bare=True) | change, TOOLS)
    assert code == 1
    assert found in output


def test_a_field_of_a_reverse_request_that_becomes_optional_breaks(breaking):
    new = debugger()
    new["RunRequest"]["allOf"][1]["properties"]["arguments"]["required"] = []
    code, output = breaking(debugger(), new, DEBUGGER)
    assert code == 1
    assert "cwd" in output
