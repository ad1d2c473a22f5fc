"""The generated clients against real peers: the served gateway, Chromium and generated servers.

Most of the programs are the examples of the manual, as they stand there.
"""

import asyncio
import importlib
import json
import os
import re
import shlex
import shutil
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from http import HTTPStatus

import httpx
import pytest
from ag_ui.core import RunFinishedEvent, TextMessageContentEvent
from ag_ui.encoder import EventEncoder
from anyio.from_thread import start_blocking_portal
from websockets.asyncio.client import connect
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from pinecall_wire import AgentConfig
from pinecall_wire.client import Client
from support.checkers import output
from support.chromium import chromium, needs_chromium
from support.manual import blocks, running
from support.node import MODULES, needs, node
from support.specs import ROOT
from wiresmith.commands.cli import main

PAGES = [ROOT / "docs/clients.md", ROOT / "gateway/docs/client.md"]
PYTHON = [block for page in PAGES for block in blocks(page, "python")]
PYTHON.append((ROOT / "examples/ag-ui/sse.py").read_text("utf-8"))
TYPESCRIPT = [*blocks(PAGES[0], "ts"), (ROOT / "examples/ag-ui/sse.ts").read_text("utf-8")]
KEY = "test-key"
HEADERS = {"Authorization": f"Bearer {KEY}"}
# From Node 22 on, there is a WebSocket without the flag.
NODE_FLAGS = ["--experimental-websocket", "--no-warnings"]


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


def example(words):
    """The page's one example that has these words."""
    (found,) = [block for block in PYTHON + TYPESCRIPT if words in block]
    return found


def defined(name, **page):
    """A class or a function of the page's Python."""
    pattern = rf"^(class|def|async def) {name}\b"
    (source,) = [each for each in PYTHON if re.search(pattern, each, re.M)]
    exec(source, page)
    return page[name]


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def url():
    program = f"{shlex.quote(sys.executable)} -m pinecall_gateway"
    with running(f"{program} serve --port 0 --key {KEY} --quiet", text=True) as server:
        yield server.stdout.readline().split()[-1]


def apps_socket(url):
    return url.replace("http", "ws", 1) + "/v1/apps"


async def relay_to_the_gateway(url, app):
    async def forward(source, target):
        with suppress(ConnectionClosed):
            async for text in source:
                await target.send(text)
        await target.close()

    async with connect(apps_socket(url), additional_headers=HEADERS) as gateway:
        await asyncio.gather(forward(app, gateway), forward(gateway, app))


async def play_a_call(url, printed):
    """Plays the caller and the model, for an app that prints the type of each event."""
    seen = []

    async def until(type_):
        async for line in printed:
            seen.append(line)
            if line == type_:
                return
        pytest.fail(f"the app ended before {type_}:\n" + "\n".join(seen))

    async with httpx.AsyncClient(
        base_url=url, headers=HEADERS, timeout=60, trust_env=False
    ) as http:
        await until("agent.configured")
        call = (await http.post("/sim/calls", json={"agent": "clinic"})).json()["call"]
        steps = [{"name": "book", "arguments": {"day": "friday"}}, "You are booked."]
        await http.post(f"/sim/calls/{call}/say", json={"text": "Friday, please.", "then": steps})
        await until("turn.agent")
        await http.post(f"/sim/calls/{call}/hangup")
        await until("call.score")
        log = (await http.get(f"/v1/calls/{call}/events")).json()["entries"]

    last = {entry["type"]: entry["data"] for entry in log}
    assert last["tool.result"]["output"] == "booked"
    assert last["turn.agent"]["text"] == "You are booked."
    # The log lacks the ephemeral entries, so the app saw all of it, in order, and some more.
    stored = [entry["type"] for entry in log]
    assert [type_ for type_ in seen if type_ in stored] == stored
    assert "error" not in seen


