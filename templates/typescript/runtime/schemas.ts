// Builds zod schemas that give the wire's verdicts.
//
// codec.js defines each shape as a function of a `Builder`. There is a builder for each leniency,
// and it runs a definition when a frame first needs it, so importing the codec builds nothing.
//
// Objects and scalars are zod's own. Custom checks cover what zod would read differently: former
// names, nulls that mean absence, keys such as `__proto__`, and the choice in a union. Lists, tuples,
// maps and references are custom too, to stop at the first fault. Zod would collect every fault,
// and runs out of stack on some hundred thousand, even in a union whose next member fits.

import * as z from "zod/mini";
import { WireError } from "./errors.js";
import { isObject } from "./json.js";

export type Schema = z.ZodMiniType;
export type Definition = (s: Builder) => Schema;
export type Verdict = { value: unknown } | Fault;
export type Fault = { reason: string; path: (string | number)[]; faults: number };
export type Field = [name: string, schema: Schema, rules?: FieldRules];

interface FieldRules {
  optional?: true;
  /** Null means absent: to every reader, or to those that are not strict. */
  dropNull?: "always" | "forgiving";
  formerly?: string[];
}

interface ObjectRules {
  open?: true;
  /** Unknown keys are refused at every leniency. */
  closed?: true;
  exactlyOneOf?: string[];
}

// The leniencies. Each takes all that the one before it does.
export const EXACT = 0;
/** Takes former names, and null for an absent field. */
export const FORMER_NAMES = 1;
export const UNKNOWN_KEYS = 2;
/** Takes unknown enum values and union tags. */
export const UNKNOWN_VALUES = 3;

// Zod drops the key `__proto__`, so it passes under a name that no frame can hold.
const PROTO_ALIAS = "\ud800__proto__";

const ROUNDED = "is past 2^53 - 1 in size, where JavaScript rounds integers";

/** A cache by union, leniency and value. Without it, nested unions take exponential time. */
let verdicts: Map<Definition[], Map<unknown, Verdict>[]> | undefined;

/** How some schemas are read without zod, whose every call costs more than their whole check. */
const shortcuts = new WeakMap<Schema, (value: unknown) => Verdict>();

// Zod copies this and sets `async`. V8 makes the copy many times faster if the key is there.
const PARSING = { error: reasonFor, async: false };

export class Builder {
  readonly leniency: number;
  readonly #byLeniency: Builder[];
  readonly #built = new Map<Definition, Schema>();
  readonly #takesBigints: boolean;
  #forBigints: Builder | undefined;

  constructor(leniency: number = EXACT, byLeniency: Builder[] = [], takesBigints = false) {
    this.leniency = leniency;
    this.#takesBigints = takesBigints;
    this.#byLeniency = byLeniency;
    byLeniency[leniency] = this;
  }

  at(leniency: number): Builder {
    return this.#byLeniency[leniency] ?? new Builder(leniency, this.#byLeniency, this.#takesBigints);
  }

