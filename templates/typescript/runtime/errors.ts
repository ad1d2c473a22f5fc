// What decoders, calls and iteration throw, and what a connection reports.

export type Path = readonly (string | number)[];

/** A frame, or part of one, that the wire does not allow. */
export class WireError extends Error {
  override readonly name = "WireError";
  readonly reason: string;
  /** Leads to the fault by keys and list indexes. It is empty for the whole frame. */
  readonly path: Path;
  /** From a decoder: the message's type, if the spec has it. */
  type: string | undefined;
  /** From a decoder: the frame as it was given. */
  raw: unknown;

  constructor(reason: string, path: Path = []) {
    const steps = path.map((s) => (typeof s === "number" ? `[${s}]` : `.${s.slice(0, 80)}`));
    const where = steps.join("").replace(/^\./, "");
    const text = where ? `${where}: ${reason}` : reason;
    // A peer chooses the keys, and must not be able to start a new line in a log.
    super(text.replace(/[\p{C}\u2028\u2029]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`));
    this.reason = reason;
    this.path = path;
  }
}

/** The connection has ended. `code` is a WebSocket's close code, or a child's exit status. */
export class Closed extends Error {
  override readonly name = "Closed";
  readonly code: number | undefined;
  readonly reason: string;

  constructor(code?: number, reason: string = "", cause?: unknown) {
    const details = [code, reason].filter(Boolean).join(": ");
    super(`the connection is closed${details && ` (${details})`}`, cause ? { cause } : {});
    this.code = code;
    this.reason = reason;
  }
}

/** A call ran out of time. If its frame was sent, the peer may still act on it. */
export class Timeout extends Error {
  override readonly name = "Timeout";
}

/** Each side exports it with the types of its own protocol. */
export class Refused extends Error {
  override readonly name = "Refused";
  readonly code: unknown;
  readonly frame: unknown;

  constructor(code: unknown, message: string = "", frame?: unknown) {
    super(message);
    this.code = code;
    this.frame = frame;
  }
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

/** Frames came faster than the program took them, and reading could not be stopped. */
export class EventsLost extends Error {
  override readonly name = "EventsLost";
  readonly count: number;

  constructor(count: number) {
    super(`dropped unread events: ${count}; read them sooner, or raise maxEvents or maxEventsSize`);
    this.count = count;
  }
}

/** A handler threw, or gave what does not fit the spec. `cause` says which. */
export class HandlerFailed extends Error {
  override readonly name = "HandlerFailed";

  constructor(handler: string, cause: unknown) {
    super(`${handler} failed${cause instanceof Error ? `: ${cause.message}` : ""}`, { cause });
  }
}