async def play_with_process(url, *command):
    app = await asyncio.create_subprocess_exec(
        *command,
        env={**os.environ, "URL": url, "KEY": KEY},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        await play_a_call(url, (line.decode().strip() async for line in app.stdout))
        assert (await app.communicate(), app.returncode) == ((b"", b""), 0)
    finally:
        if app.returncode is None:
            app.kill()
        print((await app.communicate())[1].decode())


def bundle(folder, source, entry):
    """Type-checks `source` as app.ts, and bundles it with the script that calls it."""
    (folder / "node_modules").symlink_to(MODULES)
    (folder / "app.ts").write_text(source, "utf-8")
    (folder / "entry.js").write_text(entry, "utf-8")
    modules = {"*-wire": "index", "*/client": "client", "*/server": "server"}
    paths = {name: [f"./generated/typescript/{file}"] for name, file in modules.items()}
    options = {
        "strict": True,
        "noEmit": True,
        "target": "es2022",
        "module": "preserve",
        "paths": paths,
        "types": [],
    }
    (folder / "tsconfig.json").write_text(
        json.dumps({"compilerOptions": options, "files": ["app.ts"]}), "utf-8"
    )
    node(MODULES / "typescript/bin/tsc", cwd=folder)
    build = "{entryPoints: ['entry.js'], bundle: true, format: 'esm', outfile: 'bundle.mjs'}"
    node("-e", f"require('esbuild').buildSync({build})", cwd=folder)
    return folder / "bundle.mjs"


ANSWER = """
import { Client } from "pinecall-wire/client";

export async function answer(socket: WebSocket): Promise<void> {
  const client = new Client(socket, { agent: "clinic" });
  const book = { name: "book", description: "Books.", parameters: { type: "object" } } as const;
  await client.agentRegister({ routes: [] });
  await client.agentConfigure({ config: { tools: [book] } });
  for await (const event of client) {
    console.log(event.type);
    if (event.type === "tool.call") {
      const { call_id, name } = event.data;
      await client.using({ call: event.call }).toolResult({ call_id, name, output: "booked" });
    } else if (event.type === "call.score") break;
  }
  await client.close();
}
"""


@pytest.fixture(scope="module")
def typescript_app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(ROOT / "generated/typescript", folder / "generated/typescript")
    return bundle(folder, ANSWER, 'export { answer } from "./app.js";')


@contextmanager
def generated(name, tmp_path_factory):
    """A folder with an example's packages under generated/. Python's can be imported."""
    folder = tmp_path_factory.mktemp(name)
    spec = ROOT / ("templates/init" if name == "library" else f"examples/{name}/spec")
    paths = ["--spec", str(spec), "--out", str(folder / "generated")]
    assert main(["generate", *paths, "--only", "python,typescript"]) == 0
    package = name.replace("-", "_") + "_wire"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "generated/python")
        yield folder
    for module in [each for each in sys.modules if each.partition(".")[0] == package]:
        del sys.modules[module]


@pytest.fixture(scope="module")
def devtools(tmp_path_factory):
    with generated("devtools", tmp_path_factory) as folder:
        yield folder


@pytest.fixture(scope="module")
def mcp(tmp_path_factory):
    with generated("mcp", tmp_path_factory) as folder:
        yield folder


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with generated("library", tmp_path_factory) as folder:
        yield folder


@pytest.fixture(scope="module")
def library_mock():
    command = [sys.executable, "-m", "wiresmith", "mock", "--quiet", "--spec", "templates/init"]
    with running(shlex.join(command), text=True, cwd=ROOT) as mock:
        yield mock.stdout.readline().split()[-1]


@pytest.fixture
def python_server(mcp):
    script = mcp / "generated/python/server.py"
    script.write_text(example("class Tools(Server)"), "utf-8")
    return [sys.executable, str(script)]


@pytest.fixture(scope="module")
def new_page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as new_page:
        yield new_page


def test_python_borrows_from_the_mock(library, library_mock, capsys):
    capsys.readouterr()
    run(defined("borrow")(library_mock))
    assert capsys.readouterr().out == "A Year of Bread\n"


@pytest.mark.slow
@needs("esbuild")
def test_typescript_borrows_from_the_mock(library, library_mock, tmp_path):
    shutil.copytree(library / "generated/typescript", tmp_path / "generated/typescript")
    entry = 'import { borrow } from "./app.js"; await borrow(process.argv[2]);'
    script = bundle(tmp_path, example("function borrow"), entry)
    assert node(script, library_mock) == "A Year of Bread\n"


def test_python_drives_a_call_with_a_tool(url):
    run(play_with_process(url, sys.executable, "-c", example("async def main")))


def test_a_ping_tells_a_refusal_from_a_success(url):
    refusal, others = defined("refusal", Client=Client), []

    async def scene():
        async with (
            connect(apps_socket(url), additional_headers=HEADERS) as ws,
            Client(ws, agent="clinic") as client,
        ):
            gone = client.using(call="gone")
            assert (
                await refusal(client, await client.agent_register(routes=[]), others.append) is None
            )
            assert await refusal(client, await gone.call_hangup(), others.append) == "no_session"
            await gone.call_hangup()
            assert (
                await refusal(
                    client, await client.agent_configure(config=AgentConfig()), others.append
                )
                is None
            )

    run(scene())
    assert [event.type for event in others] == ["agent.registered", "error", "agent.configured"]


