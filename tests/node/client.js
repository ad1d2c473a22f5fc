// Scenes for generated clients on a scripted socket. Run in the folder that holds the compiled
// packages; prints the outcome of each scene by name.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const load = (name) => import(pathToFileURL(`${name}/client.js`));

class Socket extends EventTarget {
  readyState = 1;
  sent = [];
  send(text) {
    assert.equal(this.readyState, 1);
    this.sent.push(JSON.parse(text));
  }
  close() {
    this.readyState = 2;
  }
  emit(type, details = {}) {
    this.readyState = { open: 1, close: 3 }[type] ?? this.readyState;
    this.dispatchEvent(Object.assign(new Event(type), details));
  }
  say(frame) {
    this.emit("message", { data: JSON.stringify(frame) });
  }
}

async function connect(name, envelope, options) {
  const module = await load(name);
  const socket = new Socket();
  const errors = [];
  const onError = (error) => errors.push(error);
  const client = new module.Client(socket, envelope, { onError, ...options });
  const rest = async () => {
    socket.emit("close", { code: 1000 });
    const events = [];
    for await (const event of client) events.push(event);
    return events;
  };
  return { ...module, socket, errors, client, rest };
}

const result = (id, value) => ({ jsonrpc: "2.0", id, result: value });
const failure = (id, code) => ({ jsonrpc: "2.0", id, error: { code, message: "No." } });
const turn = () => new Promise((resolve) => setImmediate(resolve));
const timers = () => process.getActiveResourcesInfo().filter((each) => each === "Timeout").length;

