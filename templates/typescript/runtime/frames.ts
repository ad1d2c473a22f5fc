// Finds which message a frame is, and checks it: when it is read, and before it is written.
//
// A frame is the message that its tag names. Failing that, it is the first whole-frame message that
// it fits exactly, and then the first that it fits at all. Failing that, it is bad if such a message
// lists its tag. Only then is its type unknown.
// Given a topic, messages of other topics are left out, and whole frames of this one are tried first.

import type { DecodeOptions, FrameOptions } from "./api.js";
import { EXACT, Fault, nearest, valueOf } from "./checks.js";
import type { Builder, Definition } from "./checks.js";
import { WireError } from "./errors.js";
import { checkJson, isObject, isPlain, mayHoldSurrogate, parse, stringify } from "./json.js";

/** The runtime's own option, for a result whose JSON is checked as part of its frame. */
export const IN_FRAME = Symbol();
export type ValueOptions = DecodeOptions & { [IN_FRAME]?: boolean };
/** The runtime's own option, for a part of a frame that is known to be plain. */
export const PLAIN_PART = Symbol();
export type WriteOptions = { [PLAIN_PART]?: unknown };

/** The frames of one direction. */
export interface Direction {
  tag: string;
  integerTags?: true;
  /** Each tag's message type. Without it, a tag is a type. */
  types?: Map<unknown, string>;
  /** For each message that has topics, their patterns, by the topic as the spec writes it. */
  topics?: Map<string, Map<string, RegExp>>;
  /** The leniency of a reader that is not strict. */
  leniency: number;
  tagged: Map<string, Definition>;
  untagged: Map<string, Definition>;
  /** For each whole-frame message that lists values under the tag's key, those values. */
  claims?: Map<string, unknown[]>;
  /** A frame of a type that the spec lacks, if a reader that is not strict takes it. */
  unknown?: Definition;
}

type Read = { type: string | undefined; frame: unknown };
type Misfit = { type: string; reason: string; path: Fault["path"] };

// Where a message travels, seen from a frame's topic.
const ON_TOPIC = 0;
const ANYWHERE = 1;
const ELSEWHERE = 2;

/**
 * How each frame was decoded whose tag names no message there. It may name one elsewhere.
 * An exact fit with no topic is left out: it can be written anyway, and entries slow the collector.
 */
const origins = new WeakMap<object, { direction: Direction; topic: string | undefined }>();

/** A writer's frame may fit several topics. `plain` is the value of `raw`, if that is known to be sound. */
export function readFrame(
  builder: Builder,
  direction: Direction,
  raw: unknown,
  options?: FrameOptions,
  isWriting = false,
  plain?: unknown,
): Read {
  const s = builder.at(options?.strict ? EXACT : direction.leniency);
  const topic = direction.topics && (options?.topic ?? undefined);
  let type: string | undefined;
  try {
    const { value, isSound } = plain ? { value: plain, isSound: true } : parse(raw);
    const named = namedBy(direction, value);
    if (named !== undefined && rank(direction, named, topic) !== ELSEWHERE) type = named;
    if (!isSound) checkJson(value);
    if (type !== undefined) {
      return { type, frame: valueOf(s.read(direction.tagged.get(type)!, value)) };
    }
    const { type: found, frame, isExact } = readUntagged(s, direction, value, topic, isWriting);
    const needsOrigin = !isWriting && !(isExact && topic === undefined);
    if (needsOrigin && frame instanceof Object) origins.set(frame, { direction, topic });
    return { type: found, frame };
  } catch (error) {
    throw withFrame(error, type, raw);
  }
}