NOON = {"content": [{"type": "text", "text": "noon"}]}


def test_pythons_client_answers_its_child(python_server, capsys):
    capsys.readouterr()
    run(defined("ask_the_time")(python_server))
    assert json.loads(capsys.readouterr().out) == NOON


@pytest.mark.slow
@needs("esbuild")
def test_each_language_talks_to_the_other(mcp, python_server, tmp_path, capsys):
    def bundled(words, entry):
        folder = tmp_path / words
        shutil.copytree(mcp / "generated/typescript", folder / "generated/typescript")
        return bundle(folder, example(words), entry)

    server = ["node", str(bundled("extends Server", 'import "./app.js";'))]
    entry = 'import { askTheTime } from "./app.js"; await askTheTime(process.argv.slice(2));'
    client = bundled("function askTheTime", entry)
    assert json.loads(node(client, *server)) == NOON
    assert json.loads(node(client, *python_server)) == NOON
    capsys.readouterr()
    run(defined("ask_the_time")(server))
    assert json.loads(capsys.readouterr().out) == NOON
    with pytest.raises(importlib.import_module("mcp_wire.client").Refused, match="No such tool"):
        defined("call_tool")(defined("App"), server, "none")


def test_an_endless_stream_is_followed_and_left(tmp_path_factory, capsys, caplog):
    with generated("graphql", tmp_path_factory):
        capsys.readouterr()
        run(defined("count_to_two")())
    assert capsys.readouterr().out == "{'count': 0}\n{'count': 1}\n{'count': 2}\n"
    assert [each.message for each in caplog.records if each.levelname != "INFO"] == []


def test_a_program_without_asyncio_calls_a_tool(python_server):
    call_tool, app = defined("call_tool"), defined("App")
    assert call_tool(app, python_server, "clock").content[0].text == "noon"
    with pytest.raises(importlib.import_module("mcp_wire.client").Refused, match="No such tool"):
        call_tool(app, python_server, "none")


def test_a_program_without_asyncio_reads_an_event(url):
    opening = Client.connect(apps_socket(url), authorization=f"Bearer {KEY}", agent="clinic")
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(opening) as client:
        portal.call(partial(client.agent_register, routes=[]))
        assert portal.call(anext, client).type == "agent.registered"


def event_stream(text):
    """AG-UI's own package writes the events."""
    first = EventEncoder().encode(TextMessageContentEvent(message_id="m", delta=text))
    last = EventEncoder().encode(RunFinishedEvent(thread_id="t", run_id="r"))
    return f": a comment\n\nid: 1\n{first}" + last.replace(",", ",\ndata:").replace("\n", "\r\n")


def test_server_sent_events_reach_a_client(tmp_path_factory):
    text, posted = "é\u2028\n\ndata: x", []

    async def body():
        for byte in event_stream(text).encode():
            yield bytes([byte])

    def respond(request):
        posted.append(json.loads(request.content))
        return httpx.Response(200 if len(posted) == 1 else 401, content=body())

    async def events():
        async with (
            httpx.AsyncClient(transport=httpx.MockTransport(respond)) as http,
            module.Client(defined("ServerSentEvents")(http, "http://127.0.0.1/")) as client,
        ):
            await client.run(thread_id="t", run_id="r", messages=[])
            return [event async for event in client]

    with generated("ag-ui", tmp_path_factory):
        module = importlib.import_module("ag_ui_wire.client")
        content, finished = run(events())
        assert (content.delta, finished.run_id) == (text, "r")
        assert posted == [{"threadId": "t", "runId": "r", "messages": []}]
        with pytest.raises(module.Closed, match="401"):
            run(events())


SERVE_EVENTS = """
import { Client } from "./generated/typescript/client.js";
import { serverSentEvents } from "./app.js";

const { createServer } = await import(process.argv[2]);
const server = createServer(async (request, response) => {
  if (request.url !== "/") return response.writeHead(401).end();
  for await (const body of request) console.log(`${body}`);
  for (const byte of Buffer.from(process.argv[3])) {
    await new Promise((resolve) => response.write(Buffer.of(byte), () => setTimeout(resolve)));
  }
  response.end();
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
for (const path of ["/", "/locked"]) {
  const client = new Client(serverSentEvents(`http://127.0.0.1:${server.address().port}${path}`));
  await client.run({ threadId: "t", runId: "r", messages: [] });
  try {
    for await (const event of client) console.log(JSON.stringify(event.delta ?? event.runId));
  } catch (error) {
    console.log(JSON.stringify([error.name, error.reason]));
  }
}
server.close();
"""


