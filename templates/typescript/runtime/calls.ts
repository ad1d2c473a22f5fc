// What this side began, from the frame that it sends to the last answer. Only `#finish` ends a call.

import type { CallOptions, Options, Signal, WaitOptions } from "./api.js";
import { Closed, Refused, Timeout, WireError } from "./errors.js";
import { IN_FRAME } from "./frames.js";
import { stringify } from "./json.js";
import type { Limits } from "./queue.js";
import { Queue } from "./queue.js";
import { completed, followUpOf, frameOf, isRequest, nthId, resultOf, valueAt } from "./role.js";
import type { Code, FollowUp, Method, Role, Values } from "./role.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
declare function clearTimeout(timer: unknown): void;

// A timer set for longer fires at once.
const LONGEST_TIMER = 2 ** 31 - 1;
const IN_ORDER = Symbol("the key of replies that repeat no id");
// A refusal comes first, since it may be the same message as the result.
const ANSWERS = ["refusal", "result", "item", "end"] as const;

interface Call {
  type: string;
  method: Method;
  frame: unknown;
  envelope: Values;
  id: Code | undefined;
  /** What to send. Undefined once the transport has it. */
  data: string | Uint8Array | undefined;
  /** Its places in `#waiting`. */
  keys: unknown[];
  items: Queue<unknown> | undefined;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  timer: unknown;
  signal: Signal | undefined;
}

/** Shared by all the connections on one transport. */
export interface IdPool {
  made: number;
  inUse: Set<unknown>;
}

/** What calls need of a connection. */
interface Side {
  fillIn: Options["fillIn"];
  send(data: string | Uint8Array): Promise<void>;
  isConnecting(): boolean;
  closed(): Closed | undefined;
  onError(error: Error): void;
  next(queue: Queue<unknown>, options: WaitOptions | undefined): Promise<unknown>;
  countLost(count: number): void;
  regulate(): void;
}

export function positive(name: string, value: number): number {
  if (!(value > 0)) throw new RangeError(`${name} must be above 0, not ${value}`);
  return value;
}

const keyAt = (frame: unknown, path: FollowUp["id"]) => (path ? valueAt(frame, path) : IN_ORDER);
/** The same id, as text if it is a number, and the other way round. */
const twinOf = (id: unknown) => (typeof id === "number" ? `${id}` : typeof id === "string" && `${+id}` === id && +id);
const ignore = () => {};

export class Calls {
  /** The items of each stream that is open. */
  readonly streams = new Set<Queue<unknown>>();
  resultsDue = 0;

  readonly #role: Role;
  readonly #side: Side;
  readonly #ids: IdPool;
  readonly #limits: Limits;
  /** For each type of message, the ways in which it can follow a call. */
  readonly #followUps = new Map<string | undefined, Set<FollowUp>>();
  readonly #calls = new Set<Call>();
  /** By the id that answers will repeat, oldest first. */
  readonly #waiting = new Map<unknown, Call[]>();
  readonly #signals = new Map<Signal, { calls: Set<Call>; abort(): void }>();
  #connecting: boolean;

  constructor(role: Role, side: Side, ids: IdPool, limits: Limits) {
    this.#role = role;
    this.#side = side;
    this.#ids = ids;
    this.#limits = limits;
    this.#connecting = side.isConnecting();
    for (const method of role.methods.values()) {
      for (const part of ANSWERS.flatMap((name) => method[name] ?? [])) {
        this.#followUps.set(part.message, (this.#followUps.get(part.message) ?? new Set<FollowUp>()).add(part));
      }
    }
  }

  begin(type: string, data: unknown, envelope: Values, options: CallOptions): Promise<any> {
    return this.#start(type, envelope, options, (id) => frameOf(this.#role, type, data, envelope, id));
  }

