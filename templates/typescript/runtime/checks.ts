// Builds the functions that check a value against a type of the spec.
//
// codec.js defines each shape as a function of a `Builder`. There is a builder for each leniency,
// and it runs a definition when a frame first needs it, so importing the codec builds nothing.

import { WireError } from "./errors.js";
import type { Path } from "./errors.js";
import { isObject } from "./json.js";

/**
 * Gives the value as it is read, or its first `Fault`. It never changes its argument, and copies
 * only the parts that read differently, such as an object that has a field under a former name.
 */
export type Check = (value: unknown) => unknown;
export type Definition = (s: Builder) => Check;

type Field = [name: string, check: Check, rules?: FieldRules];
type Scalar = string | number | boolean;
type Values = Record<string, unknown>;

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

const ROUNDED = "is past 2^53 - 1 in size, where JavaScript rounds integers";
const MAX_REASON = 300;

/** A cache by union, leniency and value. Without it, nested unions take exponential time. */
let verdicts: Map<Definition[], Map<unknown, unknown>[]> | undefined;

/** Why a value does not fit. It is no `Error`, since a union meets many and a stack is costly. */
export class Fault {
  readonly reason: string;
  readonly path: Path;

  constructor(reason: string, path: Path = []) {
    this.reason = reason;
    this.path = path;
  }

  under(key: string | number): Fault {
    return new Fault(this.reason, [key, ...this.path]);
  }
}

const REQUIRED = new Fault("is required");

export class Builder {
  readonly leniency: number;
  readonly #byLeniency: Builder[];
  readonly #built = new Map<Definition, Check>();
  /** Whether a bigint, where the type is a number, is read as the nearest one. */
  readonly #takesBigints: boolean;

  constructor(takesBigints = true, leniency: number = EXACT, byLeniency: Builder[] = []) {
    this.leniency = leniency;
    this.#takesBigints = takesBigints;
    this.#byLeniency = byLeniency;
    byLeniency[leniency] = this;
  }

  at(leniency: number): Builder {
    return this.#byLeniency[leniency] ?? new Builder(this.#takesBigints, leniency, this.#byLeniency);
  }

  read(definition: Definition, value: unknown): unknown {
    return value === undefined ? REQUIRED : this.#build(definition)(value);
  }