@pytest.mark.slow
@needs("esbuild")
def test_server_sent_events_reach_a_typescript_client(tmp_path_factory):
    text = "é\u2028\n\ndata: x"
    with generated("ag-ui", tmp_path_factory) as folder:
        script = bundle(folder, example("function serverSentEvents"), SERVE_EVENTS)
    # Named at run time, since the bundle is made for a browser.
    printed = node(script, "node:http", event_stream(text)).rstrip().split("\n")
    posted = {"threadId": "t", "runId": "r", "messages": []}
    assert list(map(json.loads, printed)) == [posted, text, "r", ["Closed", "HTTP 401"]]


@pytest.mark.slow
@needs("esbuild")
def test_a_typescript_app_connects_again_after_its_connection_is_cut(library, tmp_path):
    shutil.copytree(library / "generated/typescript", tmp_path / "generated/typescript")
    entry = """
        import { stayConnected } from "./app.js";
        await stayConnected(process.argv[2], (event) => console.log(event.seq));
    """
    script = bundle(tmp_path, example("function stayConnected"), entry)

    async def scene():
        async with numbering_server() as (address, sockets):
            app = await asyncio.create_subprocess_exec(
                "node", script, address, stdout=asyncio.subprocess.PIPE
            )
            try:
                assert await app.stdout.readline() == b"1\n"
                sockets[0].transport.abort()
                assert await app.stdout.readline() == b"2\n"
            finally:
                app.kill()
                await app.wait()

    run(scene())


def test_an_app_connects_again_after_its_connection_is_cut(library):
    events = asyncio.Queue()

    async def scene():
        async with numbering_server() as (address, sockets):
            app = asyncio.create_task(defined("stay_connected")(address, events.put_nowait))
            assert (await events.get()).seq == 1
            sockets[0].transport.abort()
            assert (await events.get()).seq == 2
            app.cancel()
            await asyncio.wait([app])

    run(scene())