  #start(type: string, envelope: Values, options: CallOptions, make: (id: unknown) => unknown) {
    return new Promise((resolve, reject) => {
      const { signal } = options;
      const timeout = positive("timeout", options.timeout ?? 30_000);
      if (signal?.aborted) throw signal.reason;
      if (this.#side.closed()) throw this.#side.closed();
      const method = this.#role.methods.get(type);
      if (!method) throw new TypeError(`there is no message ${JSON.stringify(type)} to send`);
      const id = this.freeId(method);
      const frame = make(id);
      if (method.binary && !(frame instanceof Uint8Array)) throw new TypeError(`${type} takes a Uint8Array`);
      const data = method.binary ? (frame as Uint8Array) : this.#role.encode(frame);
      const keys: unknown[] = [];
      for (const name of ANSWERS) {
        const key = method[name] && keyAt(frame, method[name].id && method[name].requestId);
        if (key !== undefined && !keys.includes(key)) keys.push(key);
      }
      if (method.item && keys.some((key) => this.#waiting.get(key)?.some((each) => this.streams.has(each.items!)))) {
        throw new RangeError(`${type} must wait: its items would look like those of an open stream`);
      }
      const { cancel } = method;
      const sharesCancel = (each: Call) => each.items && each.method.cancel?.message === cancel?.message;
      if (method.item && cancel && !cancel.id && [...this.#calls].some(sharesCancel)) {
        throw new RangeError(`${type} must wait: its cancel would stop an open stream`);
      }

      const expire = () => {
        const what = call.data === undefined && isRequest(method) ? "got no reply" : "was not sent";
        this.#abandon(call, new Timeout(`${type} ${what} in ${timeout} ms`));
      };
      const timer = timeout > LONGEST_TIMER ? undefined : setTimeout(expire, timeout);
      const items = method.item && new Queue(this.#limits);
      const call: Call = { type, method, frame, envelope, id, data, keys, items, resolve, reject, timer, signal };
      // An earlier listener for "open" may call before ours has sent what was waiting.
      if (this.#connecting) this.flush();
      this.#calls.add(call);
      if (id !== undefined) this.#ids.inUse.add(id);
      for (const key of keys) this.#waiting.get(key)?.push(call) ?? this.#waiting.set(key, [call]);
      if (signal) this.#watch(signal).add(call);
      if (items) this.streams.add(items);
      if (method.result) this.resultsDue++;
      this.#side.regulate();
      if (!this.#connecting) this.#transmit(call);
    });
  }

  freeId({ ids }: Method): Code | undefined {
    if (!ids) return undefined;
    for (let tries = 0; tries <= this.#ids.inUse.size; tries++) {
      const id = nthId(ids, this.#ids.made++);
      if (!this.#ids.inUse.has(id)) return id;
    }
    throw new RangeError("every id that this side can make is in use; wait for a reply");
  }

  /** Calls are held here until the socket opens, so that one that gave up is never sent. */
  flush(): void {
    if (this.#side.isConnecting()) return;
    this.#connecting = false;
    for (const call of this.#calls) this.#transmit(call);
  }

  #transmit(call: Call): void {
    const { data, method } = call;
    if (data === undefined) return;
    call.data = undefined;
    const sent = () => {
      if (!method.item) this.#finish(call).resolve(call.id);
      else this.#open(call, undefined);
    };
    this.#side.send(data).then(method.result ? undefined : sent, (error) => this.#fail(call, error));
  }

  /** Gives the program its stream, which has no time limit from here on. */
  #open(call: Call, result: unknown): void {
    const items = call.items!;
    clearTimeout(call.timer);
    const close = () => {
      items.end();
      while (items.length) items.shift();
      this.#abandon(call, undefined);
    };
    const leave = async () => (close(), { done: true, value: undefined });
    const iterator = { next: (options?: WaitOptions) => this.#side.next(items, options), return: leave };
    call.resolve({ result, close, [Symbol.asyncIterator]: () => iterator });
    call.reject = ignore;
  }

  /** Whether the call still lacks the result that it will get. */
  #isDue(call: Call): boolean {
    return call.method.result !== undefined && call.reject !== ignore;
  }

  #finish(call: Call, keepsPlace = false): Call {
    for (const key of call.keys) {
      if (keepsPlace && (key === IN_ORDER || call.items)) continue;
      const calls = this.#waiting.get(key) ?? [];
      if (calls.length === 1 && calls[0] === call) this.#waiting.delete(key);
      else if (calls.includes(call)) calls.splice(calls.indexOf(call), 1);
    }
    if (!this.#calls.delete(call)) return call;
    this.#ids.inUse.delete(call.id);
    clearTimeout(call.timer);
    if (this.#isDue(call)) this.resultsDue--;
    if (call.items) this.streams.delete(call.items);
    if (call.signal) this.#unwatch(call.signal, call);
    this.#side.regulate();
    return call;
  }

  #fail(call: Call, error: unknown, keepsPlace = false): void {
    this.#finish(call, keepsPlace).reject(error);
    call.items?.end({ error });
  }

  /** The peer is done with a call that it answered badly, but a stream would go on. */
  #failOnAnswer(call: Call, error: unknown): void {
    if (call.items) this.#abandon(call, error);
    else this.#fail(call, error);
  }

  /** Gives up a call that the peer may still be working on. */
  #abandon(call: Call, error: unknown): void {
    if (!this.#calls.has(call)) return;
    const { method, frame, envelope } = call;
    const { cancel } = method;
    const sent = call.data === undefined;
    // Where replies go in order, the late one must not be taken for the next call's.
    // But nothing marks where a stream stops once it is cancelled.
    const runsToItsEnd = method.end && !method.end.id && !cancel;
    this.#fail(call, error, sent && (!method.item || runsToItsEnd));
    if (!sent || !cancel) return;
    const make = (id: unknown) =>
      completed(this.#role, cancel, followUpOf(this.#role, cancel, frame, undefined, envelope, id), this.#side.fillIn);
    this.#start(cancel.message, envelope, {}, make).catch((fault) => {
      if (![Closed, Refused, Timeout].some((kind) => fault instanceof kind)) this.#side.onError(fault);
    });
  }

  /** The calls that a signal aborts. They share a listener, since Node warns of more than ten. */
  #watch(signal: Signal): Set<Call> {
    const watched = this.#signals.get(signal);
    if (watched) return watched.calls;
    const calls = new Set<Call>();
    const abort = () => calls.forEach((call) => this.#abandon(call, signal.reason));
    signal.addEventListener("abort", abort);
    this.#signals.set(signal, { calls, abort });
    return calls;
  }

  #unwatch(signal: Signal, call: Call): void {
    const watched = this.#signals.get(signal);
    if (!watched?.calls.delete(call) || watched.calls.size) return;
    signal.removeEventListener("abort", watched.abort);
    this.#signals.delete(signal);
  }

  /** The call that a frame follows, and as what. A call whose id came back changed fails here. */
  #callOf(type: string | undefined, frame: unknown): [Call, (typeof ANSWERS)[number]] | undefined {
    for (const part of this.#followUps.get(type) ?? []) {
      const id = keyAt(frame, part.id);
      const exact = this.#waiting.get(id);
      for (const call of exact ?? this.#waiting.get(twinOf(id)) ?? []) {
        const name = ANSWERS.find((each) => call.method[each] === part);
        if (!name || (name === "result" && !this.#isDue(call))) continue;
        const { refusal, result } = call.method;
        if (refusal && result?.message === refusal.message) {
          const marked = (valueAt(frame, refusal.code ?? refusal.text) ?? null) !== null;
          if (marked ? name === "result" : name === "refusal") continue;
        }
        if (exact) return [call, name];
        const reason = `the id ${stringify(twinOf(id))} came back as ${stringify(id)}; it must keep its type`;
        this.#failOnAnswer(call, new WireError(reason, part.id));
        return undefined;
      }
    }
    return undefined;
  }

  /** Returns whether a call took the frame. */
  take(type: string | undefined, frame: unknown, size: number): boolean {
    const found = this.#waiting.size ? this.#callOf(type, frame) : undefined;
    if (!found) return false;
    const [call, name] = found;
    const { method, items } = call;
    const part = method[name]!;
    if (!this.#calls.has(call)) {
      // It gave up, and only kept its place in the order.
      if (!items || name === "end" || name === "refusal") this.#finish(call);
      return false;
    }
    if (name === "item") this.#side.countLost(items!.push(frame, size).length);
    else if (name === "refusal") {
      const text = valueAt(frame, part.text) ?? `${call.type} was refused: ${stringify(frame).slice(0, 300)}`;
      // With no result to wait for, the refusal is the stream's even if it outran our own send.
      if (!method.result) this.#open(call, undefined);
      this.#fail(call, new Refused(valueAt(frame, part.code), String(text), frame));
    } else if (name === "end" && this.#isDue(call)) {
      this.#fail(call, new WireError("the stream ended before its result"));
    } else if (name === "end") {
      this.#open(this.#finish(call), undefined);
      items!.end();
    } else this.#takeResult(call, resultOf(part, frame));
    return !(name === "result" && method.lands);
  }

  #takeResult(call: Call, value: unknown): void {
    try {
      // A result that leaves its value out reads as null, as in Python.
      if (call.method.returns) value = this.#role.readResult(call.type, value ?? null, { [IN_FRAME]: true });
    } catch (error) {
      return this.#failOnAnswer(call, error);
    }
    if (!call.items) return this.#finish(call).resolve(value);
    this.resultsDue--;
    this.#open(call, value);
  }

  /** Fails the call that a bad frame seems to answer. */
  takeBad(frame: unknown, error: WireError, isUntaggedReply: boolean): void {
    const types = isUntaggedReply ? [...this.#followUps.keys()] : [error.type];
    for (const part of types.flatMap((type) => [...(this.#followUps.get(type) ?? [])])) {
      if (isUntaggedReply && !part.id) continue;
      const follows = (call: Call) => ANSWERS.some((name) => call.method[name] === part);
      const call = this.#waiting.get(keyAt(frame, part.id))?.find(follows);
      if (call) return this.#failOnAnswer(call, error);
    }
  }

  /** Before a close: the transport writes what it has, so a call that awaits no answer is done. */
  resolveSent(): void {
    for (const call of this.#calls) {
      if (call.data === undefined && !isRequest(call.method)) this.#finish(call).resolve(call.id);
    }
  }

  failAll(error: Closed): void {
    for (const call of this.#calls) this.#fail(call, error);
  }
}