  #build(definition: Definition): Check {
    let check = this.#built.get(definition);
    if (!check) this.#built.set(definition, (check = definition(this)));
    return check;
  }

  #withoutBigint(value: unknown): unknown {
    return typeof value === "bigint" && this.#takesBigints ? Number(value) : value;
  }

  ref(shape: Definition): Check {
    let check: Check | undefined;
    return (value) => (check ??= this.#build(shape))(value);
  }

  any(): Check {
    return (value) => value;
  }

  null(): Check {
    return (value) => (value === null ? value : new Fault("must be null"));
  }

  boolean(): Check {
    return (value) => (typeof value === "boolean" ? value : new Fault("must be a boolean"));
  }

  string(limits: { pattern?: string; minLength?: number; maxLength?: number } = {}): Check {
    const { minLength: min, maxLength: max } = limits;
    const pattern = limits.pattern === undefined ? undefined : new RegExp(limits.pattern, "u");
    return (value) => {
      if (typeof value !== "string") return new Fault("must be a string");
      if (min && !isLonger(value, min - 1)) return new Fault(`must have at least ${min} characters`);
      if (max !== undefined && isLonger(value, max)) return new Fault(`must have at most ${max} characters`);
      if (pattern && !pattern.test(value)) return new Fault(`must match ${pattern}`.slice(0, MAX_REASON));
      return value;
    };
  }

  number(limits: { [keyword: string]: number } = {}): Check {
    const { minimum = -Infinity, exclusiveMinimum = -Infinity } = limits;
    const { maximum = Infinity, exclusiveMaximum = Infinity } = limits;
    return (given) => {
      const value = this.#withoutBigint(given) as number;
      if (!Number.isFinite(value)) return new Fault("must be a number");
      if (value < minimum) return new Fault(`must be at least ${minimum}`);
      if (value > maximum) return new Fault(`must be at most ${maximum}`);
      if (value <= exclusiveMinimum) return new Fault(`must be more than ${exclusiveMinimum}`);
      if (value >= exclusiveMaximum) return new Fault(`must be less than ${exclusiveMaximum}`);
      return value;
    };
  }

  integer(limits?: { [keyword: string]: number }): Check {
    const number = this.number(limits);
    return (given) => {
      const value = number(given);
      if (Number.isSafeInteger(value) || value instanceof Fault) return value;
      return new Fault(Number.isInteger(value) ? ROUNDED : "must be an integer");
    };
  }

  constant(value: Scalar): Check {
    return this.#oneOf([value]);
  }

  enum(values: Scalar[]): Check {
    if (this.leniency < UNKNOWN_VALUES) return this.#oneOf(values);
    return typeof values[0] === "string" ? this.string() : this.integer();
  }

  #oneOf(values: Scalar[]): Check {
    const known = new Set<unknown>(values);
    const unknown = new Fault(`must be ${listed(values)}`);
    return (given) => {
      const value = this.#withoutBigint(given);
      if (!known.has(value)) return unknown;
      return mayBeRounded(value) ? new Fault(ROUNDED) : value;
    };
  }

  nullable(check: Check): Check {
    return (value) => (value === null ? value : check(value));
  }

  list(item: Check, { minItems = 0, maxItems = Infinity } = {}): Check {
    const eachItem = this.tuple([], item);
    return (value) => {
      if (Array.isArray(value)) {
        if (value.length < minItems) return new Fault(`needs at least ${minItems} items`);
        if (value.length > maxItems) return new Fault(`takes at most ${maxItems} items`);
      }
      return eachItem(value);
    };
  }

  tuple(items: Check[], rest: Check = () => new Fault("is one item too many")): Check {
    return (value) => {
      if (!Array.isArray(value)) return new Fault("must be a list");
      let copy: unknown[] | undefined;
      for (let index = 0; index < value.length || index < items.length; index++) {
        const given = value[index];
        const read = given === undefined ? REQUIRED : (index < items.length ? items[index]! : rest)(given);
        if (read === given) continue;
        if (read instanceof Fault) return read.under(index);
        (copy ??= [...value])[index] = read;
      }
      return copy ?? value;
    };
  }

  map(item: Check): Check {
    return (value) => {
      if (!isObject(value)) return new Fault("must be an object");
      let copy: Values | undefined;
      for (const key of Object.keys(value)) {
        const given = value[key];
        const read = given === undefined ? given : item(given);
        if (read instanceof Fault) return read.under(key);
        if (read === undefined) delete (copy ??= { ...value })[key];
        else if (read !== given) (copy ??= { ...value })[key] = read;
      }
      return copy ?? value;
    };
  }

  object(fields: Field[], { open: isOpen, closed, exactlyOneOf }: ObjectRules = {}): Check {
    const exact = this.leniency === EXACT;
    const open = isOpen || (this.leniency >= UNKNOWN_KEYS && !closed);
    const members = fields.flatMap(([name, check, { optional = false, dropNull, formerly = [] } = {}]) => {
      const dropsNull = dropNull === "always" || (dropNull === "forgiving" && !exact);
      // No writer may send a former name, even in an open object.
      const banned = exact && open ? formerly : [];
      return [
        member(name, check, optional, dropsNull, exact ? [] : formerly),
        ...banned.map((former) => member(former, () => new Fault("unknown key"), true, false, [])),
      ];
    });
    const names = new Set(members.map(({ name }) => name));
    const renamed = members.filter(({ formerly }) => formerly.length);
    return (written) => {
      if (!isObject(written)) return new Fault("must be an object");
      const value = renamed.length ? renamed.reduce(underTodaysName, written) : written;
      let copy: Values | undefined;
      for (const { name, check, optional, dropsNull, isInherited } of members) {
        const given = isInherited && !Object.hasOwn(value, name) ? undefined : value[name];
        if (given === undefined || (given === null && dropsNull)) {
          if (!optional) return REQUIRED.under(name);
          if (given === null) delete (copy ??= { ...value })[name];
          continue;
        }
        const read = check(given);
        if (read === given) continue;
        if (read instanceof Fault) return read.under(name);
        (copy ??= { ...value })[name] = read;
      }
      if (!open) {
        for (const key in value) {
          if (!names.has(key) && value[key] !== undefined) return new Fault("unknown key", [key]);
        }
      }
      if (exactlyOneOf && countPresent(copy ?? value, exactlyOneOf) !== 1) {
        return new Fault(`needs exactly one of ${exactlyOneOf.join(", ")}`);
      }
      return copy ?? value;
    };
  }

  tagged(
    key: string,
    members: [tag: string | number, shape: Definition][],
    { open, formerly = [] }: { open?: true; formerly?: string[] } = {},
  ): Check {
    const known = new Map<unknown, Check>(members.map(([tag, shape]) => [tag, this.ref(shape)]));
    const textual = typeof members[0]?.[0] === "string";
    const anyTag = textual ? "a string" : "an integer";
    const expected = open ? anyTag : listed([...known.keys()]);
    return (value) => {
      if (!isObject(value)) return new Fault("must be an object");
      const hasKey = Object.hasOwn(value, key);
      const tag = hasKey ? value[key] : formerly.map((k) => value[k]).find((t) => known.has(t));
      if (typeof tag === "bigint" || mayBeRounded(tag)) return new Fault(ROUNDED, [key]);
      const check = known.get(tag);
      if (check) return check(value);
      const isTag = textual ? typeof tag === "string" : Number.isInteger(tag);
      if (isTag && (open || this.leniency === UNKNOWN_VALUES)) return value;
      return hasKey ? new Fault(`must be ${expected}`, [key]) : REQUIRED.under(key);
    };
  }

  /** A union with no tag. The member that needs the least leniency wins, and then the first. */
  firstFit(members: Definition[]): Check {
    return (value) => {
      // A scalar holds nothing that could be read twice.
      const outermost = !verdicts && typeof value === "object";
      if (outermost) verdicts = new Map();
      try {
        for (let leniency = EXACT; ; leniency++) {
          const read = this.at(leniency).#fitOnce(members, value);
          if (!(read instanceof Fault) || leniency === this.leniency) return read;
        }
      } finally {
        if (outermost) verdicts = undefined;
      }
    };
  }

  #fitOnce(members: Definition[], value: unknown): unknown {
    if (typeof value !== "object") return this.#fit(members, value);
    if (!verdicts!.has(members)) verdicts!.set(members, []);
    const byValue = (verdicts!.get(members)![this.leniency] ??= new Map());
    if (!byValue.has(value)) byValue.set(value, this.#fit(members, value));
    return byValue.get(value);
  }

  #fit(members: Definition[], value: unknown): unknown {
    const misfits: Fault[] = [];
    for (const member of members) {
      const read = this.read(member, value);
      if (!(read instanceof Fault)) return read;
      misfits.push(read);
    }
    const inner = nearest(misfits.filter((each) => each.path.length));
    const reasons = [...new Set(misfits.map((each) => each.reason))].join(", or ");
    return inner ?? new Fault(reasons.replaceAll(", or must be ", " or ").slice(0, MAX_REASON));
  }
}

