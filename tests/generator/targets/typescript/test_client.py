"""The client, judged by the compiler, and then by the scenes of tests/node/client.js."""

import json
import re

import pytest

from support.layouts import RPC
from support.node import FOLDER, MODULES, TSC, all_specs, examples, needs, node
from support.specs import ROOT, load_text
from wiresmith.loader import load_spec
from wiresmith.model.types import ConstType
from wiresmith.targets.typescript import emit

pytestmark = needs("typescript")

NARROW = """
protocol:
  name: narrow
  version: 1.0.0
  frames: {flat: true}
  envelopes:
    command: {key: string, ref: {type: integer, exclusive_minimum: 4, maximum: 7}}
  replies:
    id: ref
    result: {event: reply, id: to, value: ok}
    refusal: {event: reply, id: to, code: code}
commands:
  get: {returns: integer, refusals: {busy: Later.}}
  then: {}
  send: {}
  constructor: {}
  by.uuid: {frame: Uuid}
  by.prefix: {frame: Prefix}
  by.letters: {frame: Letters}
events:
  reply:
    fields: {to: integer, ok: {type: any, optional: true}, code: {type: string, optional: true}}
shapes:
  Uuid: {fields: {op: {const: 1}, ref: {type: string, format: uuid}}}
  Prefix: {fields: {op: {const: 2}, ref: {type: string, pattern: "^req_[0-9]+$", max_length: 8}}}
  Letters: {fields: {op: {const: 3}, ref: {type: string, pattern: "^[a-z]{3}$"}}}
"""

USE = """
import * as pinecall from "./pinecall/client.js";
import type { CommandsByType, CommandType } from "./pinecall/index.js";
import { Client, Refused, type AnswersByCommand, type CommandData } from "./rpc/client.js";
import type * as mcp from "./mcp/client.js";
import { Server } from "./mcp/server.js";

class Right extends Server {
  override onToolsList() {
    return { tools: [] };
  }
  online(): void {}
}
class Misspelt extends Server {
  onToolList(): void {}
}
class WrongResult extends Server {
  // @ts-expect-error
  onToolsList() {
    return { tools: 5 };
  }
}
export const serving = () => [Right.serveStdio(), WrongResult];
// @ts-expect-error
export const misspelt = () => Misspelt.serveStdio();

export function wrap<T extends CommandType>(
  client: pinecall.Client, type: T, data: CommandsByType[T]["data"],
): Promise<pinecall.AnswersByCommand[T]> {
  return client.send(type, data);
}
export function ask<T extends keyof AnswersByCommand>(
  client: Client, type: T, data: CommandData<T>,
): Promise<AnswersByCommand[T]> {
  return client.send(type, data, { signal: AbortSignal.timeout(5) });
}
export async function use(socket: WebSocket, tools: mcp.Client): Promise<void> {
  const client = new Client(socket);
  const calls = new pinecall.Client(socket, { agent: "a" });
  (await client.toolsCall({ name: "a" })).text satisfies string;
  (await client.send("tools/list", {})) satisfies string[];
  (await tools.notificationsInitialized()) satisfies void;
  for await (const event of calls) if (event.type === "call.claimed") event.data.via.length;
  await calls[Symbol.asyncIterator]().next({ signal: AbortSignal.timeout(5) });
  // A late reply has no method, and the loop must still compile.
  for await (const event of tools) {
    if (event.method === "notifications/progress") event.params.progress satisfies number;
  }
  // @ts-expect-error
  await client.toolsCall({ name: "a", nmae: "a" });
  // @ts-expect-error
  await client.toolsCall();
  // @ts-expect-error
  (await client.toolsList()) satisfies number[];
  // @ts-expect-error
  await client.send("tools/call", { level: 5 });
  // @ts-expect-error
  await client.send("tools/cal", { name: "a" });
  // @ts-expect-error
  calls.using({ id: "mine" });
  // @ts-expect-error
  calls.using({ call: 5 });
  await client.toolsList().catch((error: unknown) => {
    if (!(error instanceof Refused)) return;
    if (error.code === -32001) error.frame.error.message satisfies string;
    error.code === -32010;
    // @ts-expect-error
    error.code === "busy";
  });
}
"""

FLAGS = ["--exactOptionalPropertyTypes", "--verbatimModuleSyntax", "--erasableSyntaxOnly"]
SCENES = re.findall(r'^  async "(.*)"\(\)', (FOLDER / "client.js").read_text("utf-8"), re.M)


def example_calls(name, spec):
    framing, replies = spec.framings["command"], spec.protocol.replies.get("command")
    id_ = replies and replies.id
    given = [
        field.name
        for field in framing.envelope
        if field.name != id_
        and (field.optional or not isinstance(spec.resolve(field.type), ConstType))
    ]
    for message, frame in examples(spec):
        # JavaScript would round an integer of so many digits.
        if message.direction == "command" and not re.search(r"\d{16}", json.dumps(frame)):
            whole = message.whole_frame
            call = {"name": name, "type": message.type, "frame": frame, "id": id_}
            call["envelope"] = {} if whole else {key: frame[key] for key in given if key in frame}
            if whole or framing.payload is None or framing.payload in frame:
                call["data"] = frame if whole else framing.payload_of(frame, framing.envelope)
            yield call


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    specs = {
        **dict(list(all_specs().items())[:10]),
        "narrow": load_text(NARROW),
        "mcp": load_spec(ROOT / "examples" / "mcp" / "spec"),
    }
    calls = [call for name, spec in specs.items() for call in example_calls(name, spec)]
    files = {f"{n}/{path}": text for n, spec in specs.items() for path, text in emit(spec).items()}
    files |= {"use.ts": USE, "package.json": '{"type": "module"}'}
    for path, text in {**files, "examples.json": json.dumps(calls)}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    (folder / "node_modules").symlink_to(MODULES)
    sides = [f"{name}/{side}.d.ts" for name in specs for side in ("client", "server")]
    node(*TSC, *FLAGS, "use.ts", *sides, cwd=folder)
    no_eval = "--disallow-code-generation-from-strings"
    return json.loads(node(no_eval, FOLDER / "client.js", cwd=folder))


@pytest.mark.slow
def test_misuse_does_not_compile_and_each_scene_passes_without_eval(outcomes):
    assert list(outcomes) == SCENES
    failed = [f"{name}: {how}" for name, how in outcomes.items() if how != "passed"]
    assert not failed, "\n".join(failed)


def test_a_method_is_documented_with_its_refusals():
    assert (
        "   * Refusals:\n   * - `-32001`: No such tool.\n   */\n  toolsCall(\n"
        in emit(load_text(RPC))["client.d.ts"]
    )
