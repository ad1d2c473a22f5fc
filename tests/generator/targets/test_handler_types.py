"""What strict checkers know of handlers, results and streams: only the marked lines are refused."""

import re

import pytest

from support.checkers import assert_refuses_marked_lines, mypy, output, pyright
from support.node import MODULES, needs, write
from support.specs import import_package, load_text

pytestmark = pytest.mark.slow

TOOLS = """
protocol:
  name: tools
  version: 1.0.0
  preset: json-rpc
  replies:
    cancel: {message: notifications/cancelled, id: params.requestId}
  connection: {transport: lines}
commands:
  tools/call: {fields: {name: string}, returns: Output, refusals: {-32001: No such tool.}}
  notifications/cancelled: {fields: {requestId: string | integer}}
  watch:
    fields: {topic: string}
    returns: "null"
    stream: {item: change, id: params.of, request_id: id}
events:
  elicitation/create: {fields: {message: string}, returns: Answer}
  notifications/progress: {fields: {progress: number}}
  change: {data: Change}
shapes:
  Output: {fields: {text: string}}
  Answer: {fields: {action: {enum: [accept, decline]}}}
  Change: {fields: {of: string | integer, door: string}}
"""

PYTHON = """
# pyright: strict
from collections.abc import AsyncIterator
from typing import assert_type

from tools_wire import Answer, Change, Output
from tools_wire import ElicitationCreateEventFrame as Asked
from tools_wire import ToolsCallCommandFrame as Called
from tools_wire import WatchCommandFrame as Watched
from tools_wire.client import Client
from tools_wire.server import Refused, Server
from typing_extensions import override


class App(Client):
    async def on_elicitation_create(self, frame: Asked) -> Answer:
        return Answer(action="accept")


class Tools(Server):
    @override
    async def on_tools_call(self, frame: Called) -> Output:
        await self.notifications_progress(progress=0.5)
        if (await self.elicitation_create(message="Sure?")).action == "decline":
            raise Refused(-32001, "No such tool.")
        return Output(text=frame.params.name)

    async def on_watch(self, frame: Watched) -> AsyncIterator[Change | None]:
        yield None
        yield Change(of=frame.id, door=frame.params.topic)


class Wrong(Server):
    async def on_tools_call(self, frame: Called) -> Answer:  # wrong
        return Answer(action="accept")

    async def on_watch(self, frame: Watched) -> AsyncIterator[Output]:  # wrong
        yield Output(text="")

    @override
    async def on_tool_call(self, frame: Called) -> Output:  # wrong
        return Output(text="")


class WrongFrame(Client):
    async def on_elicitation_create(self, frame: Called) -> Answer:  # wrong
        return Answer(action="accept")


async def main(socket: object) -> None:
    async with App.spawn(["python", "server.py"]) as app:
        assert_type(app, App)
        assert_type(await app.tools_call(name="clock"), Output)
        async with app.watch(topic="doors") as changes:
            assert_type(changes.result, None)
            async for frame in changes:
                assert_type(frame.params.door, str)
                print(frame.params.window)  # wrong
        await app.watch(topic="doors")  # wrong
        await app.elicitation_create(message="Sure?")  # wrong
    await Tools.serve(socket)
    await Tools.serve_stdio(max_requests=5)
    await Tools.serve_stdio(max_request=5)  # wrong
"""


@pytest.mark.parametrize("check", [mypy, pytest.param(pyright, marks=needs("pyright"))])
def test_python(check, tmp_path):
    import_package(load_text(TOOLS), tmp_path)
    assert_refuses_marked_lines(check, PYTHON.lstrip(), tmp_path)


TYPESCRIPT = """
import { Client } from "./client.js";
import type * as wire from "./index.js";
import { Refused, Server, type Context, type Socket } from "./server.js";

class App extends Client {
  override async onElicitationCreate(): Promise<wire.Answer> {
    return { action: "accept" };
  }
}

class Tools extends Server {
  override async onToolsCall(frame: wire.CommandsByType["tools/call"], { signal }: Context) {
    await this.notificationsProgress({ progress: 0.5 });
    if ((await this.elicitationCreate({ message: "Sure?" }, { signal })).action === "decline") {
      throw new Refused(-32001, "No such tool.");
    }
    return { text: frame.params.name };
  }
  override async *onWatch(frame: wire.CommandsByType["watch"]) {
    yield null;
    yield { door: frame.params.topic };
  }
}

class Wrong extends Server {
  override async onToolsCall() { return { text: 5 }; } // wrong
  override async *onWatch() { yield { window: "" }; } // wrong
  override async onToolCall() { return { text: "" }; } // wrong
}

class WrongFrame extends Server {
  override onToolsCall(frame: wire.CommandsByType["watch"]) { return { text: "" }; } // wrong
}

class Misspelt extends Server {
  async onToolCall() { return { text: "" }; }
}

export async function main(socket: Socket): Promise<void> {
  const app: App = await App.spawn(["node", "server.js"]);
  (await app.toolsCall({ name: "clock" })).text satisfies string;
  const changes = await app.watch({ topic: "doors" });
  changes.result satisfies null;
  for await (const frame of changes) {
    frame.params.door satisfies string;
    frame.params.window; // wrong
  }
  await app.elicitationCreate({ message: "Sure?" }); // wrong
  await Tools.serve(socket);
  await Tools.serveStdio({ maxRequests: 5 });
  await Tools.serveStdio({ maxRequest: 5 }); // wrong
  await Misspelt.serve(socket); // wrong
}
"""


@needs("typescript")
@needs("zod")
def test_typescript(tmp_path):
    write(load_text(TOOLS), tmp_path)
    (tmp_path / "app.ts").write_text(TYPESCRIPT)
    (tmp_path / "node_modules").symlink_to(MODULES)
    flags = "--strict --noEmit --module nodenext --target es2022 --skipLibCheck".split()
    report = output(tmp_path, "node", MODULES / "typescript/bin/tsc", *flags, "app.ts")
    lines = enumerate(TYPESCRIPT.splitlines(), 1)
    marked = {("app.ts", str(number)) for number, line in lines if "// wrong" in line}
    assert set(re.findall(r"(\S+)\((\d+),\d+\): error", report)) == marked, report
