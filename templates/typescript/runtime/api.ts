// The types that a program meets in every codec, client and server.

import type { WireError } from "./errors.js";

export interface DecodeOptions {
  /** Accept exactly what the JSON Schema does. */
  strict?: boolean | undefined;
}

export interface FrameOptions extends DecodeOptions {
  /** The broker's topic that the frame came on. It counts only if some message has a topic. */
  topic?: string | undefined;
}

export interface Issue {
  message: string;
  path: (string | number)[];
}

export interface Unparsed {
  success: false;
  data?: undefined;
  error: WireError & { issues: Issue[] };
}

/** Takes what a writer may send, and reports the first fault. */
export interface Schema<Value> {
  /** Throws `WireError`. */
  parse(value: unknown): Value;
  safeParse(value: unknown): { success: true; data: Value; error?: undefined } | Unparsed;
  /** For libraries that take a Standard Schema (standardschema.dev). */
  readonly "~standard": {
    version: 1;
    vendor: string;
    validate(value: unknown): { value: Value; issues?: undefined } | { issues: Issue[] };
    types?: { input: Value; output: Value };
  };
}

/** Text is a frame, and bytes are a binary message. */
export type Data = string | Uint8Array;

/** Why a transport ended. `code` is a WebSocket's close code or a child's exit status. */
export interface End {
  normal: boolean;
  code?: number;
  reason: string;
  cause?: unknown;
}

export interface Transport {
  /** Returns a function that stops listening. */
  listen(onMessage: (data: Data) => void, onClose: (end: End) => void): () => void;
  /** Waits while connecting, or while the peer is not reading. */
  send(data: Data): void | Promise<void>;
  /** Absent where reading cannot be stopped, as in a browser. */
  pause?(): void;
  resume?(): void;
  close(): void | Promise<void>;
}

/** What is used of the standard `WebSocket`, or of one from `ws`. */
export interface SocketLike {
  readonly readyState: number;
  readonly bufferedAmount?: number;
  binaryType?: string;
  send(data: any): void;
  close(code?: number): void;
  pause?(): void;
  resume?(): void;
  addEventListener(
    type: "open" | "message" | "error" | "close",
    listener: (event: any) => void,
  ): void;
}

export interface ChildOptions {
  /** The child's whole environment. By default it is this process's. */
  env?: { readonly [name: string]: string | undefined } | undefined;
  cwd?: string | undefined;
}

export type Socket = SocketLike | Transport;

/** What is used of the standard `AbortSignal`. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

/** A handler's second argument. */
export interface Context {
  /** Aborted when the peer cancels the request, or the connection ends. */
  readonly signal: typeof globalThis extends { AbortSignal: { prototype: infer S } } ? S : Signal;
}

export interface CallOptions {
  /** Milliseconds until a call fails with `Timeout`: 30,000 by default, `Infinity` for never. */
  timeout?: number | undefined;
  /** Aborting it fails the call or stream with the signal's reason. */
  signal?: Signal | undefined;
}

export interface Options extends CallOptions {
  /** How many unread frames are kept for each reader: 10,000 by default. */
  maxEvents?: number | undefined;
  /** How many characters of them are kept: 16 Mi by default. The newest always is. */
  maxEventsSize?: number | undefined;
  /** How many handlers of requests run side by side: 100 by default. */
  maxRequests?: number | undefined;
  /** Takes the errors that belong to no call. By default they go to `console.warn`. */
  onError?: ((error: Error) => void) | undefined;
  /**
   * Takes the type and the JSON of each answer or cancel before it is checked, to set in place the
   * fields that neither the spec nor a handler gives.
   */
  fillIn?: ((type: string, frame: any) => void) | undefined;
}

export interface WaitOptions {
  /** Aborting it fails the wait with the signal's reason. The event stays for the next one. */
  signal?: Signal | undefined;
}

export type Reader<Item> = AsyncIterator<Item, undefined, WaitOptions | undefined>;

/** The items that follow a request. Leaving `for await` closes it. */
export interface Stream<Item, Result> extends AsyncIterable<Item> {
  readonly result: Result;
  [Symbol.asyncIterator](): Reader<Item>;
  /** Before the end, this sends the spec's cancel. */
  close(): void;
}