  /** For the rare value that holds a bigint, so that no other pays to convert its numbers. */
  forBigints(): Builder {
    return (this.#forBigints ??= new Builder(this.leniency, [], true));
  }

  /** Where the type is a number, a bigint is read as the nearest one. */
  #numeric(schema: Schema): Schema {
    if (!this.#takesBigints) return schema;
    return custom((value) => parseOne(schema, typeof value === "bigint" ? Number(value) : value));
  }

  build(definition: Definition): Schema {
    let schema = this.#built.get(definition);
    if (!schema) this.#built.set(definition, (schema = definition(this)));
    return schema;
  }

  /** Every shape's schema, each behind a getter. */
  onDemand(shapes: Record<string, Definition>): object {
    const schemas = {};
    for (const [name, definition] of Object.entries(shapes)) {
      Object.defineProperty(schemas, name, { enumerable: true, get: () => this.build(definition) });
    }
    return schemas;
  }

  read(definition: Definition, value: unknown): Verdict {
    return parseOne(this.build(definition), value);
  }

  ref(shape: Definition): Schema {
    return custom((value) => this.read(shape, value));
  }

  any(): Schema {
    return z.unknown().check(z.refine((value) => value !== undefined, "is required"));
  }

  null(): Schema {
    return z.null();
  }

  boolean(): Schema {
    return z.boolean();
  }

  string(limits: { pattern?: string; min?: number; max?: number } = {}): Schema {
    const { pattern, min, max } = limits;
    const schema = z.string().check(
      ...checkIfSet(min, z.minLength),
      ...checkIfSet(max, z.maxLength),
      ...checkIfSet(pattern, (source) => z.regex(new RegExp(source, "u"))),
    );
    // In `string | integer`, each integer would otherwise make zod build an error.
    return withShortcut(schema, (value) =>
      typeof value === "number" ? fault("must be a string") : parseWithZod(schema, value),
    );
  }

  number(limits: { gte?: number; lte?: number; gt?: number; lt?: number } = {}): Schema {
    const { gte, lte, gt, lt } = limits;
    const schema = z
      .number()
      .check(...checkIfSet(gte, z.gte), ...checkIfSet(lte, z.lte))
      .check(...checkIfSet(gt, z.gt), ...checkIfSet(lt, z.lt));
    return this.#numeric(schema);
  }

  integer(limits?: Parameters<Builder["number"]>[0]): Schema {
    return this.number(limits).check(z.refine(Number.isInteger, "must be an integer"), notRounded());
  }

  constant(value: string | number | boolean): Schema {
    return this.#numeric(literal([value]));
  }

  enum(values: (string | number)[]): Schema {
    if (this.leniency < UNKNOWN_VALUES) return this.#numeric(literal(values));
    return typeof values[0] === "string" ? this.string() : this.integer();
  }

  nullable(schema: Schema): Schema {
    return z.nullable(schema);
  }

  list(item: Schema, { min, max }: { min?: number; max?: number } = {}): Schema {
    return custom((value) => {
      if (!Array.isArray(value)) return fault("must be a list");
      if (min !== undefined && value.length < min) return fault(`needs at least ${min} items`);
      if (max !== undefined && value.length > max) return fault(`takes at most ${max} items`);
      return parseEach(() => item, value, (index) => index);
    });
  }

  tuple(items: Schema[], rest: Schema = z.never("is one item too many")): Schema {
    return custom((value) => {
      if (!Array.isArray(value)) return fault("must be a list");
      // A missing item is a fault at its own index, so that a wrong one before it is found first.
      const padded = value.length < items.length ? items.map((_, index) => value[index]) : value;
      return parseEach((index) => items[index] ?? rest, padded, (index) => index);
    });
  }

  map(item: Schema): Schema {
    return custom((value) => {
      if (!isObject(value)) return fault("must be an object");
      const keys = Object.keys(value).filter((key) => value[key] !== undefined);
      const items = keys.map((key) => value[key]);
      const verdict = parseEach(() => item, items, (index) => keys[index] as string);
      if (!("value" in verdict)) return verdict;
      return { value: Object.fromEntries(keys.map((key, index) => [key, verdict.value[index]])) };
    });
  }

  object(fields: Field[], rules: ObjectRules = {}): Schema {
    const exact = this.leniency === EXACT;
    const open = rules.open || (this.leniency >= UNKNOWN_KEYS && !rules.closed);
    const shape: Record<string, Schema> = {};
    const neverNull: string[] = [];
    const renames: [former: string, name: string][] = [];
    for (const [name, schema, { optional, dropNull, formerly = [] } = {}] of fields) {
      shape[aliased(name)] = optional ? z.optional(schema) : schema;
      if (dropNull && (dropNull === "always" || !exact)) {
        neverNull.push(...[name, ...(exact ? [] : formerly)].map(aliased));
      }
      for (const former of formerly) {
        if (!exact) renames.push([aliased(former), aliased(name)]);
        // No writer may send a former name, even in an open object.
        else if (open) shape[aliased(former)] = z.optional(z.never("unknown key"));
      }
    }
    let schema: Schema = open ? z.looseObject(shape) : z.strictObject(shape);
    if (rules.exactlyOneOf) schema = schema.check(exactlyOneOf(rules.exactlyOneOf));
    const names = fields.flatMap(([name, , field]) => [name, ...(field?.formerly ?? [])]);
    // Zod takes an inherited member, such as `toString`, for a field.
    const inherited = names.some((name) => name in Object.prototype);
    if (neverNull.length || renames.length || inherited) {
      const today = (value: unknown) => asWrittenToday(value, neverNull, renames);
      schema = z.pipe(z.transform(today), schema);
    }
    return open || inherited ? keepingProto(schema) : schema;
  }

  tagged(
    key: string,
    members: [tag: string | number, shape: Definition][],
    { open, formerly = [] }: { open?: true; formerly?: string[] } = {},
  ): Schema {
    const known = new Map<unknown, Definition>(members);
    const textual = typeof members[0]?.[0] === "string";
    const anyTag = textual ? "a string" : "an integer";
    const expected = open ? anyTag : listed([...known.keys()]);
    return custom((value) => {
      if (!isObject(value)) return fault("must be an object");
      const hasKey = Object.hasOwn(value, key);
      const tag = hasKey ? value[key] : formerly.map((k) => value[k]).find((t) => known.has(t));
      if (typeof tag === "bigint" || mayBeRounded(tag)) return fault(ROUNDED, [key]);
      const shape = known.get(tag);
      if (shape !== undefined) return this.read(shape, value);
      const isTag = textual ? typeof tag === "string" : Number.isInteger(tag);
      if (isTag && (open || this.leniency === UNKNOWN_VALUES)) return { value };
      return fault(hasKey ? `must be ${expected}` : "is required", [key]);
    });
  }

  /** A union with no tag. The member that needs the least leniency wins, and then the first. */
  firstFit(members: Definition[]): Schema {
    return custom((value) => {
      const outermost = !verdicts;
      verdicts ??= new Map();
      try {
        let byLeniency = verdicts.get(members);
        if (!byLeniency) verdicts.set(members, (byLeniency = []));
        for (let leniency = EXACT; ; leniency++) {
          const byValue = (byLeniency[leniency] ??= new Map());
          const verdict: Verdict = byValue.get(value) ?? this.at(leniency).#fit(members, value);
          // Scalars hold nothing to read twice, and as keys 0 and -0 would be the same.
          if (typeof value === "object") byValue.set(value, verdict);
          if ("value" in verdict || leniency === this.leniency) return verdict;
        }
      } finally {
        if (outermost) verdicts = undefined;
      }
    });
  }

  #fit(members: Definition[], value: unknown): Verdict {
    const misfits: Fault[] = [];
    for (const member of members) {
      const verdict = this.read(member, value);
      if ("value" in verdict) return verdict;
      misfits.push(verdict);
    }
    const inner = nearest(misfits.filter((each) => each.path.length));
    const reasons = [...new Set(misfits.map((each) => each.reason))];
    return inner ?? fault(reasons.join(", or ").replaceAll(", or must be ", " or ").slice(0, 300));
  }
}

