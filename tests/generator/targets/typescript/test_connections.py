"""Tuples, wire tags, topics, and requests from either side: in the types, codec and client."""

import json

import pytest

from support.node import CONNECTIONS, MODULES, TSC, needs, node, write
from support.specs import load_text

pytestmark = [needs("typescript"), pytest.mark.slow]


USE = """
import * as both from "./both_ways/index.js";
import * as bothClient from "./both_ways/client.js";
import * as broker from "./broker/index.js";
import * as brokerCodec from "./broker/codec.js";
import * as opcodes from "./opcodes/index.js";
import * as opcodesClient from "./opcodes/client.js";
import * as opcodesCodec from "./opcodes/codec.js";
import "./broker/client.js";

["REQ", "a"] satisfies opcodes.AnyCommand;
["REQ", "a", { limit: 1 }, {}] satisfies opcodes.Req;
// @ts-expect-error
["REQ"] satisfies opcodes.Req;
// @ts-expect-error
["REQ", "a", 5] satisfies opcodes.Req;
// @ts-expect-error
({ at: [1, null, 2] }) satisfies opcodes.EventsByType["hello"]["d"];
// @ts-expect-error
({ op: "hello", d: { at: [1, null] } }) satisfies opcodes.AnyEvent;
// @ts-expect-error
({ jsonrpc: "2.0", method: "ask", params: { text: "a" } }) satisfies both.AnyEvent;
// @ts-expect-error
({ jsonrpc: "2.0", id: 1, method: "note", params: { text: "a" } }) satisfies both.AnyCommand;

function fault(read: () => unknown): string | undefined {
  try {
    read();
  } catch (error) {
    return (error as Error).message;
  }
}

function connect() {
  const sent: unknown[] = [];
  const socket = Object.assign(new EventTarget(), {
    readyState: 1,
    send: (text: string) => void sent.push(JSON.parse(text)),
    close() {},
  });
  const say = (frame: unknown) =>
    socket.dispatchEvent(new MessageEvent("message", { data: JSON.stringify(frame) }));
  return { socket, sent, say };
}

async function underThePreset() {
  const { socket, sent, say } = connect();
  class Agreeing extends bothClient.Client {
    override onAsk() {
      return true;
    }
  }
  const client = new Agreeing(socket);
  const call = client.add({ terms: [1, 2] });
  await client.note({ text: "a" });
  // The server's ids are its own, so this request answers no call.
  say({ jsonrpc: "2.0", id: 1, method: "ask", params: { text: "Sure?" } });
  await new Promise((resolve) => setTimeout(resolve));
  say({ jsonrpc: "2.0", id: 1, result: 3 });
  return { sent, sum: (await call) satisfies number };
}

async function withOpcodes() {
  const { socket, sent, say } = connect();
  const client = new opcodesClient.Client(socket, { trace: "t" }, { onError() {} });
  const pinging = client.ping();
  say({ op: 1, n: 1, d: {} });
  const pinged = await pinging;
  await client.req(["REQ", "a", {}]);
  const calls = [client.get(), client.get(), client.get()];
  say({ op: 3, n: 2, d: { value: 7 } });
  say({ op: 3, n: 3, d: { why: "No." } });
  say({ op: 3, n: 4, d: { why: 5 } });
  const outcomes = await Promise.all(calls.map((call) => call.catch((error) => error.name)));
  return { sent: sent.slice(0, 3), pinged, outcomes };
}

const order = { id: "a" };
console.log(JSON.stringify({
  registries: {
    hello: opcodes.EVENTS.hello,
    placed: broker.EVENTS.placed,
    ask: both.EVENTS.ask,
    binary: opcodes.BINARY_MESSAGES,
    refusal: both.REPLIES.refusal,
    result: both.EVENT_REPLIES.result,
  },
  read: [
    brokerCodec.readEvent(order, { topic: "orders.eu.paid" }).type,
    brokerCodec.readEvent(order, { topic: "orders.eu.lost" }).type ?? null,
    opcodesCodec.readCommand({ op: 99, n: 1, d: {} }).type ?? null,
    brokerCodec.encode(order),
  ],
  faults: [
    fault(() => brokerCodec.decodeEvent(order)),
    fault(() => brokerCodec.decodeEvent(order, { topic: "lost", strict: true })),
    fault(() => opcodesCodec.decodeEvent({ op: 0, d: { at: [1] } })),
    fault(() => opcodesCodec.decodeEvent({ op: 0, d: { at: [1, null, 2] } })),
    fault(() => opcodesCodec.decodeEvent({ op: 0, d: { at: [1, 2] } })),
    fault(() => opcodesCodec.decodeEvent({ op: "hello", d: {} })),
    fault(() => opcodesCodec.decodeCommand(["REQ", "a", { x: 1 }])),
    fault(() => opcodesCodec.decodeCommand(["STOP"])),
  ],
  preset: await underThePreset(),
  opcodes: await withOpcodes(),
}));
"""


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("connections")
    for name, text in CONNECTIONS.items():
        write(load_text(text), folder / name)
    (folder / "use.ts").write_text(USE, encoding="utf-8")
    (folder / "package.json").write_text('{"type": "module"}', encoding="utf-8")
    (folder / "node_modules").symlink_to(MODULES)
    node(*TSC, "--exactOptionalPropertyTypes", "--verbatimModuleSyntax", "use.ts", cwd=folder)
    return json.loads(node("use.js", cwd=folder))


