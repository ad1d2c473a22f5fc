/**
 * The part of a client that is the same for every protocol.
 *
 * One listener reads every frame as it arrives. A reply whose id has a waiter settles that call,
 * and any other frame joins a bounded queue. So replies never wait for a program to read events.
 *
 * A call is in `#calls` from when it is made until its one outcome: sent (if no result is due),
 * answered, timed out, aborted or closed. `#finish` alone takes it out, with its timer.
 */

import { parse } from "./json.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
declare function clearTimeout(timer: unknown): void;
declare const console: { warn(message: string): void };

const CONNECTING = 0;
const OPEN = 1;
const CLOSED = 3;
// A timer set for longer fires at once.
const LONGEST_TIMER = 2 ** 31 - 1;

/** What the client uses of the standard `WebSocket`. */
export interface Socket {
  readonly readyState: number;
  binaryType?: string;
  send(text: string): void;
  close(): void;
  addEventListener(
    type: "open" | "message" | "error" | "close",
    listener: (event: any) => void,
  ): void;
}

/** What the client uses of the standard `AbortSignal`. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

export interface CallOptions {
  /** Milliseconds until a call fails with `Timeout`: 30,000 by default, `Infinity` for never. */
  timeout?: number | undefined;
  /** Aborting it fails the call with the signal's reason. */
  signal?: Signal | undefined;
}

export interface ClientOptions extends CallOptions {
  /** How many unread events are kept: 10,000 by default. Past it the oldest are dropped. */
  maxEvents?: number | undefined;
  /** How many characters of unread events are kept: 16 Mi by default. The newest always is. */
  maxEventsSize?: number | undefined;
  /** Takes the errors that belong to no call. By default they go to `console.warn`. */
  onError?: ((error: BadFrame | EventsLost) => void) | undefined;
}

/** The connection has ended. `code` and `reason` are those of its close frame, if one came. */
export class Closed extends Error {
  override readonly name = "Closed";
  readonly code: number | undefined;
  readonly reason: string;

  constructor(code?: number, reason = "") {
    const details = [code, reason].filter(Boolean).join(": ");
    super(`the connection is closed${details && ` (${details})`}`);
    this.code = code;
    this.reason = reason;
  }
}

/** A call ran out of time. If its command was sent, the peer may still act on it. */
export class Timeout extends Error {
  override readonly name = "Timeout";
}

/** A frame that could not be decoded. `cause` is the codec's error. */
export class BadFrame extends Error {
  override readonly name = "BadFrame";
  /** The message as it came. */
  readonly data: unknown;

  constructor(data: unknown, cause: unknown) {
    super(`skipped a bad frame: ${cause instanceof Error ? cause.message : cause}`, { cause });
    this.data = data;
  }
}

/** Events came faster than the program read them. */
export class EventsLost extends Error {
  override readonly name = "EventsLost";
  /** How many were lost since the last report. */
  readonly count: number;

  constructor(count: number) {
    super(`dropped unread events: ${count}; read them sooner, or raise maxEvents or maxEventsSize`);
    this.count = count;
  }
}

/** The ids that fit a field: a list, a range of integers, or a range written after a prefix. */
export type Ids =
  | { values: readonly (string | number)[] }
  | { first: number; count: number }
  | { prefix: string; digits: string; width: number; count: number };

/** How one command's frame is made and answered. */
export interface Command {
  /** Values that the spec fixes, such as the tag. */
  fixed?: object;
  /** The payload's key. Without one, the data is spread over the frame. */
  under?: string;
  /** The data is the whole frame. */
  bare?: boolean;
  /** Its frame has the envelope. */
  enveloped?: boolean;
  /** The envelope's fields that it lacks, since only requests have them. */
  omits?: string[];
  /** Its payload's key may be left out. */
  optional?: boolean;
  ids?: Ids;
  /** A call waits for its result. Otherwise it ends once it is sent. */
  waits?: boolean;
}

