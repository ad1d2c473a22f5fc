// JSON text in and out.

import { WireError } from "./errors.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare const TextDecoder: new (
  label: string,
  options: { fatal: boolean; ignoreBOM: boolean },
) => { decode(bytes: ArrayBuffer | ArrayBufferView): string };

const MAX_DEPTH = 200;
const LONE_SURROGATE = /\p{Surrogate}/u;
const SURROGATE_ESCAPE = /\\u[dD][89a-fA-F]/;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The value of JSON text, or of its UTF-8 bytes. Anything else is taken as parsed, and copied.
 * An integer that a number cannot hold becomes a bigint.
 *
 * It throws only for what is not JSON. `isSound` says that `checkJson` would find nothing either.
 */
export function parse(raw: unknown): { value: unknown; isSound: boolean } {
  const isBytes = raw instanceof ArrayBuffer || ArrayBuffer.isView(raw);
  if (!isBytes && typeof raw !== "string") {
    const hasBigint = checkJson(raw);
    const copy = JSON.parse(hasBigint ? writeBigints(raw) : JSON.stringify(raw));
    return { value: hasBigint ? withBigints(copy, raw) : copy, isSound: !hasBigint };
  }
  let text: string, value: unknown;
  try {
    const options = { fatal: true, ignoreBOM: true };
    text = isBytes ? new TextDecoder("utf-8", options).decode(raw) : raw;
    value = JSON.parse(text);
  } catch (error) {
    throw new WireError(`not JSON: ${(error as Error).message}`);
  }
  if (isPlain(value)) return { value, isSound: !mayHoldSurrogate(text) };
  // Node.js 20 gives a reviver no source text, so the digits come from a second parse.
  const quoted = quoteLargeIntegers(text);
  return { value: quoted === text ? value : withBigints(value, JSON.parse(quoted)), isSound: false };
}

/** Valid JSON text, with quotes around each integer that `JSON.parse` may round. */
function quoteLargeIntegers(text: string): string {
  let inString = false;
  return text.replace(/\\.|"|[-\d][-+.\deE]*/g, (token) => {
    if (token === '"') inString = !inString;
    const isLarge = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return isLarge ? `"${token}"` : token;
  });
}

/** Puts a bigint in place of each number for which `exact`, its twin, has digits or a bigint. */
function withBigints(value: unknown, exact: unknown): unknown {
  if (Number.isFinite(value) && typeof exact !== "number") return BigInt(exact as string | bigint);
  if (typeof value === "object" && value !== null) {
    const [items, twins] = [value, exact] as [Record<string, unknown>, Record<string, unknown>];
    for (const key of Object.keys(items)) items[key] = withBigints(items[key], twins[key]);
  }
  return value;
}

/** Unlike `JSON.stringify`, it checks the value, and writes a bigint as its digits. */
export function stringify(value: unknown): string {
  return checkJson(value) ? writeBigints(value) : JSON.stringify(value);
}

function writeBigints(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(writeBigints).join()}]`;
  if (!isObject(value)) return typeof value === "bigint" ? `${value}` : JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${writeBigints(value[key])}`).join()}}`;
}

/** Whether JSON text may hold a lone surrogate, as itself or as an escape. */
export function mayHoldSurrogate(text: string): boolean {
  // Most text has no escape at all, which `includes` sees ten times as fast.
  return holdsSurrogate(text) || (text.includes("\\") && SURROGATE_ESCAPE.test(text));
}

function holdsSurrogate(text: string): boolean {
  // Older browsers lack `isWellFormed`, which is several times quicker than the pattern.
  return !((text as any).isWellFormed?.() ?? !LONE_SURROGATE.test(text));
}

/**
 * Whether the value is what parsing its JSON would give, but for keys that hold `undefined`, and has
 * no number that may be rounded. It does not look inside strings or keep a path, and so is several
 * times quicker than `checkJson`. The caller vouches for `skipped`, a part of the value.
 */
export function isPlain(value: unknown, depth = 0, skipped?: unknown): boolean {
  if (typeof value !== "object") return isPlainScalar(value);
  if (value === skipped) return true;
  if (depth >= MAX_DEPTH) return false;
  // Testing for a scalar here spares most items a call that V8 cannot inline.
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      if (!isPlainScalar(value[index]) && !isPlain(value[index], depth + 1)) return false;
    }
  } else if (value !== null) {
    if (Object.getPrototypeOf(value) !== Object.prototype) return false;
    for (const key in value) {
      const item = (value as Record<string, unknown>)[key];
      if (!isPlainScalar(item) && item !== undefined && !isPlain(item, depth + 1, skipped)) return false;
    }
  }
  return true;
}

function isPlainScalar(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return typeof value === "string" || typeof value === "boolean";
}

/**
 * Refuses what JSON would lose or change. A key that holds `undefined` is absent.
 * Returns whether the value holds a bigint.
 */
export function checkJson(value: unknown, path: (string | number)[] = []): boolean {
  let hasBigint = typeof value === "bigint";
  if (path.length > MAX_DEPTH) {
    throw new WireError(`is nested too deeply (a frame may nest ${MAX_DEPTH} deep)`);
  }
  if (typeof value === "string") {
    if (holdsSurrogate(value)) throw new WireError("holds a lone surrogate", path);
  } else if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new WireError("must be a finite number", path);
  } else if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      path.push(index);
      if (checkJson(value[index], path)) hasBigint = true;
      path.pop();
    }
  } else if (isObject(value)) {
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
      if (kind !== "Object") throw new WireError(`is not JSON: it is of type ${kind}`, path);
    }
    for (const key of Object.keys(value)) {
      if (holdsSurrogate(key)) throw new WireError("a key holds a lone surrogate", path);
      path.push(key);
      if (value[key] !== undefined && checkJson(value[key], path)) hasBigint = true;
      path.pop();
    }
  } else if (value !== null && typeof value !== "boolean" && !hasBigint) {
    throw new WireError(`is not JSON: it is of type ${typeof value}`, path);
  }
  return hasBigint;
}
