"""What only Python's handlers can do or get wrong, with the examples' own clients as peers."""

import asyncio
import json
import logging
from contextlib import asynccontextmanager
from importlib import import_module

import pytest

from support.connections import Scripted, in_a_loop, settle
from support.specs import ROOT, import_package, load_text
from wiresmith.loader import load_spec

TOOLS = """
protocol:
  name: tools
  version: "1.0.0"
  preset: json-rpc
  replies: {cancel: {message: cancel, id: params.id}}
commands:
  run: {fields: {n: integer}, returns: integer}
  note: {fields: {n: integer}}
  cancel: {fields: {id: integer}}
  connect: {fields: {}}
  watch:
    fields: {n: integer}
    returns: integer
    stream: {item: change, id: params.of, request_id: id}
events:
  change: {fields: {of: string | integer}}
  confirm: {fields: {}, returns: boolean}
  job_started: {fields: {}}
"""


def with_both_sides(spec, folder):
    package = import_package(spec, folder)
    for side in ("client", "server"):
        import_module(f"{package.__name__}.{side}")
    return package


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return with_both_sides(load_text(TOOLS), tmp_path_factory.mktemp("tools"))


def example(name, folder):
    return with_both_sides(load_spec(ROOT / "examples" / name / "spec"), folder)


class End(Scripted):
    async def send(self, text):
        self.other.say(text)


@asynccontextmanager
async def joined(client, server, **options):
    ours, theirs = End(), End()
    ours.other, theirs.other = theirs, ours
    serving = asyncio.create_task(server.serve(theirs, **options))
    async with client(ours, timeout=60) as opened:
        yield opened
    theirs.say(None)
    await serving
    assert asyncio.all_tasks() == {asyncio.current_task()}


def command(method, id_=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id_} if id_ else {})


async def handler(self, frame):
    pass


@pytest.mark.parametrize(
    ("side", "name", "advice"),
    [
        ("Server", "on_runn", "did you mean on_run?"),
        ("Server", "on_open", "rename it"),
        ("Client", "on_confrim", "did you mean on_confirm?"),
        ("Client", "on_started", "did you mean on_job_started?"),
    ],
)
def test_a_misspelt_handler_is_refused(tools, side, name, advice):
    base = getattr(getattr(tools, side.lower()), side)
    with pytest.raises(TypeError, match=f"App.{name} .*{advice}"):
        type("App", (base,), {name: handler})


@in_a_loop
async def test_a_client_may_have_other_methods_that_start_with_on(tools):
    class App(tools.client.Client):
        on_reconnect = on_error = on_failure = handler

    peer = Scripted()
    peer.say({"jsonrpc": "2.0", "id": 9, "error": {"code": 1, "message": "No."}}, None)
    assert [event.id async for event in App(peer)] == [9]


def test_an_opener_gives_way_to_a_message(tools):
    client = tools.client.Client
    assert "Sends `connect`" in client.connect.__doc__ and "WebSocket" in client.connect_.__doc__


@in_a_loop
async def test_what_a_handler_raises_stays_on_its_side(tools, caplog):
    class Server(tools.server.Server):
        async def on_run(self, frame):
            match frame.params.n:
                case 0:
                    raise KeyError("secret")
                case 1:
                    return "secret"
                case 2:
                    raise asyncio.CancelledError
                case 3:
                    await self.confirm()
                case 4:
                    raise tools.server.Refused("no code", "secret")
            raise tools.server.Refused(7, "Busy.")

    async with joined(tools.client.Client, Server) as client:
        outcomes = await asyncio.gather(
            *(client.run(n=n) for n in range(6)), return_exceptions=True
        )
    assert [each.code for each in outcomes] == [-32603] * 5 + [7]
    assert "secret" not in str(outcomes) and str(outcomes[5]) == "run was refused with 7: 'Busy.'"
    assert sum(each.levelno == logging.ERROR for each in caplog.records) == 5


@in_a_loop
@pytest.mark.parametrize(("n", "code"), [(0, 7), (1, -32603)])
async def test_a_streams_handler_that_never_yields_can_only_refuse(tools, caplog, n, code):
    class Server(tools.server.Server):
        async def on_watch(self, frame):
            if not frame.params.n:
                raise tools.server.Refused(7, "Busy.")
            return 1

    async with joined(tools.client.Client, Server) as client:
        with pytest.raises(tools.client.Refused) as refused:
            async with client.watch(n=n):
                pass
    assert refused.value.code == code
    assert ("`async def` that yields" in caplog.text) == bool(n)


@in_a_loop
async def test_a_request_begins_between_the_notifications_around_it(tools):
    seen, peer = [], Scripted()

    class Server(tools.server.Server):
        async def on_note(self, frame):
            seen.append(frame.params.n)
            return 0

        on_run = on_note

    peer.say(*(command("run", n, n=n) if n % 3 == 1 else command("note", n=n) for n in range(9)))
    peer.say(None)
    await Server.serve(peer)
    assert seen == list(range(9)) and len(peer.sent) == 3


