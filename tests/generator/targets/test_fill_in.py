"""Both languages, where the frames that a runtime builds have fields with no empty value."""

import asyncio
import itertools
import json
from importlib import import_module

import pytest

import pinecall_wire.server
from support.connections import Scripted, in_a_loop, settle
from support.node import needs, node, write
from support.specs import ROOT, import_package, load_text, pinecall_spec
from wiresmith.loader import load_spec
from wiresmith.targets.clients import plan_role

SPEC = """
protocol:
  name: desk
  version: "1"
  frames: {flat: true}
  envelopes:
    command: {id: integer}
    event: {day: {type: string, format: date}}
  replies:
    id: id
    result: {event: done, id: id, value: value}
    refusal: {event: refused, id: id, code: code, malformed: bad}
    cancel: {message: stop, id: target}
commands:
  ask: {fields: {n: integer}, returns: "integer[]", refusals: {busy: Too much to do.}}
  watch: {stream: {item: tick, end: over}}
  stop: {fields: {target: integer, why: Level}, returns: Stopped}
events:
  done: {fields: {id: integer, value: any}}
  refused: {fields: {id: integer, code: string, causes: {type: "Cause[]", min_items: 1}}}
  tick: {fields: {id: integer, level: Level}}
  over: {fields: {id: integer, level: Level}}
shapes:
  Level: {enum: [fatal, mild]}
  Cause: {fields: {file: string | null, level: Level}}
  Stopped: {fields: {notes: "string[]"}}
"""
DAY = "2020-02-02"
HEARD = [
    {"type": "ask", "id": 1, "n": 0},
    {"type": "ask", "id": 2, "n": 1},
    {"type": "ask", "id": 3, "n": "x"},
    {"type": "watch", "id": 4},
    {"type": "stop", "id": 5, "target": 99, "why": "mild"},
]

PLAYER = """
import { Client } from "./desk/client.js";
import { Refused, Server } from "./desk/server.js";

const [day, heard] = JSON.parse(process.argv[2]);
const kept = Object.freeze([7]);
const HOOKS = {
  none: undefined,
  idle() {},
  broken() { throw new RangeError("oops"); },
  whole(type, frame) {
    if (type === "refused") frame.causes[0].level ??= frame.code === "busy" ? "mild" : "fatal";
    if (type === "done" && frame.id === 1) frame.value.push(8);
    if (type === "over") frame.level = "mild";
    if (type === "stop") frame.why = "mild";
  },
};
class Desk extends Server {
  onAsk({ n }) {
    if (n) throw new Refused("busy");
    return kept;
  }
  async *onWatch() { yield { level: "fatal" }; }
}
const settle = () => new Promise(setImmediate);
async function play(Side, envelope, fillIn, act) {
  const [sent, errors] = [[], []];
  let say;
  const send = (text) => sent.push(JSON.parse(text));
  const socket = { listen: (take) => (say = take), send, close() {} };
  const onError = (error) => errors.push(error.message);
  try {
    const side = new Side(socket, envelope, { fillIn, onError });
    await act(side, (frame) => say(JSON.stringify(frame)));
    await side.close();
  } catch (error) {
    errors.push(String(error));
  }
  return { sent, log: errors.join("\\n") };
}
async function serve(_, say) {
  for (const frame of heard) await settle(say(frame));
}
async function cancel(client) {
  const abort = new AbortController();
  client.ask({ n: 0 }, { signal: abort.signal }).catch(() => {});
  await settle(abort.abort());
}
const outcomes = { "server, no envelope": await play(Desk, {}, undefined, serve) };
for (const [name, hook] of Object.entries(HOOKS)) {
  outcomes[`server, ${name}`] = await play(Desk, { day }, hook, serve);
  outcomes[`client, ${name}`] = await play(Client, {}, hook, cancel);
}
console.log(JSON.stringify(outcomes).replaceAll("fillIn", "fill_in"));
"""


def whole(type_, frame):
    if type_ == "refused" and not frame["causes"][0]["level"]:
        frame["causes"][0]["level"] = "mild" if frame["code"] == "busy" else "fatal"
    if type_ == "done" and frame["id"] == 1:
        frame["value"].append(8)
    if type_ in ("over", "stop"):
        frame["level" if type_ == "over" else "why"] = "mild"


def broken(*_):
    raise ValueError("oops")


HOOKS = {"none": None, "idle": lambda *_: None, "broken": broken, "whole": whole}


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    package = import_package(load_text(SPEC), tmp_path_factory.mktemp("python"))
    for side in ("client", "server"):
        import_module(f"{package.__name__}.{side}")
    return package


@pytest.fixture(scope="module")
def played_by_node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    write(load_text(SPEC), folder / "desk")
    (folder / "play.mjs").write_text(PLAYER, encoding="utf-8")
    return json.loads(node("play.mjs", json.dumps([DAY, HEARD]), cwd=folder))


@in_a_loop
async def play_in_python(wire, role, hook, sent):
    class Socket(Scripted):
        async def send(self, text):
            sent.append(json.loads(text))

    class Desk(wire.server.Server):
        async def on_ask(self, frame):
            if frame.n:
                raise wire.server.Refused("busy")
            return [7]

        async def on_watch(self, frame):
            yield wire.Tick(id=0, level="fatal")

    if role == "client":
        async with wire.client.Client(Socket(), fill_in=HOOKS[hook]) as client:
            call = asyncio.create_task(client.ask(n=0))
            await settle()
            call.cancel()
            await settle()
        return
    options = {"day": DAY, "fill_in": HOOKS[hook]} if hook in HOOKS else {}
    async with Desk(socket := Socket(), **options):
        for frame in HEARD:
            socket.say(frame)
            await settle()