/** Of the alternatives that failed, the one that was likely meant. */
export function nearest<Misfit extends { path: Path }>(misfits: Misfit[]): Misfit | undefined {
  // Tuples often differ in their first item, as objects do in a tag.
  const index = ({ path: [first] }: Misfit) => (typeof first === "number" ? first : 0);
  return misfits.sort((a, b) => b.path.length - a.path.length || index(b) - index(a))[0];
}

/** What a check gave, unless that is a fault. */
export function valueOf(read: unknown): unknown {
  if (read instanceof Fault) throw new WireError(read.reason, [...read.path]);
  return read;
}

function member(name: string, check: Check, optional: boolean, dropsNull: boolean, formerly: string[]) {
  // Every object seems to have a member such as `toString`.
  return { name, check, optional, dropsNull, formerly, isInherited: name in Object.prototype };
}

/** The first of a field's names that is present is the field. A later one is an unknown key. */
function underTodaysName(value: Values, { name, dropsNull, formerly }: ReturnType<typeof member>): Values {
  const isAbsent = (key: string) => !Object.hasOwn(value, key) || (dropsNull && value[key] === null);
  for (const former of formerly) {
    if (!Object.hasOwn(value, former)) continue;
    const { [former]: given, ...rest } = value;
    if (isAbsent(former)) value = rest;
    else if (isAbsent(name)) value = { ...rest, [name]: given };
  }
  return value;
}

function countPresent(value: Values, names: string[]): number {
  return names.filter((name) => Object.hasOwn(value, name) && value[name] !== undefined).length;
}

/** By code points, each of which is one or two of a string's units. */
function isLonger(text: string, limit: number): boolean {
  return text.length > limit && (text.length > 2 * limit || [...text].length > limit);
}

function mayBeRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

function listed(values: readonly unknown[]): string {
  const texts = values.map((each) => JSON.stringify(each));
  return (texts.length > 1 ? `one of ${texts.join(", ")}` : texts.join()).slice(0, MAX_REASON);
}