type Path = readonly string[];

/** All that a connection knows of its protocol. */
export interface Protocol<Event> {
  commands: { [type: string]: Command };
  /** The envelope's values that a program gives. A nullable one is null until it does. */
  envelope: { [name: string]: "required" | "nullable" | "optional" };
  /** The key of an event's tag. */
  tag: string;
  id?: string;
  result?: Reply & { value: Path };
  /** If it is the same event as the result, a frame is a refusal when it has its `mark`. */
  refusal?: Reply & { code: Path | null; mark: Path | null };
  read(data: unknown): { type: string | undefined; frame: unknown };
  /** Throws unless the frame is a valid command. */
  encode(frame: unknown): string;
  decodeResult(type: string, value: unknown): unknown;
  refused(type: string, code: unknown, frame: Event): Error;
}

interface Reply {
  event: string;
  /** Null if it repeats no id. */
  id: Path | null;
}

interface Call {
  type: string;
  id: string | number | undefined;
  /** The frame to send. Undefined once it is sent. */
  text: string | undefined;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  timer: unknown;
  signal: Signal | undefined;
}

function valueAt(value: unknown, path: Path): unknown {
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as { [key: string]: unknown })[key];
  }
  return value;
}

function nthId(ids: Ids, index: number): string | number {
  if ("values" in ids) return ids.values[index % ids.values.length]!;
  if ("first" in ids) return ids.first + (index % ids.count);
  let rest = (index + 1) % ids.count;
  let text = "";
  for (; rest > 0 || text.length < ids.width; rest = Math.floor(rest / ids.digits.length)) {
    text = ids.digits[rest % ids.digits.length] + text;
  }
  return ids.prefix + text;
}

function positive(name: string, value: number): number {
  if (!(value > 0)) throw new RangeError(`${name} must be above 0, not ${value}`);
  return value;
}

/** The unread events, oldest first. */
class EventQueue<Event> {
  // By position, since taking from the front of a long array costs time in its length.
  readonly #entries = new Map<number, [event: Event, size: number]>();
  readonly #maxEvents: number;
  readonly #maxEventsSize: number;
  #first = 0;
  #size = 0;

  constructor(maxEvents: number, maxEventsSize: number) {
    this.#maxEvents = positive("maxEvents", maxEvents);
    this.#maxEventsSize = positive("maxEventsSize", maxEventsSize);
  }

  get length(): number {
    return this.#entries.size;
  }

  /** Returns how many old events were dropped to make room. */
  push(event: Event, size: number): number {
    const first = this.#first;
    this.#entries.set(first + this.length, [event, size]);
    this.#size += size;
    while (this.length > 1 && (this.length > this.#maxEvents || this.#size > this.#maxEventsSize)) {
      this.shift();
    }
    return this.#first - first;
  }

  shift(): Event {
    const [event, size] = this.#entries.get(this.#first)!;
    this.#entries.delete(this.#first++);
    this.#size -= size;
    return event;
  }
}

/** One socket, shared by a client and all that `using` makes of it. */
export class Connection<Event> {
  readonly #socket: Socket;
  readonly #protocol: Protocol<Event>;
  readonly #onError: (error: BadFrame | EventsLost) => void;
  readonly #events: EventQueue<Event>;
  readonly #readers: ((next: IteratorResult<Event, undefined>) => void)[] = [];
  readonly #calls = new Set<Call>();
  readonly #callsById = new Map<unknown, Call>();
  readonly #signals = new Map<Signal, { calls: Set<Call>; abort(): void }>();
  #waitingToOpen = false;
  #idsMade = 0;
  #dropped = 0;
  #reported = 0;
  #closed: Closed | undefined;