@pytest.fixture(params=["python", pytest.param("typescript", marks=needs("ws"))])
def play(request, caplog):
    """Gives the frames that a side sent, and all that it logged or raised."""

    def run(role, hook):
        if request.param == "typescript":
            return request.getfixturevalue("played_by_node")[f"{role}, {hook}"].values()
        sent = []
        try:
            play_in_python(request.getfixturevalue("wire"), role, hook, sent)
        except TypeError as error:
            return sent, f"TypeError: {error}"
        return sent, caplog.text

    return run


def event(type_, id_, **fields):
    return {"type": type_, "day": DAY, "id": id_, **fields}


def test_the_hook_completes_each_kind_of_answer(play):
    sent, _ = play("server", "whole")
    assert sent == [
        event("done", 1, value=[7, 8]),
        event("refused", 2, code="busy", causes=[{"file": None, "level": "mild"}]),
        event("refused", 3, code="bad", causes=[{"file": None, "level": "fatal"}]),
        event("tick", 4, level="fatal"),
        event("over", 4, level="mild"),
        event("done", 5, value={"notes": []}),
    ]


def test_the_hook_completes_a_cancel(play):
    sent, log = play("client", "whole")
    assert (sent[1:], log) == ([{"type": "stop", "id": 2, "target": 1, "why": "mild"}], "")


@pytest.mark.parametrize(
    ("hook", "lacks"), [("none", 'causes.0.level in "refused"'), ("no envelope", 'day in "done"')]
)
def test_a_server_that_could_never_answer_or_refuse_does_not_start(play, hook, lacks):
    sent, log = play("server", hook)
    assert not sent
    assert log == f'TypeError: cannot answer "ask": nothing gives {lacks}; use the option fill_in'


def test_a_client_with_no_hook_starts_and_says_why_it_cannot_cancel(play):
    sent, log = play("client", "none")
    assert [frame["type"] for frame in sent] == ["ask"]
    assert 'why: is required in "stop"; set it with the option fill_in' in log


def test_a_field_that_the_hook_misses_is_named(play):
    sent, log = play("server", "idle")
    assert [frame["type"] for frame in sent] == ["done", "tick"]
    for message in ("refused", "over"):
        assert f'level: is required in "{message}"; set it with the option fill_in' in log


@pytest.mark.parametrize(("role", "types"), [("server", []), ("client", ["ask"])])
def test_a_hook_that_fails_is_reported_and_only_a_stream_ends_the_connection(play, role, types):
    sent, log = play(role, "broken")
    assert [frame["type"] for frame in sent] == types
    assert "oops" in log
    # The stream comes after the other refusals that failed.
    assert ("watch could be neither answered nor refused" in log) == (role == "server")


@pytest.mark.parametrize("sends", ["command", "event"])
def test_neither_the_examples_nor_pinecall_need_the_hook(sends):
    for spec in (pinecall_spec(), *map(load_spec, ROOT.glob("examples/*/spec"))):
        role = plan_role(spec, sends)
        frames = [role.refusal, *(method.cancel for method in role.methods.values())]
        frames += [each for h in role.handlers.values() for each in (h.result, h.item, h.end)]
        assert [(each.follow_up, each.gaps) for each in frames if each and each.gaps] == []


PING = {"type": "ping", "agent": "a", "call": None, "id": "1", "data": {}}
NUMBERED = [PING, PING | {"agent": 3}, PING | {"id": 4}, PING]
COUNTER = """
import { Server } from "./wire/server.js";

let [seq, say] = [0];
class Gateway extends Server {
  onPing() { return { ts: 1 }; }
}
const socket = { listen: (take) => (say = take), send: console.log, close() {} };
new Gateway(socket, {}, { fillIn: (_, frame) => (frame.seq = ++seq), onError() {} });
for (const frame of JSON.parse(process.argv[2])) {
  say(JSON.stringify(frame));
  await new Promise(setImmediate);
}
"""


@pytest.mark.parametrize("language", ["python", pytest.param("typescript", marks=needs("ws"))])
def test_the_hook_numbers_frames_with_no_holes(language, tmp_path):
    class Gateway(pinecall_wire.server.Server):
        async def on_ping(self, frame):
            return pinecall_wire.Pong(ts=1)

    async def serve():
        seq, socket = itertools.count(1), Scripted()
        async with Gateway(socket, fill_in=lambda _, frame: frame.update(seq=next(seq))):
            for frame in NUMBERED:
                socket.say(frame)
                await settle()
        return socket.sent

    if language == "python":
        sent = asyncio.run(serve())
    else:
        (tmp_path / "wire").symlink_to(ROOT / "generated" / "typescript")
        (tmp_path / "count.mjs").write_text(COUNTER, encoding="utf-8")
        sent = map(json.loads, node("count.mjs", json.dumps(NUMBERED), cwd=tmp_path).splitlines())
    numbered = [(frame["seq"], frame["type"]) for frame in sent]
    assert numbered == [(1, "pong"), (2, "error"), (3, "error"), (4, "pong")]
