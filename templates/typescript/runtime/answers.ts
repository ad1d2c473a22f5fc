// Runs one handler, and sends what it gives, or a refusal. The connection decides when.

import type { Context, Options } from "./api.js";
import { Closed, HandlerFailed, Refused, WireError } from "./errors.js";
import { IN_FRAME, PLAIN_PART } from "./frames.js";
import { isPlain, parse, stringify } from "./json.js";
import { completed, followUpOf, valueAt, withValue } from "./role.js";
import type { Code, FollowUp, Handler, Method, Role, Values } from "./role.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
declare const AbortController: new () => { signal: any; abort(reason?: unknown): void };

// A stream that never waits would keep its own cancel from being read.
const ITEMS_PER_TURN = 1024;

export class Job implements Context {
  readonly type: string;
  readonly handler: Handler;
  readonly frame: unknown;
  cancelled = false;
  // Made on demand, since one costs as much as a small request does.
  #controller: InstanceType<typeof AbortController> | undefined;

  constructor(type: string, handler: Handler, frame: unknown) {
    this.type = type;
    this.handler = handler;
    this.frame = frame;
  }

  get signal() {
    this.#controller ??= new AbortController();
    if (this.cancelled) this.#controller.abort();
    return this.#controller.signal;
  }

  cancel(): void {
    this.cancelled = true;
    this.#controller?.abort();
  }
}

/** What answering needs of a connection. */
interface Side {
  owner: any;
  envelope: Values;
  fillIn: Options["fillIn"];
  freeId(method: Method): Code | undefined;
  send(data: string): Promise<void>;
  closed(): Closed | undefined;
  sendFault(): Closed | undefined;
  hangUp(reason: string): void;
  onError(error: Error): void;
}

export class Answers {
  readonly #role: Role;
  readonly #side: Side;

  constructor(role: Role, side: Side) {
    this.#role = role;
    this.#side = side;
  }

  async run(job: Job): Promise<void> {
    const { name, result, item, end } = job.handler;
    const answer = await this.#side.owner[name](job.frame, job);
    if (job.cancelled) return;
    if (!item) return result && this.#replyWithResult(job, answer);
    let count = 0;
    for await (const value of answer) {
      if (job.cancelled) return;
      if (count++ === 0 && result) await this.#replyWithResult(job, value);
      else await this.#reply(item, job.frame, value);
      if (count % ITEMS_PER_TURN === 0) await new Promise<void>((resolve) => setTimeout(resolve, 0));
      if (job.cancelled) return;
    }
    if (job.cancelled) return;
    if (result && !count) throw new TypeError("it must yield the result first");
    if (end) await this.#reply(end, job.frame, undefined);
  }

  /** For a cancel that is a request, and has no handler. */
  async answerCancel(job: Job): Promise<void> {
    try {
      await this.#replyWithResult(job, job.handler.unhandled);
    } catch (error) {
      if (!(error instanceof Closed)) await this.handleFailure(job, error);
    }
  }

  #replyWithResult({ type, handler, frame }: Job, value: unknown): Promise<void> {
    const part = handler.result!;
    const plainPart = isPlain(value, part.value?.length) ? value : undefined;
    if (handler.returns) {
      // An instance of a class may have fields that its JSON lacks.
      if (plainPart === undefined) value = parse(stringify(value ?? null)).value;
      this.#role.checkResult(type, value, { strict: true, [IN_FRAME]: true });
    }
    if (value !== undefined) return this.#reply(part, frame, value, plainPart);
    // The spec has its own form for "nothing".
    const id = this.#newId(part);
    const forms = [undefined, null, {}].map((each) => this.#followUp(part, frame, each, id));
    return this.#side.send(this.#firstThatFits(part, forms));
  }

  #newId(part: FollowUp): Code | undefined {
    return this.#side.freeId(this.#role.methods.get(part.message)!);
  }

  #followUp(part: FollowUp, request: unknown, value: unknown, id = this.#newId(part)): unknown {
    return followUpOf(this.#role, part, request, value, this.#side.envelope, id);
  }

  async #reply(part: FollowUp, request: unknown, value: unknown, plainPart?: unknown): Promise<void> {
    const frame = completed(this.#role, part, this.#followUp(part, request, value), this.#side.fillIn);
    await this.#side.send(this.#role.encode(frame, { [PLAIN_PART]: plainPart }));
  }

  async handleFailure(job: Job, error: unknown): Promise<void> {
    const { name, refusal } = job.handler;
    if (error instanceof Closed && error === this.#side.sendFault()) return;
    const gaveUp = error === this.#side.closed() || (error as Error | undefined)?.name === "AbortError";
    if (job.cancelled && (gaveUp || error instanceof Refused)) return;
    // One that has a frame is the peer's answer to a call of the handler's, and is not ours to send.
    if (refusal && error instanceof Refused && error.frame === undefined) {
      if (await this.refuse(job.frame, error.code, error.message)) return;
    }
    this.#side.onError(new HandlerFailed(name, error));
    await this.decline(job, this.#role.codes.failure, "The handler failed.");
  }

  /** Refuses a request. Failing that, it ends the connection if silence would mislead. */
  async decline({ type, handler, frame, cancelled }: Job, code: unknown, text: string): Promise<void> {
    const { refusal, item, result } = handler;
    if (cancelled || (refusal && (await this.refuse(frame, code, text)))) return;
    // A stream has no time limit, and the next answer with no id would be taken for this one.
    if (item || (result && !result.id)) this.#side.hangUp(`${type} could be neither answered nor refused`);
  }

  /** Resolves to whether such a refusal fits the spec. If it does not, the fault is reported. */
  async refuse(request: unknown, code: unknown, text: string): Promise<boolean> {
    let data: string;
    try {
      data = this.#refusal(request, code, text);
    } catch (cause) {
      const why = cause instanceof Error ? cause.message : cause;
      this.#side.onError(new Error(`cannot refuse with ${String(code)}: ${why}`, { cause }));
      return false;
    }
    // A send fails only when the peer is gone.
    await this.#side.send(data).catch(() => {});
    return true;
  }

  #refusal(request: unknown, code: unknown, text: string): string {
    const part = this.#role.refusal!;
    const own = this.#newId(part);
    const [whole, bare] = [request, undefined].map((source) =>
      withValue(withValue(this.#followUp(part, source, undefined, own), part.code, code), part.text, text),
    );
    // A bad frame may have an envelope or an id that cannot be repeated. The id is then null, or left out.
    const ids = [valueAt(request, part.requestId), null, undefined];
    const forms = ids.flatMap((id) => [whole, bare].map((frame) => withValue(frame, part.id, id)));
    return this.#firstThatFits(part, forms);
  }

  #firstThatFits(part: FollowUp, forms: unknown[]): string {
    const fits = (frame: unknown) => {
      try {
        return Boolean(this.#role.encode(frame));
      } catch {
        return false;
      }
    };
    // `fillIn` may number the frames, so it is spared those that would not be sent.
    const fitting = this.#side.fillIn && forms.find(fits);
    let fault: WireError | undefined;
    for (const each of fitting ? [fitting, ...forms] : forms) {
      try {
        return this.#role.encode(completed(this.#role, part, each, this.#side.fillIn));
      } catch (error) {
        if (!(error instanceof WireError)) throw error;
        fault ??= error;
      }
    }
    throw fault;
  }
}