export function fault(reason: string, path: Fault["path"] = []): Fault {
  return { reason, path, faults: 1 };
}

/** Of the alternatives that failed, the one that was likely meant. */
export function nearest<Misfit extends Fault>(misfits: Misfit[]): Misfit | undefined {
  // Tuples often differ in their first item, as objects do in a tag.
  const index = ({ path: [first] }: Fault) => (typeof first === "number" ? first : 0);
  return misfits.sort(
    (a, b) => b.path.length - a.path.length || index(b) - index(a) || a.faults - b.faults,
  )[0];
}

export function valueOf(verdict: Verdict): unknown {
  if ("value" in verdict) return verdict.value;
  throw new WireError(verdict.reason, verdict.path);
}

/** The parsed value, or its first fault. */
function parseOne(schema: Schema, value: unknown): Verdict {
  const shortcut = shortcuts.get(schema);
  return shortcut && value !== undefined ? shortcut(value) : parseWithZod(schema, value);
}

function withShortcut(schema: Schema, read: (value: unknown) => Verdict): Schema {
  shortcuts.set(schema, read);
  return schema;
}

function parseWithZod(schema: Schema, value: unknown): Verdict {
  const result = z.safeParse(schema, value, PARSING);
  if (result.success) return { value: result.data };
  const { issues } = result.error;
  const issue = issues[0]!;
  const keys = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const path = [...issue.path, ...keys].map((key) => (key === PROTO_ALIAS ? "__proto__" : key));
  return { reason: issue.message, path: path as Fault["path"], faults: issues.length };
}

