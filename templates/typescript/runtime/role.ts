// What one side knows of its protocol, as `client.js` or `server.js` states it, and how frames are
// made from that. Nothing here has state.

import type { Options } from "./api.js";
import { WireError } from "./errors.js";
import type { ValueOptions, WriteOptions } from "./frames.js";
import { isObject, parse, stringify } from "./json.js";

export type Path = readonly string[];
export type Code = string | number;
export type Values = { readonly [name: string]: unknown };

/** The ids that fit a field: a list, a range of integers, or a range written after a prefix. */
export type Ids =
  | { values: readonly Code[] }
  | { first: number; count: number }
  | { prefix: string; digits: string; width: number; count: number };

/** A message that comes after a request. */
export interface FollowUp {
  message: string;
  /** Where it repeats what the request has at `requestId`. Without it, requests go in order. */
  id?: Path;
  requestId?: Path;
  /** Where it has a result's value or an item's payload. Empty for the whole frame. */
  value?: Path;
  /** In a flat frame, the keys that are no part of the payload. */
  omits?: readonly string[];
  /** Where a refusal has its code, and its words. */
  code?: Path;
  text?: Path;
  /** If this side sends it: the frame to fill in, and the keys to copy from the request. */
  frame?: unknown;
  copied?: readonly string[];
  /** Where that frame has a null that only the envelope or `fillIn` can replace. */
  gaps?: readonly Path[];
}

export interface Exchange {
  result?: FollowUp;
  refusal?: FollowUp;
  item?: FollowUp;
  end?: FollowUp;
  cancel?: FollowUp;
}

/** How a message is sent. With a `result` or an `item`, a call waits for it. */
export interface Method extends Exchange {
  /** Values that the spec fixes, such as the tag. */
  fixed?: object;
  /** The payload's key. Without one, the data is spread over the frame. */
  under?: string;
  /** The data is the whole frame. */
  bare?: boolean;
  binary?: boolean;
  /** The envelope's values that its frame has. */
  envelope?: readonly string[];
  /** Its payload's key may be left out. */
  optional?: boolean;
  ids?: Ids;
  /** The spec states the type of its result. */
  returns?: boolean;
  /** Its reply is an event as well. */
  lands?: boolean;
}

/** How a message is received. With a `result` or an `item`, it is a request. */
export interface Handler extends Exchange {
  name: string;
  returns?: boolean;
  /** What a cancel that is a request gets, if the program has no such handler. */
  unhandled?: unknown;
}

export interface Role {
  methods: Map<string, Method>;
  handlers: Map<string, Handler>;
  /** The envelope's values that a program gives. A nullable one is null until it does. */
  envelope: { [name: string]: "required" | "nullable" | "optional" };
  /** The key of the ids that this side makes. */
  id?: string;
  /** The keys of the peer's frames: its tag, its envelope's, and those that mark a reply. */
  peer: { tag: string; framing: readonly string[]; replyKeys: readonly string[]; hasResults: boolean };
  /** The type of the binary message that this side receives. */
  binary?: string;
  /** How this side refuses, and with which codes. */
  refusal?: FollowUp;
  codes: { json?: Code; frame?: Code; type?: Code; payload?: Code; failure?: Code };
  read(data: unknown): { type: string | undefined; frame: unknown };
  /** These three throw `WireError` for what does not fit. */
  encode(frame: unknown, options?: WriteOptions): string;
  readResult(type: string, value: unknown, options: ValueOptions): unknown;
  checkResult(type: string, value: unknown, options: ValueOptions): unknown;
}

export const isRequest = ({ result, item }: Exchange) => Boolean(result ?? item);

export function valueAt(value: unknown, path: Path | undefined): unknown {
  if (!path) return undefined;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Values)[key];
  }
  return value;
}

/** Many times quicker than a spread with a computed key. */
function put(object: any, key: string, value: unknown): object {
  if (key === "__proto__") return { ...object, [key]: value };
  object[key] = value;
  return object;
}

// V8 is slow to add a key to an object that a spread made.
const copy = (object: any): object =>
  Object.hasOwn(object, "__proto__") ? { ...object } : Object.assign({}, object);

/** A copy that has the value at the path. */
export function withValue(frame: unknown, path: Path | undefined, value: unknown, at = 0): unknown {
  const key = path?.[at];
  if (key === undefined) return path ? value : frame;
  const inner = withValue(valueAt(frame, [key]), path, value, at + 1);
  if (Array.isArray(frame)) return Object.assign([...frame], { [key]: inner });
  return put(copy(frame ?? {}), key, inner);
}

export function nthId(ids: Ids, index: number): Code {
  if ("values" in ids) return ids.values[index % ids.values.length]!;
  if ("first" in ids) return ids.first + (index % ids.count);
  let rest = (index + 1) % ids.count;
  let text = "";
  for (; rest > 0 || text.length < ids.width; rest = Math.floor(rest / ids.digits.length)) {
    text = ids.digits[rest % ids.digits.length] + text;
  }
  return ids.prefix + text;
}