  constructor(socket: Socket, protocol: Protocol<Event>, options: ClientOptions) {
    this.#socket = socket;
    this.#protocol = protocol;
    this.#onError = options.onError ?? ((error) => console.warn(error.message));
    this.#events = new EventQueue(options.maxEvents ?? 10_000, options.maxEventsSize ?? 2 ** 24);
    // A Blob could only be read later, and so out of order.
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.#flush());
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("error", ({ message }) => this.#end(new Closed(undefined, message)));
    socket.addEventListener("close", ({ code, reason }) => this.#end(new Closed(code, reason)));
    if (socket.readyState === CLOSED) this.#end(new Closed());
  }

  call(type: string, data: unknown, envelope: object, options: CallOptions): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const { signal } = options;
      const timeout = positive("timeout", options.timeout ?? 30_000);
      if (signal?.aborted) throw signal.reason;
      if (this.#closed || this.#socket.readyState > OPEN) throw this.#closed ?? new Closed();
      const command = valueAt(this.#protocol.commands, [type]) as Command | undefined;
      if (!command) throw new TypeError(`there is no command ${JSON.stringify(type)}`);
      const id = command.ids && this.#freeId(command.ids);
      const text = this.#protocol.encode(this.#frame(type, command, data, envelope, id));

      const expire = () => {
        const what = call.text === undefined ? "got no reply" : "was not sent";
        this.#finish(call).reject(new Timeout(`${type} ${what} in ${timeout} ms`));
      };
      const timer = timeout > LONGEST_TIMER ? undefined : setTimeout(expire, timeout);
      const call: Call = { type, id, text, resolve, reject, timer, signal };
      if (signal) this.#watch(signal).add(call);
      // An earlier listener for "open" may call before ours has sent what was waiting.
      if (this.#waitingToOpen) this.#flush();
      this.#calls.add(call);
      if (id !== undefined) this.#callsById.set(id, call);
      if (this.#socket.readyState === CONNECTING) this.#waitingToOpen = true;
      else this.#transmit(call);
    });
  }

  events(): AsyncIterator<Event, undefined> {
    return { next: () => this.#next() };
  }

  #next(): Promise<IteratorResult<Event, undefined>> {
    this.#reportDropped();
    if (this.#events.length) return Promise.resolve({ value: this.#events.shift() });
    if (this.#closed) return Promise.resolve({ done: true, value: undefined });
    return new Promise((resolve) => this.#readers.push(resolve));
  }

  close(): void {
    this.#socket.close();
    this.#end(new Closed());
  }

  #freeId(ids: Ids): string | number {
    for (let tries = 0; tries <= this.#callsById.size; tries++) {
      const id = nthId(ids, this.#idsMade++);
      if (!this.#callsById.has(id)) return id;
    }
    throw new RangeError("every id that the client can make is in use; wait for a reply");
  }

  #frame(type: string, command: Command, data: unknown, given: object, id: unknown): unknown {
    if (command.bare) return data;
    const head = Object.entries(command.fixed ?? {});
    for (const [name, need] of command.enveloped ? Object.entries(this.#protocol.envelope) : []) {
      if (command.omits?.includes(name)) continue;
      const value = valueAt(given, [name]);
      if (value !== undefined || need === "nullable") head.push([name, value ?? null]);
      else if (need === "required") {
        throw new TypeError(
          `${type} needs the envelope's "${name}"; give it to new Client() or using()`,
        );
      }
    }
    if (id !== undefined) head.push([this.#protocol.id!, id]);
    const frame = Object.fromEntries(head);
    // Spread twice: the tag comes first in the text, and the data cannot replace it.
    if (command.under === undefined) return { ...frame, ...(data as object), ...frame };
    if (data === undefined && command.optional) return frame;
    return { ...frame, [command.under]: data === undefined ? {} : data };
  }

  #flush(): void {
    if (this.#socket.readyState !== OPEN) return;
    this.#waitingToOpen = false;
    for (const call of this.#calls) this.#transmit(call);
  }

  #transmit(call: Call): void {
    const { text } = call;
    if (text === undefined) return;
    call.text = undefined;
    try {
      this.#socket.send(text);
    } catch (error) {
      return this.#finish(call).reject(error);
    }
    if (!this.#protocol.commands[call.type]?.waits) this.#finish(call).resolve(call.id);
  }

  #finish(call: Call): Call {
    this.#calls.delete(call);
    this.#callsById.delete(call.id);
    clearTimeout(call.timer);
    if (call.signal) this.#unwatch(call.signal, call);
    return call;
  }

  /** The calls that a signal aborts. They share a listener, since Node warns of more than ten. */
  #watch(signal: Signal): Set<Call> {
    const watched = this.#signals.get(signal);
    if (watched) return watched.calls;
    const calls = new Set<Call>();
    const abort = () => calls.forEach((call) => this.#finish(call).reject(signal.reason));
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

  #receive(data: string | ArrayBuffer): void {
    if (this.#closed) return;
    let type: string | undefined;
    let event: Event;
    try {
      const read = this.#protocol.read(data);
      type = read.type;
      event = read.frame as Event;
    } catch (error) {
      this.#waiterOfBadFrame(data, error)?.reject(error);
      return this.#onError(new BadFrame(data, error));
    }
    if (this.#answer(type, event)) return;
    const reader = this.#readers.shift();
    if (reader) return reader({ value: event });
    const size = typeof data === "string" ? data.length : data.byteLength;
    this.#dropped += this.#events.push(event, size);
    // Reported each time that the loss doubles, so a program that never reads is not flooded.
    if (this.#dropped >= 2 * this.#reported) this.#reportDropped();
  }

  /** Finishes the call whose id the frame has, if one is waiting. */
  #takeWaiter(frame: unknown, reply: Reply): Call | undefined {
    const call = reply.id && this.#callsById.get(valueAt(frame, reply.id));
    return call ? this.#finish(call) : undefined;
  }

  #answer(type: string | undefined, event: Event): boolean {
    const { result, refusal, refused, decodeResult } = this.#protocol;
    if (!result || !this.#callsById.size) return false;
    if (refusal && type === refusal.event) {
      const mark = refusal.mark && valueAt(event, refusal.mark);
      if (type !== result.event || (mark !== undefined && mark !== null)) {
        const code = refusal.code ? valueAt(event, refusal.code) : undefined;
        const call = this.#takeWaiter(event, refusal);
        call?.reject(refused(call.type, code, event));
        return call !== undefined;
      }
    }
    const call = type === result.event ? this.#takeWaiter(event, result) : undefined;
    try {
      call?.resolve(decodeResult(call.type, valueAt(event, result.value)));
    } catch (error) {
      call?.reject(error);
    }
    return call !== undefined;
  }

  #waiterOfBadFrame(data: unknown, error: unknown): Call | undefined {
    let frame: unknown;
    try {
      frame = parse(data);
    } catch {
      return undefined;
    }
    // The codec knows the type that a tag names, which may be other than the tag.
    const type = valueAt(error, ["type"]) ?? valueAt(frame, [this.#protocol.tag]);
    for (const reply of [this.#protocol.result, this.#protocol.refusal]) {
      // A frame with another tag is no reply, though it may have an id of the peer's own.
      if (!reply || (typeof type === "string" && type !== reply.event)) continue;
      const call = this.#takeWaiter(frame, reply);
      if (call) return call;
    }
    return undefined;
  }

  #reportDropped(): void {
    const count = this.#dropped - this.#reported;
    this.#reported = this.#dropped;
    if (count) this.#onError(new EventsLost(count));
  }

  #end(closed: Closed): void {
    this.#closed ??= closed;
    for (const call of this.#calls) this.#finish(call).reject(this.#closed);
    for (const reader of this.#readers.splice(0)) reader({ done: true, value: undefined });
    this.#reportDropped();
  }
}
