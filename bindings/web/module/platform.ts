// Pages, workers and Node each lack some of the others' classes.

/** An instance of the global class `Name`, or `never` in a program whose libraries do not declare it. */
export type Global<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : never;

/** The name of a value's built-in class. Unlike `instanceof`, it works for values from another window. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}
