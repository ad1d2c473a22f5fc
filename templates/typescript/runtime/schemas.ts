// The checks as schemas, for a value that is no frame.

import type { Issue, Schema } from "./api.js";
import { Builder, Fault } from "./checks.js";
import type { Definition } from "./checks.js";
import { WireError } from "./errors.js";

/** An object with the same keys, whose values are made when they are first read. */
export function mapLazily<Item>(items: Record<string, Item>, make: (item: Item) => object): object {
  const mapped = {};
  for (const name of Object.keys(items)) {
    let made: object | undefined;
    Object.defineProperty(mapped, name, { enumerable: true, get: () => (made ??= make(items[name]!)) });
  }
  return mapped;
}

export function schemasOf(definitions: Record<string, Definition>): object {
  const builder = new Builder(false);
  return mapLazily(definitions, (definition) => schemaOf(builder, definition));
}

function schemaOf(builder: Builder, definition: Definition): Schema<unknown> {
  const validate = (given: unknown): { value: unknown } | { issues: [Issue] } => {
    const value = readOrTooDeep(builder, definition, given);
    return value instanceof Fault ? { issues: [{ message: value.reason, path: [...value.path] }] } : { value };
  };
  const safeParse: Schema<unknown>["safeParse"] = (given) => {
    const result = validate(given);
    if ("value" in result) return { success: true, data: result.value };
    const [{ message, path }] = result.issues;
    return { success: false, error: Object.assign(new WireError(message, path), result) };
  };
  const parse = (given: unknown) => {
    const { data, error } = safeParse(given);
    if (error) throw error;
    return data;
  };
  return { parse, safeParse, "~standard": { version: 1, vendor: "wiresmith", validate } };
}

function readOrTooDeep(builder: Builder, definition: Definition, value: unknown): unknown {
  try {
    return builder.read(definition, value);
  } catch (error) {
    if (error instanceof RangeError) return new Fault("is nested too deeply");
    throw error;
  }
}
