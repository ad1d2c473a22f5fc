// What carries frames: a WebSocket, and the parts that pipes share with it.

import type { Data, End, SocketLike, Transport } from "./api.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
declare const process: any, TextEncoder: any;

// Bundlers leave a computed import alone, so a page's bundle holds nothing of Node's.
export const load = (name: string): Promise<any> =>
  import(/* webpackIgnore: true */ /* @vite-ignore */ name);

export const CONNECTING = 0;
const OPEN = 1;
const CLOSED = 3;
// 1005 stands for a close frame with no code.
const NORMAL_CLOSES = [1000, 1001, 1005];
const MAX_UNSENT_BYTES = 2 ** 20;

type Values = { readonly [name: string]: unknown };

export function failure(cause: any): End {
  return { normal: false, reason: cause?.message ?? "", cause };
}

/** Hands messages, and then the end, to listeners. It holds them while paused or not yet heard. */
export class Inbox {
  #source: Pick<SocketLike, "pause" | "resume">;
  readonly #listeners = new Set<Parameters<Transport["listen"]>>();
  #held: Data[] = [];
  #next = 0;
  #heard = false;
  #paused = false;
  #end: End | undefined;

  constructor(source: Pick<SocketLike, "pause" | "resume">) {
    this.#source = source;
  }

  listen: Transport["listen"] = (...listener) => {
    this.#listeners.add(listener);
    this.#heard = true;
    this.#deliverSoon();
    return () => void this.#listeners.delete(listener);
  };

  pause = (): void => {
    this.#paused = true;
    this.#source.pause?.();
  };

  resume = (): void => {
    this.#paused = false;
    this.#deliverSoon();
  };

