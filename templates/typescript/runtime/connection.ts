/**
 * The part of a client or a server that is the same for every protocol.
 *
 * One listener reads every frame as it arrives. A frame goes to the call that it follows, or else
 * to its handler, or else to the queue of events. So replies never wait for a program to read.
 *
 * A `Call` is what this side began, and only `#finish` ends one. A `Job` is what the peer began,
 * and is in `#jobs` until its handler is done. `#regulate` alone stops and resumes reading.
 */

import { Answers, Job } from "./answers.js";
import type { CallOptions, End, Options, Reader, Signal, Socket, SocketLike, Transport, WaitOptions } from "./api.js";
import { BadFrame, Closed, EventsLost, HandlerFailed, Refused, Timeout, WireError } from "./errors.js";
import { IN_FRAME } from "./frames.js";
import { stringify } from "./json.js";
import type { Limits } from "./queue.js";
import { Queue } from "./queue.js";
import { checkHandlers, diagnose, followUpOf, frameOf, mayAsk, nthId, resultOf, valueAt } from "./role.js";
import type { Code, FollowUp, Handler, Method, Role, Values } from "./role.js";
import { adapt } from "./transports.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
declare function clearTimeout(timer: unknown): void;
declare const console: { warn(message: unknown): void };

const CONNECTING = 0;
// A timer set for longer fires at once.
const LONGEST_TIMER = 2 ** 31 - 1;
const IN_ORDER = Symbol("the key of replies that repeat no id");
const [REQUESTS, NOTIFICATIONS, CANCELS] = [Symbol(), Symbol(), Symbol()];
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

/** Jobs that start in order, with no more than `limit` running. */
interface Lane {
  queue: Queue<Job>;
  running: number;
  limit: number;
}

/** What all the connections on one transport share. */
interface Link {
  connections: Connection[];
  idsMade: number;
  idsInUse: Set<unknown>;
  paused: boolean;
}

const links = new WeakMap<Transport, Link>();

function positive(name: string, value: number): number {
  if (!(value > 0)) throw new RangeError(`${name} must be above 0, not ${value}`);
  return value;
}

const keyAt = (frame: unknown, path: FollowUp["id"]) => (path ? valueAt(frame, path) : IN_ORDER);
const isRequest = ({ result, item }: Method | Handler) => Boolean(result ?? item);
const ignore = () => {};

/** One side of a socket, shared by a client or server and all that `using` makes of it. */
export class Connection {
  /** Resolves once the connection has ended and its last notification is handled. */
  readonly #done: Promise<End>;
  readonly #socket: Socket;
  readonly #transport: Transport;
  readonly #link: Link;
  readonly #role: Role;
  /** The object whose methods are the handlers. */
  readonly #owner: any;
  readonly #answers: Answers;
  readonly #onError: (error: Error) => void;
  readonly #limits: Limits;
  /** For each type of message, the ways in which it can follow a call. */
  readonly #followUps = new Map<string | undefined, Set<FollowUp>>();
  readonly #cancels = new Set<string | undefined>();

  readonly #calls = new Set<Call>();
  /** By the id that answers will repeat, oldest first. */
  readonly #waiting = new Map<unknown, Call[]>();
  readonly #streams = new Set<Queue<unknown>>();
  readonly #signals = new Map<Signal, { calls: Set<Call>; abort(): void }>();
  readonly #jobs = new Set<Job>();
  readonly #lanes = new Map<unknown, Lane>();
  readonly #maxRequests: number;
  readonly #events: Queue<unknown>;
  #resultsDue = 0;
  #connecting: boolean;
  #iterated = false;
  #serving = false;
  #dropped = 0;
  #reported = 0;
  #closed: Closed | undefined;
  #settle = ignore;
  #resolveDone!: (end: End) => void;

