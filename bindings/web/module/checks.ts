// WebAssembly turns any value into a number without complaint, so arguments are checked before they get there.

import { classOf } from "./platform.js";

export function wrongType(name: string, value: unknown, wanted: string): TypeError {
  return new TypeError(`${name} must be ${wanted}, but is ${describe(value)}`);
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  return Object(value) === value ? `of type ${classOf(value)}` : String(value);
}

export function finite(name: string, value: unknown): number {
  if (typeof value !== "number") throw wrongType(name, value, "a number");
  if (!Number.isFinite(value)) throw new RangeError(`${name} is ${value}, but must be finite`);
  return value;
}

export function optionalFinite(name: string, value: unknown): number | undefined {
  return value === undefined ? undefined : finite(name, value);
}

export function whole(name: string, value: unknown, least: number, most: number): number {
  const number = finite(name, value);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new RangeError(`${name} is ${number}, but must be a whole number from ${least} to ${most}`);
}

/** A track's or a person's number. `null` is nobody. */
export function optionalId(name: string, value: unknown): number | undefined {
  return value === undefined || value === null ? undefined : whole(name, value, 0, Number.MAX_SAFE_INTEGER);
}

export function flag(name: string, value: unknown = false): boolean {
  if (typeof value !== "boolean") throw wrongType(name, value, "true or false");
  return value;
}

export function embedding(name: string, value: Float32Array): Float32Array {
  if (classOf(value) !== "Float32Array") throw wrongType(name, value, "a Float32Array");
  return value;
}

/** A misspelt setting would otherwise be passed over. */
export function checkNames(settings: object, names: string[]): void {
  if (classOf(settings) !== "Object") throw wrongType("settings", settings, "an object");
  const unknown = Object.keys(settings).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new TypeError(`there is no setting "${unknown}"; there are ${names.join(", ")}`);
}

/** The WebAssembly object behind one of the module's own. */
export function live<Inner>(inner: Inner | undefined): Inner {
  if (inner === undefined) throw new TypeError("it cannot be used after free()");
  return inner;
}

/** Plain JavaScript can call a private constructor. */
export function made<Inner>(inner: Inner, kind: Function, name: string): Inner {
  if (inner instanceof kind) return inner;
  throw new TypeError(`write "await ${name}.create()", not "new ${name}()"`);
}
