// Checks a user's value against a valibot shape, and words the first issue. The message of every shape that is checked
// here completes the phrase "must be", as "a list of names" does.
import * as v from "valibot";
import { UsageError } from "./usage-error.js";
import { isRecord, show } from "./values.js";

/** A plain object. Valibot's own objects and records also take lists, maps and promises. */
export const RECORD = v.custom<Record<string, unknown>>(isRecord, "an object of values by name");

function parse<Shape extends v.GenericSchema>(
  shape: Shape,
  value: unknown,
  describe: (issue: v.BaseIssue<unknown>) => string,
): v.InferOutput<Shape> {
  const result = v.safeParse(shape, value, { abortEarly: true });
  if (result.success) return result.output;
  throw new UsageError(describe(result.issues[0]));
}

/** Checks a config, or an object of its keys. The error reads like "matrix.players[0] is true. It must be a number." */
export function checkConfigShape(shape: v.GenericSchema, config: object): void {
  parse(shape, config, (issue) => {
    const path = v.getDotPath(issue)?.replace(/\.(\d+)(?=\.|$)/g, "[$1]");
    const fault = issue.input === undefined ? "is missing" : `is ${show(issue.input)}`;
    return `${path} ${fault}. ${issue.path?.at(-1)?.origin === "key" ? "Add it" : `It must be ${issue.message}`}.`;
  });
}

/** Parses one flag's value. The error reads like "--seed must be a whole number from 0 to 9, not -1." */
export function parseFlag<Shape extends v.GenericSchema>(
  flag: string,
  shape: Shape,
  value: unknown,
): v.InferOutput<Shape> {
  return parse(shape, value, ({ message }) => `${flag} must be ${message}, not ${show(value)}.`);
}

/** Parses a command's options. An error names an option by its flag, or by its key if it is a callback, which has none. */
export function parseOptions<Shapes extends Record<string, v.GenericSchema>>(
  shapes: Shapes,
  options: object,
): { [Key in keyof Shapes]: v.InferOutput<Shapes[Key]> | undefined } {
  const parsed = Object.entries(shapes).map(([key, shape]) => {
    const value: unknown = Reflect.get(options, key);
    if (value === undefined) return [key, value];
    return [
      key,
      parseFlag(shape.type === "function" ? key : `--${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`, shape, value),
    ];
  });
  return Object.fromEntries(parsed);
}