/** The frame that a method sends. */
export function frameOf(role: Role, type: string, data: unknown, given: Values, id: unknown): unknown {
  const method = role.methods.get(type)!;
  if (method.bare) return data;
  let frame = copy(method.fixed ?? {});
  for (const name of method.envelope ?? []) {
    const value = valueAt(given, [name]);
    if (value !== undefined || role.envelope[name] === "nullable") {
      frame = put(frame, name, value ?? null);
    } else if (role.envelope[name] === "required") {
      throw new TypeError(`${type} needs the envelope's "${name}"; give it at the start, or to using()`);
    }
  }
  if (id !== undefined) frame = put(frame, role.id!, id);
  // Spread twice: the tag comes first in the text, and the data cannot replace it.
  if (method.under === undefined) return { ...frame, ...(data as object), ...frame };
  if (data === undefined && method.optional) return frame;
  return put(frame, method.under, data === undefined ? {} : data);
}

/** The frame of a follow-up to the request. `id` is its own, where every frame has one. */
export function followUpOf(
  role: Role,
  part: FollowUp,
  request: unknown,
  value: unknown,
  given: Values,
  id: unknown,
): unknown {
  let { frame } = part;
  const take = (source: unknown, name: string) => {
    const found = valueAt(source, [name]);
    if (found !== undefined) frame = withValue(frame, [name], found);
  };
  for (const name of role.methods.get(part.message)!.envelope ?? []) take(given, name);
  for (const name of part.copied ?? []) take(request, name);
  if (id !== undefined) frame = withValue(frame, [role.id!], id);
  if (part.value?.length === 0 && isObject(frame)) {
    if (isObject(value)) frame = { ...frame, ...value, ...frame };
    else if (value !== undefined) frame = value;
  } else frame = withValue(frame, part.value, value);
  return withValue(frame, part.id, valueAt(request, part.requestId));
}

/** The follow-up's frame as the program completes it. Throws if it still has a gap. */
export function completed(role: Role, part: FollowUp, frame: unknown, fillIn: Options["fillIn"]): unknown {
  if (fillIn) {
    // A copy, since parts of the frame belong to the role, the request and the handler.
    frame = parse(stringify(frame)).value;
    fillIn(part.message, frame);
  }
  const gap = part.gaps?.find((path) => (valueAt(frame, path) ?? null) === null);
  try {
    // The program may have made it another member of a union, which has no such field.
    if (gap) role.encode(frame);
  } catch {
    throw new WireError(`is required in "${part.message}"; set it with the option fillIn`, gap);
  }
  return frame;
}

/** Throws if a handler could never answer or refuse without `fillIn`, since the peer would wait in vain. */
export function checkGaps(role: Role, owner: any, envelope: Values): void {
  for (const [type, { name, result, item, end, refusal }] of role.handlers) {
    for (const part of owner[name] ? [result, item, end, refusal] : []) {
      const gaps = part?.gaps?.filter((path) => valueAt(envelope, path) === undefined);
      if (!gaps?.length) continue;
      const fields = gaps.map((path) => path.join(".")).join(", ");
      throw new TypeError(`cannot answer "${type}": nothing gives ${fields} in "${part!.message}"; use the option fillIn`);
    }
  }
}

/** What a call resolves to, before any check against `returns`. */
export function resultOf({ value, omits }: FollowUp, frame: unknown): unknown {
  if (!omits) return valueAt(frame, value);
  return Object.fromEntries(Object.entries(frame as object).filter(([key]) => !omits.includes(key)));
}

/** Where requests get results, a frame with no id is a notification. */
export function mayAsk({ peer, refusal }: Role, frame: unknown): boolean {
  return !peer.hasResults || valueAt(frame, refusal?.requestId) !== undefined;
}

/**
 * What can be told of a frame that the codec refused. It has no `kind` of fault if it is a
 * notification or a reply, since those are never answered.
 */
export function diagnose(
  role: Role,
  data: unknown,
  { type, path, reason }: WireError,
): { frame: unknown; kind: keyof Role["codes"] | undefined; isUntaggedReply: boolean } {
  const { tag, framing, replyKeys } = role.peer;
  const as = (kind?: keyof Role["codes"], isUntaggedReply = false) => ({ frame, kind, isUntaggedReply });
  let frame: unknown;
  try {
    frame = parse(data).value;
  } catch {
    return as("json");
  }
  if (type !== undefined) {
    if (!role.handlers.get(type)?.refusal || !mayAsk(role, frame)) return as();
    return as(framing.includes(path[0] as string) ? "frame" : "payload");
  }
  const has = (key: string) => valueAt(frame, [key]) !== undefined;
  if (!has(tag) && replyKeys.some(has)) return as(undefined, true);
  const isUnknown = reason.startsWith("unknown type");
  if ((isUnknown || typeof valueAt(frame, [tag]) === "string") && !mayAsk(role, frame)) return as();
  return as(isUnknown ? "type" : "frame");
}

/** Throws for a method that is named like a handler but is none, since it would never run. */
export function checkHandlers(role: Role, owner: object, base: object): void {
  const known = [...role.handlers.values()].map(({ name }) => name);
  for (let each = owner; each && each !== base; each = Object.getPrototypeOf(each)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(each))) {
      if (typeof value !== "function" || known.includes(name) || name in base) continue;
      if (/^on[A-Z_]/.test(name) || known.some((k) => k.toLowerCase() === name.toLowerCase())) {
        const names = known.join(", ") || "none";
        throw new TypeError(`${name} handles no message, so rename it. The handlers are: ${names}`);
      }
    }
  }
}
