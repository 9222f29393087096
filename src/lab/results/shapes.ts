// The building blocks of the shapes that stored results are checked against. Each shape is beside its type.
import * as v from "valibot";
import { ALL_CAUSES } from "../../explain/explanation.js";

export const number = v.pipe(v.number(), v.finite());
export const maybe = v.nullable(number);
export const [text, flag] = [v.string(), v.boolean()];
export const [texts, maybeText, counts] = [v.array(text), v.nullable(text), v.record(text, number)];
export const pair = v.strictTuple([number, number]);
export const cause = v.picklist(ALL_CAUSES);
export const all = (names: readonly string[], schema: v.GenericSchema): v.ObjectEntries =>
  Object.fromEntries(names.map((name) => [name, schema]));
export const numbers = (...names: string[]): v.ObjectEntries => all(names, number);
/** Where in a run something happened. */
export const PLACE = numbers("seed", "tick", "seat");