  constructor(socket: Socket, role: Role, owner: object, base: object, envelope: Values, options: Options) {
    checkHandlers(role, owner, base);
    this.#limits = {
      count: positive("maxEvents", options.maxEvents ?? 10_000),
      size: positive("maxEventsSize", options.maxEventsSize ?? 2 ** 24),
    };
    this.#maxRequests = positive("maxRequests", options.maxRequests ?? 100);
    this.#events = new Queue(this.#limits);
    this.#role = role;
    this.#owner = owner;
    this.#onError = options.onError ?? ((e) => console.warn(e instanceof HandlerFailed ? e : e.message));
    this.#answers = new Answers(role, {
      owner,
      envelope,
      freeId: (method) => this.#freeId(method),
      send: (data) => this.#send(data),
      closed: () => this.#closed,
      onError: this.#onError,
    });
    this.#done = new Promise((resolve) => (this.#resolveDone = resolve));
    for (const method of role.methods.values()) {
      for (const part of ANSWERS.flatMap((name) => method[name] ?? [])) {
        this.#followUps.set(part.message, (this.#followUps.get(part.message) ?? new Set<FollowUp>()).add(part));
      }
    }
    for (const { cancel } of role.handlers.values()) if (cancel) this.#cancels.add(cancel.message);

    this.#socket = socket;
    this.#transport = adapt(socket);
    this.#link = links.get(this.#transport) ?? { connections: [], idsMade: 0, idsInUse: new Set(), paused: false };
    links.set(this.#transport, this.#link);
    this.#link.connections.push(this);
    this.#connecting = (socket as SocketLike).readyState === CONNECTING;
    if (this.#connecting) (socket as SocketLike).addEventListener("open", () => this.#flush());
    this.#transport.listen((data) => this.#receive(data), (end) => this.#end(end));
    this.#regulate();
    // A handler that is a field does not exist until the subclass's constructor has run.
    Promise.resolve().then(() => checkHandlers(role, owner, base)).catch((error) => {
      this.#onError(error);
      this.#end({ normal: false, reason: error.message, cause: error });
    });
  }

  async close(): Promise<void> {
    for (const call of this.#calls) {
      // The transport has it, and writes what it has before it closes.
      if (call.data === undefined && !isRequest(call.method)) this.#finish(call).resolve(call.id);
    }
    this.#end({ normal: true, reason: "" });
    await this.#transport.close();
  }

  /** A bad end is reported and not thrown, so that one peer cannot bring a process down. */
  async serve(): Promise<void> {
    this.#serving = true;
    this.#regulate();
    if (!(await this.#done).normal) this.#onError(this.#closed!);
    await this.close();
  }

  events<Event>(): Reader<Event> {
    this.#iterated = true;
    return { next: (options) => this.#next(this.#events, options) };
  }

  // ---- What this side begins ----

  call(type: string, data: unknown, envelope: Values, options: CallOptions): Promise<any> {
    return this.#begin(type, envelope, options, (id) => frameOf(this.#role, type, data, envelope, id));
  }

  #begin(type: string, envelope: Values, options: CallOptions, make: (id: unknown) => unknown) {
    return new Promise((resolve, reject) => {
      const { signal } = options;
      const timeout = positive("timeout", options.timeout ?? 30_000);
      if (signal?.aborted) throw signal.reason;
      if (this.#closed) throw this.#closed;
      const method = this.#role.methods.get(type);
      if (!method) throw new TypeError(`there is no message ${JSON.stringify(type)} to send`);
      const id = this.#freeId(method);
      const frame = make(id);
      if (method.binary && !(frame instanceof Uint8Array)) throw new TypeError(`${type} takes a Uint8Array`);
      const data = method.binary ? (frame as Uint8Array) : this.#role.encode(frame);
      const keys: unknown[] = [];
      for (const name of ANSWERS) {
        const key = method[name] && keyAt(frame, method[name].id && method[name].requestId);
        if (key !== undefined && !keys.includes(key)) keys.push(key);
      }
      if (method.item && keys.some((key) => this.#waiting.get(key)?.some((each) => each.items))) {
        throw new RangeError(`${type} has the id of a stream that is still open`);
      }

      const expire = () => {
        const what = call.data === undefined && isRequest(method) ? "got no reply" : "was not sent";
        this.#abandon(call, new Timeout(`${type} ${what} in ${timeout} ms`));
      };
      const timer = timeout > LONGEST_TIMER ? undefined : setTimeout(expire, timeout);
      const items = method.item && new Queue(this.#limits);
      const call: Call = { type, method, frame, envelope, id, data, keys, items, resolve, reject, timer, signal };
      // An earlier listener for "open" may call before ours has sent what was waiting.
      if (this.#connecting) this.#flush();
      this.#calls.add(call);
      if (id !== undefined) this.#link.idsInUse.add(id);
      for (const key of keys) this.#waiting.get(key)?.push(call) ?? this.#waiting.set(key, [call]);
      if (signal) this.#watch(signal).add(call);
      if (items) this.#streams.add(items);
      if (method.result) this.#resultsDue++;
      this.#regulate();
      if (!this.#connecting) this.#transmit(call);
    });
  }

  #freeId({ ids }: Method): Code | undefined {
    if (!ids) return undefined;
    for (let tries = 0; tries <= this.#link.idsInUse.size; tries++) {
      const id = nthId(ids, this.#link.idsMade++);
      if (!this.#link.idsInUse.has(id)) return id;
    }
    throw new RangeError("every id that this side can make is in use; wait for a reply");
  }

  /** Calls are held here until the socket opens, so that one that gave up is never sent. */
  #flush(): void {
    if ((this.#socket as SocketLike).readyState === CONNECTING) return;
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
    this.#send(data).then(method.result ? undefined : sent, (error) => this.#fail(call, error));
  }

  async #send(data: string | Uint8Array): Promise<void> {
    try {
      await this.#transport.send(data);
    } catch (error) {
      if (error instanceof TypeError) throw error;
      throw this.#closed ?? new Closed(undefined, (error as Error).message, error);
    }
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
    const iterator = { next: (options?: WaitOptions) => this.#next(items, options), return: leave };
    call.resolve({ result, close, [Symbol.asyncIterator]: () => iterator });
    call.reject = ignore;
  }

  /** Whether the call still lacks the result that it will get. */
  #isDue(call: Call): boolean {
    return call.method.result !== undefined && call.reject !== ignore;
  }

  #finish(call: Call, keepsPlace = false): Call {
    for (const key of call.keys) {
      if (keepsPlace && key === IN_ORDER) continue;
      const calls = this.#waiting.get(key) ?? [];
      if (calls.length === 1 && calls[0] === call) this.#waiting.delete(key);
      else if (calls.includes(call)) calls.splice(calls.indexOf(call), 1);
    }
    if (!this.#calls.delete(call)) return call;
    this.#link.idsInUse.delete(call.id);
    clearTimeout(call.timer);
    if (this.#isDue(call)) this.#resultsDue--;
    if (call.items) this.#streams.delete(call.items);
    if (call.signal) this.#unwatch(call.signal, call);
    this.#regulate();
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
    this.#fail(call, error, sent && !method.item);
    if (!sent || !cancel) return;
    const make = (id: unknown) => followUpOf(this.#role, cancel, frame, undefined, envelope, id);
    this.#begin(cancel.message, envelope, {}, make).catch((fault) => {
      if (fault instanceof WireError) this.#onError(fault);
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

  // ---- What arrives ----

  #receive(data: string | Uint8Array): void {
    if (this.#closed) return;
    let type = this.#role.binary;
    let frame: unknown = data;
    try {
      if (typeof data === "string" || type === undefined) ({ type, frame } = this.#role.read(data));
    } catch (error) {
      return this.#receiveBad(data, error as WireError);
    }
    if (!this.#answer(type, frame, data.length)) this.#dispatch(type, frame, data.length);
    this.#regulate();
  }

  /** The call that a frame follows, and as what. A call whose id came back changed fails here. */
  #callOf(type: string | undefined, frame: unknown): [Call, (typeof ANSWERS)[number]] | undefined {
    for (const part of this.#followUps.get(type) ?? []) {
      const id = keyAt(frame, part.id);
      const twin = typeof id === "number" ? `${id}` : typeof id === "string" && `${+id}` === id && +id;
      const exact = this.#waiting.get(id);
      for (const call of exact ?? this.#waiting.get(twin) ?? []) {
        const name = ANSWERS.find((each) => call.method[each] === part);
        if (!name || (name === "result" && !this.#isDue(call))) continue;
        const { refusal, result } = call.method;
        if (refusal && result?.message === refusal.message) {
          const marked = (valueAt(frame, refusal.code ?? refusal.text) ?? null) !== null;
          if (marked ? name === "result" : name === "refusal") continue;
        }
        if (exact) return [call, name];
        const reason = `the id ${stringify(twin)} came back as ${stringify(id)}; it must keep its type`;
        this.#failOnAnswer(call, new WireError(reason, part.id));
        return undefined;
      }
    }
    return undefined;
  }

  /** Returns whether a call took the frame. */
  #answer(type: string | undefined, frame: unknown, size: number): boolean {
    const found = this.#waiting.size ? this.#callOf(type, frame) : undefined;
    if (!found) return false;
    const [call, name] = found;
    const { method, items } = call;
    const part = method[name]!;
    if (!this.#calls.has(call)) return !this.#finish(call);
    if (name === "item") this.#countLost(items!.push(frame, size).length);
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
    this.#resultsDue--;
    this.#open(call, value);
  }

  #receiveBad(data: unknown, error: WireError): void {
    const { frame, kind, isUntaggedReply } = diagnose(this.#role, data, error);
    const types = isUntaggedReply ? [...this.#followUps.keys()] : [error.type];
    for (const part of types.flatMap((type) => [...(this.#followUps.get(type) ?? [])])) {
      if (isUntaggedReply && !part.id) continue;
      const follows = (call: Call) => ANSWERS.some((name) => call.method[name] === part);
      const call = this.#waiting.get(keyAt(frame, part.id))?.find(follows);
      if (!call) continue;
      this.#failOnAnswer(call, error);
      break;
    }
    if (kind) this.#refuseMalformed(frame, kind, error.message);
    this.#onError(new BadFrame(data, error));
  }

  #dispatch(type: string | undefined, frame: unknown, size: number): void {
    const handler = type === undefined ? undefined : this.#role.handlers.get(type);
    const isCancel = this.#cancels.has(type);
    const cancelled = isCancel && this.#cancelJobs(type, frame);
    if (handler) {
      // Of several clients on one socket, only one may answer.
      const rivals = isRequest(handler) || handler.refusal ? this.#link.connections : [this];
      const taker = rivals.find((each) => each.#owner[handler.name]);
      if (taker === this) this.#enqueue(new Job(type!, handler, frame), size);
      if (taker) return;
      if (isCancel && handler.result) {
        return void this.#answers.replyWithResult(new Job(type!, handler, frame), undefined).catch(ignore);
      }
    }
    if (cancelled) return;
    const asks = type === undefined ? mayAsk(this.#role, frame) : handler?.refusal;
    if (asks && this.#refuseMalformed(frame, "type", "There is no handler for this message.")) return;
    this.#countLost(this.#events.push(frame, size).length);
  }

  // ---- What the peer begins ----

  #cancelJobs(type: string | undefined, frame: unknown): boolean {
    const jobs = [...this.#jobs].filter(({ handler: { cancel }, frame: request }) => {
      return cancel && cancel.message === type && valueAt(frame, cancel.id) === valueAt(request, cancel.requestId);
    });
    for (const job of jobs) job.cancel();
    return jobs.length > 0;
  }

  #laneOf({ type, handler }: Job): Lane {
    const answer = handler.result ?? handler.item;
    let [key, limit]: [unknown, number] = [REQUESTS, this.#maxRequests];
    if (!answer) [key, limit] = [NOTIFICATIONS, 1];
    // The peer can match answers that have no id only by their order.
    else if (!answer.id) [key, limit] = [answer.message, 1];
    // The request that it withdraws may hold the last place.
    else if (this.#cancels.has(type)) key = CANCELS;
    if (!this.#lanes.has(key)) this.#lanes.set(key, { queue: new Queue(this.#limits), running: 0, limit });
    return this.#lanes.get(key)!;
  }

  #enqueue(job: Job, size: number): void {
    const lane = this.#laneOf(job);
    this.#jobs.add(job);
    if (lane.running < lane.limit) return void this.#work(lane, job);
    const dropped = lane.queue.push(job, size);
    for (const each of dropped) {
      this.#jobs.delete(each);
      if (each.handler.refusal && !each.cancelled) {
        void this.#answers.refuse(each.frame, this.#role.codes.failure, "Too many requests are waiting.");
      }
    }
    this.#countLost(dropped.length);
  }

  async #work(lane: Lane, first: Job): Promise<void> {
    lane.running++;
    for (let job: Job | undefined = first; job; job = lane.queue.shift()) {
      if (job !== first) this.#regulate();
      try {
        // A notification that arrived is handled even after a close.
        if (!job.cancelled || !isRequest(job.handler)) await this.#answers.run(job);
      } catch (error) {
        await this.#answers.handleFailure(job, error);
      }
      this.#jobs.delete(job);
    }
    lane.running--;
    this.#settle();
  }

  /** Returns whether the spec has a code for this kind of fault. */
  #refuseMalformed(frame: unknown, kind: keyof Role["codes"], text: string): boolean {
    const code = this.#role.codes[kind];
    if (code !== undefined && this.#link.connections[0] === this) void this.#answers.refuse(frame, code, text);
    return code !== undefined;
  }

  // ---- Keeping up, and ending ----

  #next(queue: Queue<unknown>, options: WaitOptions | undefined): Promise<any> {
    if (queue === this.#events) this.#reportDropped();
    const next = queue.next(options?.signal);
    this.#regulate();
    return next;
  }

  /** Whether more frames would be dropped, and nothing waits for one. */
  #isBehind(): boolean {
    if (this.#resultsDue || this.#closed) return false;
    let full = false;
    for (const lane of this.#lanes.values()) full ||= lane.queue.full;
    for (const items of this.#streams) {
      if (items.awaited) return false;
      full ||= items.full;
    }
    // A server, or a client that has handlers, may never iterate, and must not stall for it.
    const handles = () => [...this.#role.handlers.values()].some(({ name }) => this.#owner[name]);
    return full || (this.#events.full && (this.#iterated || !(this.#serving || handles())));
  }

  #regulate(): void {
    const behind = this.#link.connections.every((each) => each.#isBehind());
    if (behind === this.#link.paused) return;
    this.#link.paused = behind;
    if (behind) this.#transport.pause?.();
    else this.#transport.resume?.();
  }

  #countLost(count: number): void {
    this.#dropped += count;
    // Reported each time that the loss doubles, so a program that never reads is not flooded.
    if (count && this.#dropped >= 2 * this.#reported) this.#reportDropped();
  }

  #reportDropped(): void {
    const count = this.#dropped - this.#reported;
    this.#reported = this.#dropped;
    if (count) this.#onError(new EventsLost(count));
  }

  #end(end: End): void {
    if (this.#closed) return;
    const error = (this.#closed = new Closed(end.code, end.reason, end.cause));
    for (const call of this.#calls) this.#fail(call, error);
    for (const job of this.#jobs) job.cancel();
    this.#events.end(end.normal ? {} : { error });
    this.#reportDropped();
    this.#settle = () => void (this.#lanes.get(NOTIFICATIONS)?.running || this.#resolveDone(end));
    this.#settle();
  }
}