def test_the_registries_go_by_type_and_hold_tags_topics_and_codes(printed):
    registries = printed["registries"]
    assert registries["hello"] == {"ephemeral": False, "tag": 0}
    assert registries["placed"]["topics"] == ["orders.{region}.placed", "old.v1/{id}"]
    assert registries["ask"]["returns"] == "boolean"
    assert registries["ask"]["refusals"] == {"-1": "Declined."}
    assert registries["binary"] == {"command": {"type": "audio", "during": None}}
    assert registries["result"] == {"command": "result", "id": ["id"], "value": ["result"]}
    refusal = registries["refusal"]
    assert (refusal["malformed"], refusal["text"]) == (-32602, ["error", "message"])
    by_kind = {"json": -32700, "frame": -32600, "type": -32601, "payload": -32602}
    assert refusal["malformed_by_kind"] == by_kind
    assert -32603 in [each["code"] for each in refusal["always"]]


def test_a_topic_picks_the_message_and_a_fault_says_where(printed):
    assert printed["read"] == ["paid", None, None, '{"id":"a"}']
    assert printed["faults"] == [
        'fits both "placed" and "paid"; give its topic to say which it is',
        'unknown topic "lost"',
        "d.at[1]: is required",
        "d.at[2]: is one item too many",
        "d.at[1]: must be a string",
        "op: must be an integer",
        '[2].x: unknown key (read as "req", the nearest message)',
        '[1]: is required (read as "stop", the nearest message)',
    ]


def test_under_the_preset_the_client_asks_notifies_and_answers(printed):
    assert printed["preset"] == {
        "sent": [
            {"jsonrpc": "2.0", "method": "add", "id": 1, "params": {"terms": [1, 2]}},
            {"jsonrpc": "2.0", "method": "note", "params": {"text": "a"}},
            {"jsonrpc": "2.0", "id": 1, "result": True},
        ],
        "sum": 3,
    }


def test_the_client_sends_wire_tags_and_waits_only_for_results(printed):
    assert printed["opcodes"] == {
        "sent": [
            {"op": 1, "n": 1, "d": {}},
            ["REQ", "a", {}],
            {"op": 2, "trace": "t", "n": 2, "d": {}},
        ],
        "pinged": {},
        "outcomes": [7, "Refused", "WireError"],
    }