@asynccontextmanager
async def numbering_server():
    """Sends each connection one of the library's events, whose `seq` counts the connections."""
    sockets = []

    async def greet(socket):
        sockets.append(socket)
        data = {"loan": "a", "condition": "good"}
        await socket.send(json.dumps({"type": "book.returned", "seq": len(sockets), "data": data}))
        await socket.wait_closed()

    async with serve(greet, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", sockets


@pytest.mark.slow
@needs("esbuild")
def test_typescript_drives_a_call_with_a_tool(url, typescript_app):
    script = f"""
        import {{ answer }} from "{typescript_app.as_uri()}";
        const headers = {{ Authorization: "Bearer " + process.env.KEY }};
        await answer(new WebSocket("{apps_socket(url)}", {{ headers }}));
    """
    run(play_with_process(url, "node", *NODE_FLAGS, "--input-type=module", "-e", script))


@pytest.mark.slow
@needs_chromium
def test_python_drives_chromium(devtools, new_page):
    module = importlib.import_module("devtools_wire.client")

    async def scene():
        async with module.Client.connect(new_page()) as client:
            await client.runtime_enable()
            answer = await client.runtime_evaluate(expression="console.log('hi'), 6 * 7")
            assert answer.result.value == 42
            logs = (event async for event in client if event.method == "Runtime.consoleAPICalled")
            assert (await anext(logs)).params.args[0].value == "hi"
            with pytest.raises(module.Refused) as refused:
                await client.runtime_evaluate(expression="1", context_id=999)
            assert refused.value.code == -32000

    run(scene())


@pytest.mark.slow
@needs_chromium
def test_python_pairs_many_of_chromiums_replies(devtools, new_page):
    module = importlib.import_module("devtools_wire.client")

    async def evaluate(client, number):
        try:
            context = {"context_id": 999} if number % 3 == 0 else {}
            return (
                await client.runtime_evaluate(expression=f"{number} * 2", **context)
            ).result.value
        except module.Refused as refused:
            return refused.code

    async def scene():
        async with connect(new_page()) as ws, module.Client(ws) as client:
            return await asyncio.gather(*(evaluate(client, number) for number in range(300)))

    assert run(scene()) == [number * 2 if number % 3 else -32000 for number in range(300)]


EVALUATE = """
import { Client, Refused } from "devtools-wire/client";

export async function evaluate(url: string): Promise<void> {
  const client = new Client(new WebSocket(url));
  await client.runtimeEnable();
  const answer = await client.runtimeEvaluate({ expression: "console.log('hi'), 6 * 7" });
  console.log(answer.result.value);
  for await (const event of client) {
    if (event.method === "Runtime.consoleAPICalled") {
      console.log(event.params.args[0].value);
      break;
    }
  }
  try {
    await client.runtimeEvaluate({ expression: "1", contextId: 999 });
  } catch (error) {
    console.log(error instanceof Refused ? error.code : error);
  }
  client.close();
}
"""


@pytest.mark.slow
@needs_chromium
@needs("esbuild")
def test_typescript_drives_chromium(devtools, new_page):
    entry = 'import { evaluate } from "./app.js"; await evaluate(process.argv[2]);'
    script = bundle(devtools, EVALUATE, entry)
    assert node(*NODE_FLAGS, script, new_page()) == "42\nhi\n-32000\n"


# The attempt at the end shows that the policy is in force, and that a violation would be heard.
IN_THE_PAGE = """
addEventListener("securitypolicyviolation", (event) => console.log(`blocked ${event.sourceFile}`));
const { answer } = await import("/bundle.js");
await answer(new WebSocket(`ws://${location.host}/relay`));
try { new Function(""); } catch (error) { console.log(error.name); }
"""


@asynccontextmanager
async def page_server(url, app):
    """Serves a page that forbids eval, and relays its socket to the gateway, adding the key."""
    files = {
        "/": ("text/html", '<script type="module" src="/page.js"></script>'),
        "/page.js": ("text/javascript", IN_THE_PAGE),
        "/bundle.js": ("text/javascript", app.read_text("utf-8")),
    }

    def respond(connection, request):
        if request.path == "/relay":
            return None
        if request.path not in files:
            return connection.respond(HTTPStatus.NOT_FOUND, "")
        content_type, text = files[request.path]
        response = connection.respond(HTTPStatus.OK, text)
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = f"{content_type}; charset=utf-8"
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        return response

    class Noted(ServerConnection):
        def connection_made(self, transport):
            super().connection_made(transport)
            transports.append(transport)

    relay, transports = partial(relay_to_the_gateway, url), []
    options = {"process_request": respond, "create_connection": Noted, "open_timeout": 30}
    async with serve(relay, "127.0.0.1", 0, **options) as server:
        try:
            yield server
        finally:
            # Chromium opens spare connections and sends nothing. Closing would wait for them.
            server.server.close()
            for transport in transports:
                transport.abort()


@pytest.mark.slow
@needs_chromium
@needs("esbuild")
def test_typescript_drives_a_call_from_a_page_that_forbids_eval(
    url, typescript_app, devtools, new_page
):
    browser_client = importlib.import_module("devtools_wire.client").Client

    async def console(browser):
        async for event in browser:
            if getattr(event, "method", None) == "Runtime.consoleAPICalled":
                lines.append(event.params.args[0].value)
                yield lines[-1]

    async def scene():
        async with (
            page_server(url, typescript_app) as server,
            connect(new_page()) as ws,
            browser_client(ws) as browser,
        ):
            origin = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            await browser.runtime_enable()
            await browser.page_navigate(url=origin)
            printed = console(browser)
            await play_a_call(url, printed)
            assert await anext(printed) == "EvalError"
            await anext(printed)
            assert [line for line in lines if "blocked" in line] == [f"blocked {origin}/page.js"]

    lines = []
    run(scene())


@pytest.mark.slow
def test_the_python_examples_pass_mypy(library, mcp, tmp_path_factory):
    with generated("graphql", tmp_path_factory) as folder:
        for each in (library, mcp, ROOT):
            for package in each.glob("generated/python/*_wire"):
                shutil.copytree(package, folder / "generated/python" / package.name)
    scripts = []
    for number, block in enumerate(PYTHON):
        scripts.append(folder / f"generated/python/example_{number}.py")
        earlier = "from pinecall_wire.client import Client\n" if "def refusal(" in block else ""
        scripts[-1].write_text(earlier + block, "utf-8")
    report = output(scripts[0].parent, sys.executable, "-m", "mypy", "--strict", *scripts)
    assert report.startswith("Success"), report
