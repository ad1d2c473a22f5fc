// Finds which message a frame is, and checks it: when it is read, and before it is written.
//
// A frame is the message that its tag names. Failing that, it is the first whole-frame message that
// it fits exactly, and then the first that it fits at all. Only then is its type unknown.

import { WireError, checkJson, isObject, parse, stringify } from "./json.js";
import { EXACT, fault, nearest, valueOf } from "./schemas.js";
import type { Builder, Definition, Fault } from "./schemas.js";

export interface DecodeOptions {
  /** Accept exactly what the JSON Schema does. */
  strict?: boolean | undefined;
}

/** The frames of one direction. */
export interface Direction {
  tag: string;
  /** The leniency of a reader that is not strict. */
  leniency: number;
  tagged: Map<string, Definition>;
  untagged: Map<string, Definition>;
  /** A frame of a type that the spec lacks, if a reader that is not strict takes it. */
  unknown?: Definition;
}

/** Decoded events whose tag names no event. If it names a command, `writeFrame` must not go by it. */
const untaggedEvents = new WeakSet<object>();

export function readFrame(
  builder: Builder,
  direction: Direction,
  raw: unknown,
  options?: DecodeOptions,
): { type: string | undefined; frame: unknown } {
  const s = builder.at(options?.strict ? EXACT : direction.leniency);
  let type: string | undefined;
  try {
    const value = parse(raw);
    const tag = isObject(value) ? value[direction.tag] : undefined;
    const definition = typeof tag === "string" && direction.tagged.get(tag);
    if (definition) type = tag;
    checkJson(value);
    if (definition) return { type, frame: valueOf(s.read(definition, value)) };
    return readUntagged(s, direction, value);
  } catch (error) {
    throw withFrame(error, type, raw);
  }
}

/** A frame does not say which way it goes, so it must be valid in either direction. */
export function writeFrame(s: Builder, events: Direction, commands: Direction, frame: unknown): string {
  const text = stringify(frame);
  const names = ({ tag, tagged }: Direction) => isObject(frame) && tagged.has(frame[tag] as string);
  const isCommand = names(commands) && !untaggedEvents.has(frame as object);
  const asCommand = () => readFrame(s, commands, text, { strict: true });
  // Events are read leniently, so that what a newer peer sent can be written again.
  const asEvent = () => readFrame(s, events, text, { strict: isCommand && !names(events) });
  const faults: WireError[] = [];
  for (const check of isCommand ? [asCommand, asEvent] : [asEvent, asCommand]) {
    try {
      check();
      return text;
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      faults.push(error);
    }
  }
  // Report the direction that knows the tag, and then the one that got further into the frame.
  const known = (error: WireError) => Number(error.type !== undefined);
  throw faults.sort((a, b) => known(b) - known(a) || b.path.length - a.path.length)[0];
}

/** Reads a parsed value. With no definition, it is any JSON. */
export function readValue(s: Builder, definition: Definition | undefined, value: unknown): unknown {
  try {
    checkJson(value);
    return definition ? valueOf(s.read(definition, value)) : value;
  } catch (error) {
    throw withFrame(error, undefined, value);
  }
}

function readUntagged(s: Builder, direction: Direction, value: unknown) {
  const misfits = new Map<string, Fault>();
  for (let leniency = EXACT; leniency <= s.leniency; leniency++) {
    for (const [type, definition] of direction.untagged) {
      const verdict = s.at(leniency).read(definition, value);
      if ("value" in verdict) return { type, frame: markIfEvent(direction, verdict.value) };
      const reason = `${verdict.reason} (read as ${JSON.stringify(type)}, the nearest message)`;
      misfits.set(type, { ...verdict, reason });
    }
  }
  const key = direction.tag;
  const tag = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  if (typeof tag === "string" && direction.unknown && s.leniency !== EXACT) {
    const frame = valueOf(s.read(direction.unknown, value));
    return { type: undefined, frame: markIfEvent(direction, frame) };
  }
  const near = tag === undefined ? nearest([...misfits.values()]) : undefined;
  const { reason, path } = near ?? whyNoTag(value, key, tag);
  throw new WireError(reason, path);
}

function markIfEvent(direction: Direction, frame: unknown): unknown {
  if (direction.unknown && isObject(frame)) untaggedEvents.add(frame);
  return frame;
}

function whyNoTag(value: unknown, key: string, tag: unknown): Fault {
  if (!isObject(value)) return fault("a frame must be a JSON object");
  if (tag === undefined) return fault("is required", [key]);
  if (typeof tag !== "string") return fault("must be a string", [key]);
  return fault(`unknown type ${JSON.stringify(tag.slice(0, 80))}`, [key]);
}

function withFrame(error: unknown, type: string | undefined, raw: unknown): unknown {
  // With a long chain of aliases at each level, the stack can run out within the limit on nesting.
  const found = error instanceof RangeError ? new WireError("is nested too deeply") : error;
  return found instanceof WireError ? Object.assign(found, { type, raw }) : found;
}
