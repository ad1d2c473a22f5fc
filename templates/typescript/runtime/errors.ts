// What calls and iteration throw, and what a connection reports.

/** The connection has ended. `code` is a WebSocket's close code, or a child's exit status. */
export class Closed extends Error {
  override readonly name = "Closed";
  readonly code: number | undefined;
  readonly reason: string;

  constructor(code?: number, reason = "", cause?: unknown) {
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

  constructor(code: unknown, message = "", frame?: unknown) {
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
