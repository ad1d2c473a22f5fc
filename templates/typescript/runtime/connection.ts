/**
 * The part of a client or a server that is the same for every protocol.
 *
 * One listener reads every frame as it arrives. A frame goes to the call that it follows, or else
 * to its handler, or else to the queue of events. So replies never wait for a program to read.
 *
 * `Calls` holds what this side began. A `Job` is what the peer began, and is in `#jobs` until its
 * handler is done. `#regulate` alone stops and resumes reading.
 */

import { Answers, Job } from "./answers.js";
import type { CallOptions, End, Options, Reader, Socket, SocketLike, Transport, WaitOptions } from "./api.js";
import type { IdPool } from "./calls.js";
import { Calls, positive } from "./calls.js";
import type { WireError } from "./errors.js";
import { BadFrame, Closed, EventsLost, HandlerFailed } from "./errors.js";
import type { Limits } from "./queue.js";
import { Queue } from "./queue.js";
import { checkGaps, checkHandlers, diagnose, isRequest, mayAsk, valueAt } from "./role.js";
import type { Role, Values } from "./role.js";
import { adapt, CONNECTING } from "./transports.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare const console: { warn(message: unknown): void };

const [REQUESTS, NOTIFICATIONS, CANCELS] = [Symbol(), Symbol(), Symbol()];

/** Jobs that start in order, with no more than `limit` running. */
interface Lane {
  queue: Queue<Job>;
  running: number;
  limit: number;
}

/** What all the connections on one transport share. */
interface Link {
  connections: Connection[];
  ids: IdPool;
  paused: boolean;
}

const links = new WeakMap<Transport, Link>();

const ignore = () => {};

/** One side of a socket, shared by a client or server and all that `using` makes of it. */
export class Connection {
  /** Resolves once the connection has ended and its last notification is handled. */
  readonly #done: Promise<End>;
  readonly #transport: Transport;
  readonly #link: Link;
  readonly #role: Role;
  /** The object whose methods are the handlers. */
  readonly #owner: any;
  readonly #calls: Calls;
  readonly #answers: Answers;
  readonly #onError: (error: Error) => void;
  readonly #limits: Limits;
  readonly #cancels = new Set<string | undefined>();
  readonly #jobs = new Set<Job>();
  readonly #lanes = new Map<unknown, Lane>();
  readonly #maxRequests: number;
  readonly #events: Queue<unknown>;
  #iterated = false;
  #serving = false;
  #dropped = 0;
  #reported = 0;
  #closed: Closed | undefined;
  /** A send may fail before the end has been read. */
  #sendFault: Closed | undefined;
  #settle = ignore;
  #resolveDone!: (end: End) => void;

  constructor(socket: Socket, role: Role, owner: object, base: object, envelope: Values, options: Options) {
    const check = () => {
      checkHandlers(role, owner, base);
      if (!options.fillIn) checkGaps(role, owner, envelope);
    };
    check();
    this.#limits = {
      count: positive("maxEvents", options.maxEvents ?? 10_000),
      size: positive("maxEventsSize", options.maxEventsSize ?? 2 ** 24),
    };
    this.#maxRequests = positive("maxRequests", options.maxRequests ?? 100);
    this.#events = new Queue(this.#limits);
    this.#role = role;
    this.#owner = owner;
    this.#onError = options.onError ?? ((e) => console.warn(e instanceof HandlerFailed ? e : e.message));
    this.#done = new Promise((resolve) => (this.#resolveDone = resolve));
    for (const { cancel } of role.handlers.values()) if (cancel) this.#cancels.add(cancel.message);

