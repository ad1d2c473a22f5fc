// Plays scenes against the compiled packages in the working folder, and prints what each step led
// to. tests/support/scenes.py does the same for Python. Neither knows what should happen.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const clock = { now: 0, timers: new Set() };
performance.now = Date.now = () => clock.now;
globalThis.clearTimeout = (timer) => clock.timers.delete(timer);
globalThis.setTimeout = (run, delay) => {
  const timer = { run, due: clock.now + delay };
  clock.timers.add(timer);
  return timer;
};

let left = [];
process.on("unhandledRejection", (error) => left.push(String(error?.stack)));

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const plain = (value) => (value instanceof Uint8Array ? hex(value) : (value ?? null));
const DETAILS = { Refused: ["code", "message"], Closed: ["code", "reason"], EventsLost: ["count"] };

/** The transport, whose other end is the scene. */
function peerFor(see, browser) {
  const listeners = new Set();
  const peer = { unread: [], paused: false, flowing: undefined };
  const deliver = () => {
    while (!peer.paused && peer.unread.length) {
      const data = peer.unread.shift();
      for (const [onMessage, onClose] of [...listeners]) ("normal" in Object(data) ? onClose : onMessage)(data);
    }
  };
  peer.say = (data) => {
    peer.unread.push(data);
    queueMicrotask(deliver);
  };
  peer.transport = {
    listen(...pair) {
      listeners.add(pair);
      return () => listeners.delete(pair);
    },
    send(data) {
      if (peer.broken) throw new Error("broken pipe");
      see("sends", typeof data === "string" ? JSON.parse(data) : hex(data));
      return peer.flowing;
    },
    close: () => peer.say({ normal: true, code: 1000, reason: "" }),
  };
  if (browser) return peer;
  peer.transport.pause = () => (peer.paused = true);
  peer.transport.resume = () => {
    peer.paused = false;
    queueMicrotask(deliver);
  };
  return peer;
}

async function play({ spec, role, options, steps }) {
  const module = await import(pathToFileURL(`${spec}/${role}.js`));
  const Base = module.Client ?? module.Server;
  const [seen, aborts, streams, orders] = [[], {}, {}, {}];
  const see = (...what) => seen.push(what);
  const peer = peerFor(see, options.browser);
  const ordersFor = (name) => (orders[name] ??= { queue: [], wake() {} });

  async function outcome(name, verb, begin) {
    try {
      const value = await begin();
      if (verb !== "gives") see(verb, name, plain(value));
      else if (value.done) see("ends", name);
      else see(verb, name, plain(value.value));
    } catch (error) {
      if (error === "abandoned") return;
      if (error === "cancelled") return see("fails", name, error);
      see("fails", name, error.name, ...(DETAILS[error.name] ?? []).map((key) => error[key]));
    }
  }

  /** Does as the scene says. It yields and returns what the handler should. */
  async function* obey(frame, { signal }) {
    const name = frame instanceof Uint8Array ? hex(frame) : (frame.params ?? frame).n;
    const mine = ordersFor(name);
    see("runs", name);
    signal.addEventListener("abort", () => mine.wake());
    let stopped = true;
    try {
      while (!signal.aborted) {
        if (!mine.queue.length) {
          await new Promise((wake) => (mine.wake = wake));
          continue;
        }
        const [order, ...given] = mine.queue.shift();
        stopped = order === "yield" || order === "ask";
        if (order === "return") return given[0];
        if (order === "raise") throw new RangeError("secret");
        if (order === "refuse") throw new module.Refused(...given);
        if (order === "yield") yield given[0];
        else await outcome(given[1].n, "returns", () => side[given[0]](given[1], { signal }));
      }
      throw signal.reason;
    } finally {
      if (stopped) see("stops", name);
    }
  }

  class Program extends Base {}
  const handle = async (...given) => (await obey(...given).next()).value;
  for (const name of ["Add", "Note", "Find", "Look", "Ping", "Watch", "Follow", "Tail", "Scan"].concat(options.on_audio ? "Audio" : [])) {
    const handler = ["Watch", "Follow", "Tail", "Scan"].includes(name) ? obey : handle;
    if (name.toLowerCase() in Base.prototype) Program.prototype[`on${name}`] = handler;
  }
  const onError = (error) => see("reports", `${error} ${error.cause}`);
  const limits = { maxEvents: options.max_events, maxRequests: options.max_requests };
  let side = new Program(peer.transport, {}, { onError, ...JSON.parse(JSON.stringify(limits)) });
  const signalFor = (name) => ({ signal: (aborts[name] = new AbortController()).signal });
  let flow, abandon;

  const actions = {
    hear: (frame) => peer.say(JSON.stringify(frame)),
    text: peer.say,
    bytes: (digits) => peer.say(Uint8Array.from(Buffer.from(digits, "hex"))),
    close: (code, reason = "") => peer.say({ normal: code === 1000, code, reason }),
    stall: () => (peer.flowing = new Promise((resolve) => (flow = resolve))),
    flow: () => flow(),
    sever: () => (peer.broken = true),
    wait(seconds) {
      clock.now += seconds * 1000;
      for (const timer of clock.timers) if (timer.due <= clock.now && clock.timers.delete(timer)) timer.run();
    },
    check: () => peer.unread.length && see("paused"),
    call: (type, data) => outcome(data.n, "returns", () => side[type](data, signalFor(data.n))),
    audio: (digits) => side.audio(Uint8Array.from(Buffer.from(digits, "hex"))),
    open: (type, data) =>
      outcome(data.n, "opens", async () => {
        const stream = await side[type](data, signalFor(data.n));
        streams[data.n] = stream[Symbol.asyncIterator]();
        return stream.result;
      }),
    cancel: (name) => aborts[name].abort("cancelled"),
    next: (name) => outcome(name, "gives", () => streams[name].next()),
    leave: (name) => streams[name].return(),
    read() {
      const impatience = new Promise((_, reject) => (abandon = reject));
      outcome("read", "gives", () => Promise.race([side[Symbol.asyncIterator]().next(), impatience]));
    },
    abandon: () => abandon("abandoned"),
    another: () => (side = new Base(peer.transport, {}, { onError })),
    quit: () => side.close(),
  };

  async function take(step) {
    for (const [verb, ...given] of step) {
      if (verb in actions) actions[verb](...given);
      else {
        ordersFor(given[0]).queue.push([verb, ...given.slice(1)]);
        ordersFor(given[0]).wake();
      }
    }
    await new Promise(setImmediate);
    return seen.splice(0);
  }

  left = [];
  clock.timers.clear();
  const outcomes = [];
  for (const step of steps) outcomes.push(await take(step));
  await take([["close", 1000], ["quit"]]);
  return [...outcomes, [...left, ...Array.from(clock.timers, () => "a timer")]];
}

const outcomes = [];
for (const scene of JSON.parse(readFileSync(0, "utf-8"))) {
  outcomes.push(await play(scene).catch((error) => [[[error.stack]]]));
}
console.log(JSON.stringify(outcomes));