const scenes = {
  async "a refusal has its code and frame"() {
    const { client, socket, Refused, rest } = await connect("rpc");
    const call = client.toolsCall({ name: "a" });
    socket.say(failure(null, -32700));
    socket.say(failure(1, -32001));
    await assert.rejects(call, Refused);
    await assert.rejects(call, { code: -32001, message: /No\./, frame: failure(1, -32001) });
    assert.deepEqual(await rest(), [failure(null, -32700)]);
  },
  async "one event may be both result and refusal"() {
    const { client, socket } = await connect("narrow", { key: "k" });
    const calls = [client.get({}), client.get({})];
    socket.say({ type: "reply", to: socket.sent[0].ref, ok: 5 });
    socket.say({ type: "reply", to: socket.sent[1].ref, code: "busy" });
    assert.equal(await calls[0], 5);
    await assert.rejects(calls[1], { code: "busy" });
  },
  async "a wrong result fails its call alone"() {
    const { client, socket, errors } = await connect("rpc");
    const [wrong, unchecked] = [client.toolsList(), client.send("$/pick", { level: 5 })];
    socket.say(result(1, [5]));
    socket.say(result(2, { any: [5] }));
    await assert.rejects(wrong, { name: "WireError" });
    assert.deepEqual([await unchecked, errors], [{ any: [5] }, []]);
  },
  async "a wrong command is not sent"() {
    const { client, socket } = await connect("rpc");
    await assert.rejects(client.toolsCall({ name: 5 }), { name: "WireError" });
    await assert.rejects(client.toolsCall({ name: "a", nmae: "a" }), { name: "WireError" });
    await assert.rejects(client.send("toString", {}), /no message "toString"/);
    await assert.rejects(client.toolsList({}, { timeout: NaN }), RangeError);
    assert.deepEqual(socket.sent, []);
  },
  async "a signal cancels, and keeps no listener"() {
    const { client, socket, rest } = await connect("rpc");
    const controller = new AbortController();
    const bound = client.using({}, { signal: controller.signal });
    const [answered, call] = [bound.toolsList(), bound.toolsList()];
    assert.equal(getEventListeners(controller.signal, "abort").length, 1);
    socket.say(result(1, []));
    controller.abort(new Error("enough"));
    assert.equal(getEventListeners(controller.signal, "abort").length, 0);
    await assert.rejects(call, /enough/);
    await assert.rejects(bound.toolsList(), /enough/);
    socket.say(result(2, []));
    assert.deepEqual([await answered, socket.sent.length, await rest()], [[], 2, [result(2, [])]]);
  },
  async "closing fails calls and ends iteration"() {
    for (const [end, fault] of [
      [({ socket }) => socket.emit("close", { code: 4401, reason: "key" }), { code: 4401, reason: "key" }],
      [({ socket }) => socket.emit("error"), { code: undefined }],
      [({ socket }) => socket.emit("close", { code: 1000 })],
      [({ client }) => client.close()],
    ]) {
      const link = await connect("rpc");
      const call = link.client.toolsList();
      const reading = link.client[Symbol.asyncIterator]().next();
      end(link);
      await assert.rejects(call, link.Closed);
      await assert.rejects(link.client.toolsList(), link.Closed);
      if (fault) await assert.rejects(reading, { name: "Closed", ...fault });
      else assert.equal((await reading).done, true);
    }
  },
  async "a connecting socket sends in order once open"() {
    const { Client } = await load("flat");
    const socket = Object.assign(new Socket(), { readyState: 0 });
    socket.addEventListener("open", () => client.ack(3));
    const client = new Client(socket);
    const calls = [client.ack(1), client.ack(2)];
    await assert.rejects(client.ack(9, { timeout: 1 }), /was not sent/);
    socket.emit("open");
    assert.deepEqual([await Promise.all(calls), socket.sent], [[undefined, undefined], [1, 2, 3]]);
  },
  async "a bad frame is reported and fails its waiter"() {
    const { client, socket, errors, rest } = await connect("rpc");
    const [hit, spared] = [client.toolsList(), client.toolsList()];
    socket.emit("message", { data: "{" });
    socket.emit("message", { data: Uint8Array.of(0xff).buffer });
    socket.say({ id: 1, error: 5 });
    socket.say({ id: 2, method: "progress" });
    await assert.rejects(hit, { name: "WireError" });
    socket.emit("message", { data: new TextEncoder().encode(JSON.stringify(result(2, []))).buffer });
    socket.say([1]);
    assert.deepEqual([await spared, await rest()], [[], [[1]]]);
    assert.deepEqual(errors.map((error) => error.name), Array(4).fill("BadFrame"));
  },
  async "unread events are bounded, and their loss is counted"() {
    for (const [options, kept] of [[{}, 10_000], [{ maxEvents: 3 }, 3], [{ maxEventsSize: 14 }, 2]]) {
      const { client, socket, errors, rest } = await connect("rpc", {}, options);
      const call = client.toolsList();
      for (let number = 1; number <= 10_100; number++) socket.say([number]);
      socket.say(result(1, []));
      await call;
      assert.ok(errors.length > 0 && errors.length < 20);
      const gap = client[Symbol.asyncIterator]().next();
      await assert.rejects(gap, { name: "EventsLost", count: 10_100 - kept });
      const events = await rest();
      assert.deepEqual([events.length, events[0], events.at(-1)], [kept, [10_101 - kept], [10_100]]);
      assert.equal(errors.reduce((sum, error) => sum + error.count, 0), 10_100 - kept);
    }
  },
  async "without results a call gives its id, and a refusal is an event"() {
    const { client, socket, rest } = await connect("pinecall", { agent: "clinic" });
    const id = await client.using({ call: "c" }).callClaim({ code: "4821" });
    const pinged = client.ping();
    assert.deepEqual(socket.sent, [
      { type: "call.claim", agent: "clinic", call: "c", id, data: { code: "4821" } },
      { type: "ping", agent: "clinic", call: null, id: "2", data: {} },
    ]);
    const head = { seq: 0, ts: 1, call: null, agent: "clinic", ephemeral: true };
    socket.say({ type: "error", ...head, data: { id, code: "x", message: "", recoverable: true } });
    socket.say({ type: "pong", ...head, data: { ts: 1 } });
    assert.deepEqual(await pinged, { ts: 1 });
    assert.deepEqual((await rest()).map((event) => event.data.id ?? event.type), [id, "pong"]);
  },
  async "a missing or unknown envelope value is named"() {
    const { client, socket } = await connect("pinecall");
    await assert.rejects(client.ping(), /ping needs the envelope's "agent"/);
    assert.throws(() => client.using({ agnet: "a" }), /"agnet" .* \(agent, call\)/);
    assert.deepEqual(socket.sent, []);
  },
  async "ids stay within their limits, and skip those in use"() {
    const { client, socket } = await connect("narrow", { key: "k" });
    const calls = [client.get(), client.get(), client.get()];
    assert.deepEqual(socket.sent.map(({ ref }) => ref).sort(), [5, 6, 7]);
    await assert.rejects(client.get(), /every id/);
    socket.say({ type: "reply", to: 5, ok: 1 });
    calls.push(client.then_());
    assert.deepEqual(socket.sent[3], { type: "then", key: "k", ref: 5 });
    client.close();
    await Promise.allSettled(calls);
  },
  async "ids fit a pattern or format"() {
    const { client, socket } = await connect("narrow");
    const calls = ["byUuid", "byPrefix", "byLetters"].flatMap((method) =>
      Array.from({ length: 200 }, () => client[method]()),
    );
    assert.equal(new Set(socket.sent.map(({ ref }) => ref)).size, 600);
    client.close();
    await Promise.allSettled(calls);
  },
  async "a notification returns once sent"() {
    const { client, socket } = await connect("mcp");
    assert.equal(await client.notificationsInitialized(), undefined);
    assert.deepEqual(socket.sent, [{ jsonrpc: "2.0", method: "notifications/initialized" }]);
  },
  async "a wait that loses a race loses no event"() {
    const { client, socket } = await connect("rpc");
    const events = client[Symbol.asyncIterator]();
    const raced = () => Promise.race([events.next(), turn()]);
    assert.deepEqual([await raced(), await raced()], [undefined, undefined]);
    socket.say([1]);
    socket.say([2]);
    assert.deepEqual([(await raced()).value, (await raced()).value], [[1], [2]]);
    // An event that is awaited is taken, even if nobody looks at it.
    setImmediate(() => [[3], [4]].forEach((frame) => socket.say(frame)));
    await events.next();
    assert.deepEqual((await events.next()).value, [4]);
  },
  async "waits at the same time each get their own event"() {
    const ways = {
      then: (events) => events.next().then((next) => next),
      finally: (events) => events.next().finally(() => finals++),
      race: (events) => Promise.race([events.next(), new Promise(() => {})]),
      wrapper: async (events) => events.next(),
    };
    let finals = 0;
    for (const [name, wait] of Object.entries(ways)) {
      const { client, socket } = await connect("rpc");
      const events = client[Symbol.asyncIterator]();
      const waits = [wait(events), wait(events)];
      await turn();
      waits.push(wait(events));
      [[1], [2], [3]].forEach((frame) => socket.say(frame));
      assert.deepEqual((await Promise.all(waits)).map(({ value }) => value), [[1], [2], [3]], name);
    }
    assert.equal(finals, 3);
  },
  async "Promise.all takes an event for each wait"() {
    const { client, socket } = await connect("rpc");
    const events = client[Symbol.asyncIterator]();
    const both = Promise.all([events.next(), events.next()]);
    socket.say([1]);
    assert.equal(await Promise.race([both, turn()]), undefined);
    [[2], [3]].forEach((frame) => socket.say(frame));
    assert.deepEqual((await both).map(({ value }) => value), [[1], [2]]);
    assert.deepEqual((await events.next()).value, [3]);
  },
  async "a wait that wins a race takes its event, even if nobody looks at it"() {
    const { client, socket } = await connect("rpc");
    const events = client[Symbol.asyncIterator]();
    const won = Promise.race([events.next(), turn()]);
    [[1], [2]].forEach((frame) => socket.say(frame));
    await won;
    assert.deepEqual((await events.next()).value, [2]);
  },
  async "a wait inside a promise that timed out loses no event"() {
    const { client, socket, rest } = await connect("rpc");
    const events = client[Symbol.asyncIterator]();
    const impatient = () =>
      new Promise((resolve, reject) => {
        events.next().then(resolve, reject);
        setImmediate(reject, new Error("too late"));
      });
    await assert.rejects(impatient(), /too late/);
    await assert.rejects(impatient(), /too late/);
    [[1], [2]].forEach((frame) => socket.say(frame));
    assert.deepEqual(await rest(), [[1], [2]]);
  },
  async "a wait that lost a race may be awaited later, and never repeats an event"() {
    const { client, socket } = await connect("rpc");
    const events = client[Symbol.asyncIterator]();
    const lose = async (wait) => (await Promise.race([wait, turn()]), { wait });
    const [kept, dropped] = [await lose(events.next()), await lose(events.next())];
    [[1], [2]].forEach((frame) => socket.say(frame));
    const next = await kept.wait;
    assert.deepEqual([next.value, next.value, (await events.next()).value], [[1], [1], [2]]);
    await assert.rejects(async () => (await dropped.wait).value, /went to a later one/);
  },
  async "a signal abandons a wait, however it is wrapped"() {
    const { client, socket, rest } = await connect("rpc");
    const events = client[Symbol.asyncIterator]();
    const read = async (signal) => (await events.next({ signal })).value;
    const controller = new AbortController();
    const { signal } = controller;
    const [served, abandoned] = [read(signal), read(signal)];
    socket.say([1]);
    assert.deepEqual(await served, [1]);
    controller.abort(new Error("enough"));
    [[2], [3]].forEach((frame) => socket.say(frame));
    await assert.rejects(abandoned, /enough/);
    await assert.rejects(read(signal), /enough/);
    assert.deepEqual(await rest(), [[2], [3]]);
    assert.deepEqual(getEventListeners(signal, "abort"), []);
  },
  async "two clients on one socket get their own results"() {
    const { Client, client, socket } = await connect("rpc");
    const calls = [client.toolsList(), new Client(socket).toolsList()];
    for (const { id } of socket.sent.toReversed()) socket.say(result(id, [`${id}`]));
    assert.deepEqual(await Promise.all(calls), [["1"], ["2"]]);
  },
  async "an id that changed its type is named, and a refusal has the peer's words"() {
    const { client, socket } = await connect("mcp");
    const [changed, refused] = [client.toolsList(), client.toolsList()];
    socket.say(result("1", { tools: [] }));
    socket.say(failure(2, 77));
    await assert.rejects(changed, /the id 1 came back as "1"/);
    await assert.rejects(refused, { name: "Refused", code: 77, message: "No." });
  },
  async "a misspelt handler is an error, and its socket is closed"() {
    const { Server } = await import(pathToFileURL("mcp/server.js"));
    class AsMethod extends Server {
      onToolCall() {}
    }
    class AsField extends Server {
      on_tools_call = () => {};
    }
    assert.throws(() => new AsMethod(new Socket()), /onToolCall handles no message.*onToolsCall/);
    for (const Misspelt of [AsMethod, AsField]) {
      const socket = new Socket();
      await assert.rejects(Misspelt.serve(socket, { onError() {} }), /handles no message/);
      assert.equal(socket.readyState, 2);
    }
  },
  async "a server answers until its socket ends, and reports a bad end"() {
    const { Server } = await import(pathToFileURL("mcp/server.js"));
    class Tools extends Server {
      onToolsList = () => ({ tools: [], nextCursor: undefined });
    }
    const [socket, errors] = [new Socket(), []];
    const serving = Tools.serve(socket, { onError: (error) => errors.push(error.code) });
    socket.say({ jsonrpc: "2.0", id: "a", method: "tools/list" });
    await turn();
    socket.emit("close", { code: 1006 });
    await serving;
    assert.deepEqual([socket.sent, errors], [[result("a", { tools: [] })], [1006]]);
  },
  async "every example command is sent as the spec writes it"() {
    for (const { name, type, envelope, data, frame, id } of JSON.parse(readFileSync("examples.json"))) {
      const { client, socket } = await connect(name, envelope);
      const call = client.send(type, data);
      client.close();
      await call.catch((error) => assert.equal(error.name, "Closed", `${name}: ${error}`));
      for (const each of [frame, ...socket.sent]) if (id !== null) delete each?.[id];
      assert.deepEqual(socket.sent, [frame]);
    }
  },
};

const outcomes = {};
for (const [name, scene] of Object.entries(scenes)) {
  try {
    await scene();
    assert.equal(timers(), 0, "a timer was left running");
    outcomes[name] = "passed";
  } catch (error) {
    outcomes[name] = error.stack;
  }
}
console.log(JSON.stringify(outcomes));