    this.#transport = adapt(socket);
    this.#link = links.get(this.#transport) ?? { connections: [], ids: { made: 0, inUse: new Set() }, paused: false };
    links.set(this.#transport, this.#link);
    this.#link.connections.push(this);
    const side = {
      owner,
      envelope,
      fillIn: options.fillIn,
      send: this.#send.bind(this),
      isConnecting: () => (socket as SocketLike).readyState === CONNECTING,
      closed: () => this.#closed,
      sendFault: () => this.#sendFault,
      hangUp: this.#hangUp.bind(this),
      onError: this.#onError,
      next: this.#next.bind(this),
      countLost: this.#countLost.bind(this),
      regulate: this.#regulate.bind(this),
    };
    this.#calls = new Calls(role, side, this.#link.ids, this.#limits);
    this.#answers = new Answers(role, { ...side, freeId: (method) => this.#calls.freeId(method) });
    if (side.isConnecting()) (socket as SocketLike).addEventListener("open", () => this.#calls.flush());
    this.#transport.listen((data) => this.#receive(data), (end) => this.#end(end));
    this.#regulate();
    // A handler that is a field does not exist until the subclass's constructor has run.
    Promise.resolve().then(check).catch((error) => {
      this.#onError(error);
      this.#end({ normal: false, reason: error.message, cause: error });
    });
  }

  async close(): Promise<void> {
    this.#calls.resolveSent();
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

  call(type: string, data: unknown, envelope: Values, options: CallOptions): Promise<any> {
    return this.#calls.begin(type, data, envelope, options);
  }

  async #send(data: string | Uint8Array): Promise<void> {
    try {
      await this.#transport.send(data);
    } catch (error) {
      if (error instanceof TypeError) throw error;
      throw this.#closed ?? (this.#sendFault ??= new Closed(undefined, (error as Error).message, error));
    }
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
    if (!this.#calls.take(type, frame, data.length)) this.#dispatch(type, frame, data.length);
    this.#regulate();
  }

  #receiveBad(data: unknown, error: WireError): void {
    const { frame, kind, isUntaggedReply } = diagnose(this.#role, data, error);
    this.#calls.takeBad(frame, error, isUntaggedReply);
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
      if (isCancel && handler.result) return void this.#answers.answerCancel(new Job(type!, handler, frame));
    }
    if (cancelled) return;
    const asks = type === undefined ? mayAsk(this.#role, frame) : handler?.refusal;
    const job = handler && new Job(type!, handler, frame);
    if (asks && this.#refuseMalformed(frame, "type", "There is no handler for this message.", job)) return;
    this.#countLost(this.#events.push(frame, size).length);
  }

  // ---- What the peer begins ----

  #cancelJobs(type: string | undefined, frame: unknown): boolean {
    let found = false;
    for (const job of this.#jobs) {
      const { cancel, item, result } = job.handler;
      // A result with no id is owed in its turn, or the peer would take the next one for it.
      if (!cancel || cancel.message !== type || !(item || result?.id)) continue;
      if (valueAt(frame, cancel.id) !== valueAt(job.frame, cancel.requestId)) continue;
      found = true;
      if (job.cancelled) continue;
      job.cancel();
      // With no id, it withdraws only the oldest.
      if (!cancel.id) break;
    }
    return found;
  }

  #laneOf({ type, handler }: Job): Lane {
    const answer = handler.result?.id ? (handler.item ?? handler.result) : (handler.result ?? handler.item);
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
      void this.#answers.decline(each, this.#role.codes.failure, "Too many requests are waiting.");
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
  #refuseMalformed(frame: unknown, kind: keyof Role["codes"], text: string, job?: Job): boolean {
    const code = this.#role.codes[kind];
    if (code !== undefined && this.#link.connections[0] === this) {
      void (job ? this.#answers.decline(job, code, text) : this.#answers.refuse(frame, code, text));
    }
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
    if (this.#calls.resultsDue || this.#closed) return false;
    let full = false;
    for (const lane of this.#lanes.values()) full ||= lane.queue.full;
    for (const items of this.#calls.streams) {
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

  #hangUp(reason: string): void {
    if (this.#closed) return;
    this.#end({ normal: false, reason });
    // `serve` reports every bad end itself.
    if (!this.#serving) this.#onError(this.#closed!);
    this.close().catch(this.#onError);
  }

  #end(end: End): void {
    if (this.#closed) return;
    const error = (this.#closed = new Closed(end.code, end.reason, end.cause));
    this.#calls.failAll(error);
    for (const job of this.#jobs) job.cancel();
    this.#events.end(end.normal ? {} : { error });
    this.#reportDropped();
    this.#settle = () => void (this.#lanes.get(NOTIFICATIONS)?.running || this.#resolveDone(end));
    this.#settle();
  }
}