@in_a_loop
async def test_cancels_are_read_while_requests_wait_and_a_flood_is_not(tools):
    begun, peer = [], Scripted()

    class Server(tools.server.Server):
        async def on_run(self, frame):
            begun.append(frame.id)
            await asyncio.Event().wait()

    async with Server(peer, max_requests=1, max_events=2):
        peer.say(*(command("run", n, n=0) for n in (1, 2, 3)))
        await settle()
        peer.say(command("cancel", id=2), command("cancel", id=1))
        await settle(20)
        assert begun == [1, 3]
        peer.say(*(command("run", n, n=0) for n in range(4, 100)))
        await settle(200)
        assert peer._incoming.qsize() > 90 and not peer.sent


@in_a_loop
async def test_a_server_that_never_iterates_goes_on(tools):
    class Server(tools.server.Server):
        async def on_run(self, frame):
            return 1

    lost = []
    async with joined(tools.client.Client, Server, max_events=2, on_error=lost.append) as client:
        for n in range(10):
            await client.note(n=n)
        assert await client.run(n=0) == 1
    assert sum(each.count for each in lost) == 8


@in_a_loop
async def test_an_unknown_request_is_no_reply_to_the_call_with_its_id(tools):
    peer = Scripted()
    async with tools.server.Server(peer) as server:
        peer.say(command("nope", 1), {"jsonrpc": "2.0", "method": 1})
        peer.say({"jsonrpc": "2.0", "id": 1, "result": True})
        assert await server.confirm() is True
    refusals = [(each["id"], each["error"]["code"]) for each in peer.sent[1:]]
    assert refusals == [(1, -32601), (None, -32600)]


@in_a_loop
async def test_a_handler_may_close_its_own_connection(tools):
    class Server(tools.server.Server):
        async def on_note(self, frame):
            await self.aclose()

    peer = Scripted()
    peer.say(command("note", n=1))
    await asyncio.wait_for(Server.serve(peer), 60)
    assert asyncio.all_tasks() == {asyncio.current_task()}


@in_a_loop
async def test_a_model_is_sent_with_its_wire_names_and_checked_again(tmp_path):
    wire, peer = example("mcp", tmp_path), Scripted()

    class Server(wire.server.Server):
        async def on_tools_list(self, frame):
            listed = wire.ToolsListResult(tools=[wire.Tool(name="a", input_schema={})])
            if frame.id == 2:
                listed.tools.append("no tool")
            if frame.id == 3:
                listed.tools[0].input_schema["x"] = float("nan")
            return listed.tools[0] if frame.id == 4 else listed

    peer.say(*(command("tools/list", n) for n in (1, 2, 3, 4)), None)
    await Server.serve(peer)
    assert peer.sent[0]["result"] == {"tools": [{"name": "a", "inputSchema": {}}]}
    assert [each["error"]["code"] for each in peer.sent[1:]] == [-32603] * 3


@in_a_loop
async def test_an_answer_has_its_own_number_and_its_requests_tag(tmp_path):
    wire, peer = example("dap", tmp_path), Scripted()

    class Server(wire.server.Server):
        async def on_initialize(self, frame):
            if frame.seq == 8:
                raise wire.server.Refused(message="Twice.")
            return {}

    request = {"type": "request", "command": "initialize", "arguments": {"adapterID": "a"}}
    peer.say(request | {"seq": 7}, request | {"seq": 8}, None)
    await Server.serve(peer)
    sent = [(f["seq"], f["request_seq"], f["command"], f["success"]) for f in peer.sent]
    assert sent == [(1, 7, "initialize", True), (2, 8, "initialize", False)]


@in_a_loop
async def test_leaving_a_stream_stops_a_generator_that_never_waits(tmp_path):
    wire, stopped = example("graphql", tmp_path), asyncio.Event()

    class Server(wire.server.Server):
        async def on_subscribe(self, frame):
            try:
                while True:
                    yield wire.Next(id="", payload=wire.Outcome(data={"n": 1}))
            finally:
                stopped.set()

    async with joined(wire.client.Client, Server) as client:
        async with client.subscribe(payload=wire.Operation(query="{ n }")) as items:
            assert (await anext(items)).payload.data == {"n": 1}
        await asyncio.wait_for(stopped.wait(), 60)