/** A frame does not say which way it goes, so it must be valid in either direction. */
export function writeFrame(s: Builder, events: Direction, commands: Direction, frame: unknown): string {
  const text = stringify(frame);
  const names = (direction: Direction) =>
    namedBy(direction, frame) !== undefined || claimants(direction, frame).length > 0;
  const origin = origins.get(frame as object);
  const isCommand = origin ? origin.direction === commands : names(commands);
  // Where readers are tolerant, so is this, so that what a newer peer sent can be written again.
  const read = (direction: Direction, strict: boolean) =>
    readFrame(s, direction, text, { strict, topic: origin?.topic }, true);
  const isEvent = !isCommand && (origin !== undefined || names(events));
  const asCommand = () => read(commands, !commands.unknown || isEvent);
  const asEvent = () => read(events, isCommand && !names(events));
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

/** For a writer that knows the direction. It need not say which topic the frame is for. */
export function writeExactly(s: Builder, direction: Direction, frame: unknown, options?: WriteOptions): string {
  // What is checked must be what is sent, so only a plain frame is spared a parse of its own text.
  const plain = isPlain(frame, 0, options?.[PLAIN_PART]);
  const text = plain ? JSON.stringify(frame) : stringify(frame);
  readFrame(s, direction, text, { strict: true }, true, plain && !mayHoldSurrogate(text) ? frame : undefined);
  return text;
}

/** Reads a parsed value. With no definition, it is any JSON. */
export function readValue(s: Builder, definition: Definition | undefined, value: unknown, options?: ValueOptions) {
  try {
    if (!options?.[IN_FRAME]) checkJson(value);
    return definition ? valueOf(s.read(definition, value)) : value;
  } catch (error) {
    throw withFrame(error, undefined, value);
  }
}

/** The type of the message that the frame's tag names. */
function namedBy({ tag: key, types, tagged }: Direction, frame: unknown): string | undefined {
  const tag = isObject(frame) ? frame[key] : undefined;
  if (types) return types.get(tag);
  return typeof tag === "string" && tagged.has(tag) ? tag : undefined;
}

/** The whole-frame messages that list the frame's tag. */
function claimants(direction: Direction, frame: unknown): string[] {
  const tag = tagOf(direction, frame);
  return [...(direction.claims ?? [])].flatMap(([type, tags]) => (tags.includes(tag) ? [type] : []));
}

function tagOf({ tag: key, integerTags }: Direction, frame: unknown): unknown {
  const tag = isObject(frame) && Object.hasOwn(frame, key) ? frame[key] : undefined;
  return (integerTags ? Number.isInteger(tag) : typeof tag === "string") ? tag : undefined;
}

function rank(direction: Direction, type: string, topic: string | undefined): number {
  const patterns = direction.topics?.get(type);
  if (topic === undefined || !patterns) return ANYWHERE;
  return [...patterns.values()].some((pattern) => pattern.test(topic)) ? ON_TOPIC : ELSEWHERE;
}

function readUntagged(
  s: Builder,
  direction: Direction,
  value: unknown,
  topic: string | undefined,
  isWriting: boolean,
): Read & { isExact?: boolean } {
  let near: Misfit | undefined;
  const misfits = new Map<string, Misfit>();
  for (const wanted of topic === undefined ? [ANYWHERE] : [ON_TOPIC, ANYWHERE]) {
    for (let leniency = EXACT; leniency <= s.leniency; leniency++) {
      for (const [type, definition] of direction.untagged) {
        if (rank(direction, type, topic) !== wanted) continue;
        const frame = s.at(leniency).read(definition, value);
        if (!(frame instanceof Fault)) {
          if (topic === undefined && !isWriting) refuseRivals(s.at(leniency), direction, type, value);
          return { type, frame, isExact: leniency === EXACT };
        }
        const reason = `${frame.reason} (read as ${JSON.stringify(type)}, the nearest message)`;
        misfits.set(type, { type, reason, path: frame.path });
      }
    }
    near ??= nearest([...misfits.values()]);
  }
  const meant = nearest(claimants(direction, value).flatMap((type) => misfits.get(type) ?? []));
  if (meant) throw Object.assign(new WireError(meant.reason, meant.path), { type: meant.type });
  const unknown = s.leniency === EXACT ? undefined : direction.unknown;
  const types = [...(direction.topics?.keys() ?? [])];
  const onTopic = types.filter((type) => rank(direction, type, topic) === ON_TOPIC);
  if (topic !== undefined && onTopic.length === 0) {
    if (unknown) return { type: undefined, frame: value };
    throw new WireError(`unknown topic ${JSON.stringify(topic.slice(0, 80))}`);
  }
  // A topic that only whole frames have does a tag's job.
  if (near && onTopic.length > 0 && onTopic.every((type) => direction.untagged.has(type))) {
    throw new WireError(near.reason, near.path);
  }
  const key = direction.tag;
  const tag = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  const isTag = tagOf(direction, value) !== undefined;
  if (isTag && unknown) return { type: undefined, frame: valueOf(s.read(unknown, value)) };
  if (isTag) throw new WireError(`unknown type ${JSON.stringify(tag).slice(0, 80)}`, [key]);
  const { reason, path } = (tag === undefined && near) || whyNoTag(direction, value, tag);
  throw new WireError(reason, path);
}

/** Throws if the frame also fits a message of other topics than the one that it was read as. */
function refuseRivals(s: Builder, { topics, untagged }: Direction, type: string, value: unknown): void {
  const own = topics?.get(type);
  if (!own) return;
  for (const [rival, definition] of untagged) {
    const others = topics?.get(rival) ?? own;
    if (others.size === own.size && [...others.keys()].every((topic) => own.has(topic))) continue;
    if (s.read(definition, value) instanceof Fault) continue;
    const both = `${JSON.stringify(type)} and ${JSON.stringify(rival)}`;
    throw new WireError(`fits both ${both}; give its topic to say which it is`);
  }
}

function whyNoTag(direction: Direction, value: unknown, tag: unknown): Fault {
  if (!isObject(value)) return new Fault("a frame must be a JSON object");
  if (tag === undefined) return new Fault("is required", [direction.tag]);
  return new Fault(`must be ${direction.integerTags ? "an integer" : "a string"}`, [direction.tag]);
}

function withFrame(error: unknown, type: string | undefined, raw: unknown): unknown {
  // With a long chain of aliases at each level, the stack can run out within the limit on nesting.
  const found = error instanceof RangeError ? new WireError("is nested too deeply") : error;
  return found instanceof WireError ? Object.assign(found, { type: type ?? found.type, raw }) : found;
}
