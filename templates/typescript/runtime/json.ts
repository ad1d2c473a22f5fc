// JSON text in and out, and the one error for a bad frame.

export type Path = readonly (string | number)[];

/** A frame, or part of one, that the wire does not allow. */
export class WireError extends Error {
  override readonly name: string = "WireError";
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

// Declared here so that the package needs neither the DOM's types nor Node's.
declare const TextDecoder: new (
  label: string,
  options: { fatal: boolean; ignoreBOM: boolean },
) => { decode(bytes: ArrayBuffer | ArrayBufferView): string };

const MAX_DEPTH = 200;
const LONE_SURROGATE = /\p{Surrogate}/u;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value of JSON text, or of its UTF-8 bytes. Anything else is taken as parsed, and copied. */
export function parse(raw: unknown): unknown {
  const isBytes = raw instanceof ArrayBuffer || ArrayBuffer.isView(raw);
  if (!isBytes && typeof raw !== "string") return JSON.parse(stringify(raw));
  try {
    const options = { fatal: true, ignoreBOM: true };
    return JSON.parse(isBytes ? new TextDecoder("utf-8", options).decode(raw) : raw);
  } catch (error) {
    throw new WireError(`not JSON: ${(error as Error).message}`);
  }
}

export function stringify(value: unknown): string {
  checkJson(value);
  return JSON.stringify(value);
}

/** Refuses what JSON would lose or change. A key that holds `undefined` is absent. */
export function checkJson(value: unknown, path: (string | number)[] = []): void {
  if (path.length > MAX_DEPTH) {
    throw new WireError(`is nested too deeply (a frame may nest ${MAX_DEPTH} deep)`);
  }
  if (typeof value === "string") {
    if (LONE_SURROGATE.test(value)) throw new WireError("holds a lone surrogate", path);
  } else if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new WireError("must be a finite number", path);
  } else if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      path.push(index);
      checkJson(value[index], path);
      path.pop();
    }
  } else if (isObject(value)) {
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (kind !== "Object") throw new WireError(`is not JSON: it is of type ${kind}`, path);
    for (const key of Object.keys(value)) {
      if (LONE_SURROGATE.test(key)) throw new WireError("a key holds a lone surrogate", path);
      path.push(key);
      if (value[key] !== undefined) checkJson(value[key], path);
      path.pop();
    }
  } else if (value !== null && typeof value !== "boolean") {
    throw new WireError(`is not JSON: it is of type ${typeof value}`, path);
  }
}