@in_a_loop
async def test_a_stream_of_tuples_keeps_its_end(tmp_path):
    wire = example("nostr", tmp_path)
    note = wire.Note(
        id="a" * 64, pubkey="b" * 64, created_at=1, kind=1, tags=[], content="hi", sig="c" * 128
    )

    class Server(wire.server.Server):
        async def on_req(self, frame):
            yield ("EVENT", "other", note)

        async def on_event(self, frame):
            return ("OK", "0" * 64, False, "No.")

    async with joined(wire.client.Client, Server) as client:
        assert await client.event(("EVENT", note)) == ("OK", note.id, False, "No.")
        async with client.req(("REQ", "mine", wire.Filter())) as notes:
            assert [each.root async for each in notes] == [("EVENT", "mine", note)]
        assert notes.end.root[:2] == ("CLOSED", "mine")


DESK = """
protocol:
  name: desk
  version: "1"
  frames: {flat: true}
  envelopes: {command: {id: integer}}
  replies:
    id: id
    result: {event: done, id: to, value: value}
    refusal: {event: refused, id: to, code: code}
commands:
  ask: {fields: {n: integer}, returns: integer, refusals: {busy: Too much to do.}}
events:
  done: {fields: {to: integer, value: any, ok: boolean, isError: boolean, cached: boolean}}
  refused:
    fields:
      to: integer
      code: string
      ok: boolean
      isError: boolean
      trace: {type: string, example: trace_17}
      causes: {type: "Cause[]", min_items: 1}
      level: LEVEL
shapes:
  Cause: {fields: {line: integer, file: string | null, tags: "string[]"}}
"""


async def answers_of_the_desk(level, folder, **options):
    wire = with_both_sides(load_text(DESK.replace("LEVEL", level)), folder)

    class Desk(wire.server.Server):
        async def on_ask(self, frame):
            if frame.n:
                raise wire.server.Refused("busy")
            return 7

    sent = []

    class Socket(Scripted):
        async def send(self, text):
            sent.append(json.loads(text))

    async with Desk(socket := Socket(), **options):
        for n in (0, 1):
            socket.say({"type": "ask", "id": n, "n": n})
        await settle()
    return sent


DONE = {"type": "done", "to": 0, "value": 7, "ok": True, "isError": False, "cached": False}
REFUSED = {"type": "refused", "to": 1, "code": "busy", "ok": False, "isError": True, "trace": ""}
REFUSED["causes"] = [{"line": 0, "file": None, "tags": []}]


@in_a_loop
async def test_a_field_that_nothing_explains_is_empty(tmp_path):
    assert await answers_of_the_desk("string", tmp_path) == [DONE, REFUSED | {"level": ""}]


@pytest.mark.parametrize("level", ["{enum: [fatal, mild]}", "{type: string, format: date-time}"])
@in_a_loop
async def test_a_field_with_no_empty_value_is_not_made_up(level, tmp_path):
    with pytest.raises(TypeError, match='nothing gives level in "refused"; use the option fill_in'):
        await answers_of_the_desk(level, tmp_path)


@in_a_loop
async def test_a_program_fills_in_such_fields(tmp_path):
    def fill_in(type_, frame):
        frame |= {"cached": True} if type_ == "done" else {"level": "mild", "trace": frame["code"]}

    sent = await answers_of_the_desk("{enum: [fatal, mild]}", tmp_path, fill_in=fill_in)
    assert sent == [DONE | {"cached": True}, REFUSED | {"level": "mild", "trace": "busy"}]


@in_a_loop
async def test_a_graphql_refusal_has_the_handlers_words(tmp_path):
    wire = example("graphql", tmp_path)

    class Server(wire.server.Server):
        async def on_subscribe(self, frame):
            raise wire.server.Refused(message="No such field.")
            yield

    async with (
        joined(wire.client.Client, Server) as client,
        client.subscribe(payload=wire.Operation(query="{ n }")) as items,
    ):
        with pytest.raises(wire.client.Refused) as caught:
            await anext(items)
    assert caught.value.message == caught.value.frame.payload[0].message == "No such field."


@in_a_loop
async def test_extra_may_hold_a_key_that_the_spec_has_come_to_name(tmp_path):
    spec = load_text(
        'protocol: {name: desk, version: "1"}\ncommands:\n  lend:\n    open: true\n    fields:\n'
        "      {loan: string, note: {type: string, optional: true},"
        " due: {type: string | null, optional: true}}"
    )
    extra = {"note": "x", "due": "soon", "other": None}
    async with with_both_sides(spec, tmp_path).client.Client(peer := Scripted()) as client:
        await client.lend(loan="a", extra=extra | {"loan": "b"})
    assert peer.sent[0]["data"] == {"loan": "a", **extra}


@in_a_loop
async def test_a_handler_that_sends_in_a_loop_can_be_cancelled(tools):
    class Server(tools.server.Server):
        async def on_run(self, frame):
            peer.say(command("cancel", id=1))
            for _ in range(frame.params.n):
                await self.job_started()
            return 0

    async with Server(peer := Scripted()):
        peer.say(command("run", 1, n=5000))
        await settle(50)
    assert {frame.get("method") for frame in peer.sent} == {"job_started"}
    assert len(peer.sent) < 5000