function parseEach(
  schemaAt: (index: number) => Schema,
  items: unknown[],
  keyAt: (index: number) => string | number,
): { value: unknown[] } | Fault {
  const value: unknown[] = [];
  for (const item of items) {
    const verdict = parseOne(schemaAt(value.length), item);
    if (!("value" in verdict)) return fault(verdict.reason, [keyAt(value.length), ...verdict.path]);
    value.push(verdict.value);
  }
  return { value };
}

function mayBeRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

function notRounded(): z.core.$ZodCheck<unknown> {
  return z.refine((value) => !mayBeRounded(value), ROUNDED);
}

function literal(values: (string | number | boolean)[]): Schema {
  const schema = z.literal(values);
  return values.some(mayBeRounded) ? schema.check(notRounded()) : schema;
}

function checkIfSet<Limit, Check>(limit: Limit | undefined, check: (limit: Limit) => Check): Check[] {
  return limit === undefined ? [] : [check(limit)];
}

/** A check of our own, as a zod schema. */
function custom(read: (value: unknown) => Verdict): Schema {
  const schema = z.transform((input, context) => {
    const verdict = input === undefined ? fault("is required") : read(input);
    if ("value" in verdict) return verdict.value;
    // Zod adds to a path in place, and a verdict may be used again.
    const path = [...verdict.path];
    context.issues.push({ code: "custom", message: verdict.reason, path, input });
    return z.NEVER;
  });
  return withShortcut(schema, (value) => {
    const verdict = read(value);
    // As one fault, which is how it would leave zod.
    return "value" in verdict ? verdict : fault(verdict.reason, verdict.path);
  });
}

function exactlyOneOf(names: string[]): z.core.$ZodCheck<unknown> {
  const has = (value: Record<string, unknown>, key: string) =>
    Object.hasOwn(value, key) && value[key] !== undefined;
  return z.refine(
    (value) => isObject(value) && names.filter((name) => has(value, aliased(name))).length === 1,
    `needs exactly one of ${names.join(", ")}`,
  );
}

/** The first of a field's names that is present is the field. A later one is an unknown key. */
function asWrittenToday(value: unknown, neverNull: string[], renames: [string, string][]): unknown {
  if (!isObject(value)) return value;
  const today: Record<string, unknown> = Object.assign(Object.create(null), value);
  for (const key of neverNull) if (today[key] === null) delete today[key];
  for (const [former, name] of renames) {
    if (former in today && !(name in today)) {
      today[name] = today[former];
      delete today[former];
    }
  }
  return today;
}

function aliased(key: string): string {
  return key === "__proto__" ? PROTO_ALIAS : key;
}

function keepingProto(schema: Schema): Schema {
  const renaming = (from: string, to: string) =>
    z.transform((value: unknown): unknown => {
      if (!isObject(value) || !Object.hasOwn(value, from)) return value;
      return Object.fromEntries(Object.entries(value).map(([k, v]) => [k === from ? to : k, v]));
    });
  const inner = z.pipe(renaming("__proto__", PROTO_ALIAS), schema);
  const outer = z.pipe(inner, renaming(PROTO_ALIAS, "__proto__"));
  return withShortcut(outer, (value) =>
    parseWithZod(isObject(value) && Object.hasOwn(value, "__proto__") ? outer : schema, value),
  );
}

function listed(values: readonly unknown[]): string {
  const texts = values.map((each) => JSON.stringify(each));
  return (texts.length > 1 ? `one of ${texts.join(", ")}` : texts.join()).slice(0, 300);
}

/** `zod/mini` has no messages, and loading a locale would change those of the whole program. */
function reasonFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "null") return "must be null";
      return issue.expected === "object" ? "must be an object" : `must be a ${issue.expected}`;
    case "invalid_value":
      return `must be ${listed(issue.values)}`;
    case "invalid_format":
      return `must match ${issue.pattern}`.slice(0, 300);
    case "unrecognized_keys":
      return "unknown key";
    case "too_small":
      return bound(issue.origin, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return bound(issue.origin, issue.inclusive ? "at most" : "less than", issue.maximum);
    default:
      return undefined;
  }
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  if (origin === "number") return `must be ${relation} ${limit}`;
  return `must have ${relation} ${limit} characters`;
}