  put = (data: Data): void => {
    if (this.#end) return;
    this.#held.push(data);
    this.#deliver();
  };

  /** The first end is the one that counts. */
  end(end: End): void {
    this.#end ??= end;
    this.#deliver();
  }

  /** From now on a pause only holds messages here. */
  readToEnd(): void {
    this.#source.resume?.();
    this.#source = {};
  }

  /** Our own close. Reading goes on, since a peer that cannot write may never finish. */
  close(): void {
    this.readToEnd();
    this.#end ??= { normal: true, reason: "" };
    this.resume();
  }

  // Not at once, since the caller may be a constructor or a listener.
  #deliverSoon(): void {
    void Promise.resolve().then(() => {
      this.#deliver();
      if (!this.#paused) this.#source.resume?.();
    });
  }

  #deliver(): void {
    while (this.#next < this.#held.length) {
      if (this.#paused || !this.#heard) return;
      const data = this.#held[this.#next++]!;
      for (const [onMessage] of this.#listeners) onMessage(data);
    }
    this.#held = [];
    this.#next = 0;
    if (!this.#end) return;
    for (const listener of this.#listeners) {
      this.#listeners.delete(listener);
      listener[1](this.#end);
    }
  }
}

const adapted = new WeakMap<SocketLike, Transport>();

/** The same socket always gives the same transport. */
export function adapt(socket: SocketLike | Transport): Transport {
  if ("listen" in socket) return socket;
  if (!adapted.has(socket)) adapted.set(socket, overSocket(socket, Infinity));
  return adapted.get(socket)!;
}

function overSocket(socket: SocketLike, maxSize: number): Transport {
  const inbox = new Inbox(socket);
  const unsent: [data: Data, settle: (sent: Promise<void>) => void][] = [];
  let draining: Promise<void> | undefined;

  const full = () => socket.readyState === OPEN && (socket.bufferedAmount ?? 0) > MAX_UNSENT_BYTES;
  const drain = async () => {
    // The standard has no event for this.
    while (full()) await new Promise<void>((resolve) => setTimeout(resolve, 4));
    draining = undefined;
  };
  const write = async (data: Data) => {
    if (socket.readyState !== OPEN) throw new Error("the connection is closed");
    socket.send(data);
    if (full()) await (draining ??= drain());
  };
  const flush = () => unsent.splice(0).forEach(([data, settle]) => settle(write(data)));
  const end = (why: End) => {
    inbox.end(why);
    flush();
  };

  // A Blob could only be read later, and so out of order.
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", flush);
  socket.addEventListener("message", ({ data }) => {
    if (!exceeds(data, maxSize)) {
      return inbox.put(typeof data === "string" ? data : new Uint8Array(data));
    }
    end(failure(new RangeError(`a frame is larger than ${maxSize} bytes`)));
    // A standard WebSocket may not send 1009, and 1000 would say that all is well.
    socket.close();
  });
  socket.addEventListener("error", (event) => end(failure(event.error ?? event)));
  socket.addEventListener("close", ({ code, reason = "" }) => {
    end({ normal: code === undefined || NORMAL_CLOSES.includes(code), code, reason });
  });
  if (socket.readyState === CLOSED) inbox.close();
  return {
    listen: inbox.listen,
    ...(socket.pause && { pause: inbox.pause, resume: inbox.resume }),
    send(data) {
      if (socket.readyState === CONNECTING) {
        return new Promise((settle) => unsent.push([data, settle]));
      }
      // An earlier listener for "open" may send before ours has sent what was waiting.
      if (unsent.length) flush();
      return write(data);
    },
    close() {
      inbox.close();
      socket.close(1000);
    },
  };
}

function exceeds(data: string | ArrayBuffer, maxSize: number): boolean {
  if (typeof data !== "string") return data.byteLength > maxSize;
  // One unit of a string is at most three bytes, so most frames need no counting.
  return data.length * 3 > maxSize && new TextEncoder().encode(data).length > maxSize;
}

function given(values: Values): [name: string, text: string][] {
  const entries = Object.entries(values).filter(([, value]) => (value ?? null) !== null);
  return entries.map(([name, value]) => [name, String(value)]);
}

/** Parameters that the address does not name go in the query. */
function urlOf(address: string, parameters: Values, url = address): string {
  if (!/^(ws|http)s?:\/\//i.test(url)) {
    throw new TypeError("connect needs a URL that starts with ws:// or wss://");
  }
  const values = new Map(given(parameters));
  const path = address.replace(/^\w+:\/\/[^/]*/, "");
  // A bare host has no place for the path's values, which would be lost.
  if ([...values.keys()].some((name) => path.includes(`{${name}}`))) {
    url = url.replace(/^(\w+:\/\/[^/?#]*)\/?(?=[?#]|$)/, (_, host) => host + path);
  }
  for (const name of values.keys()) {
    if (address.includes(`{${name}}`) && !url.includes(`{${name}}`)) {
      throw new TypeError(`the URL has no place for ${name}; write {${name}} in it, or give no value`);
    }
  }
  const filled = url.replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
    if (!address.includes(placeholder)) return placeholder;
    const value = values.get(name);
    // Even when encoded, dots would lead to another path.
    if (!value || value === "." || value === "..") {
      throw new TypeError(`the address needs ${name}, which cannot be empty, . or ..`);
    }
    return encodeURIComponent(value);
  });
  const query = [...values]
    .filter(([name]) => !address.includes(`{${name}}`))
    .map((pair) => pair.map(encodeURIComponent).join("="));
  return query.length ? filled + (filled.includes("?") ? "&" : "?") + query.join("&") : filled;
}

/** A package that is only linked does not see the program's own packages, so they are tried next. */
async function loadWs(): Promise<any> {
  try {
    return await load("ws");
  } catch {
    const { createRequire } = await load("node:module");
    return createRequire(process.argv[1])("ws");
  }
}

/**
 * Connects to the spec's `address`, or to `givenUrl` in its place.
 *
 * It uses `ws` where Node has it, since a standard WebSocket cannot pause or refuse a frame early.
 */
export async function websocket(
  address: string,
  parameters: Values,
  headers: Values,
  subprotocol: string,
  maxSize: number,
  givenUrl?: string,
): Promise<Transport> {
  const url = urlOf(address, parameters, givenUrl);
  const protocols = subprotocol ? [subprotocol] : [];
  const names = given(headers).map(([name]) => name);
  const options = { headers: Object.fromEntries(given(headers)) };
  const inNode = typeof process === "object" && process.versions?.node;
  const ws = inNode && (await loadWs().catch(() => undefined));
  const Standard = (globalThis as any).WebSocket;
  // `ws` compresses on another thread, which takes far longer than the rest of a call.
  const ofWs = { ...options, maxPayload: maxSize, perMessageDeflate: false };
  let socket: SocketLike;
  if (ws) socket = new ws.WebSocket(url, protocols, ofWs);
  else if (!Standard) throw new Error("there is no WebSocket here; run `npm install ws`");
  else if (!names.length) socket = new Standard(url, protocols);
  else if (inNode) socket = new Standard(url, { ...options, protocols });
  else throw new TypeError(`a browser cannot send the header ${names[0]}; connect through a relay`);
  const transport = overSocket(socket, ws ? Infinity : maxSize);
  return new Promise((resolve, reject) => {
    socket.addEventListener("open", () => resolve(transport));
    socket.addEventListener("error", ({ message, error }) => {
      reject(new Error(`could not connect${message ? `: ${message}` : ""}`, { cause: error }));
    });
  });
}
