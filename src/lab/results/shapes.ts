// Schemas for the parts that a saved report and a campaign's records share.
import * as v from "valibot";
import { CAUSES } from "../../explain/explanation.js";

export const number = v.pipe(v.number(), v.finite());
export const maybe = v.nullable(number);
export const [text, flag] = [v.string(), v.boolean()];
export const [texts, maybeText, counts] = [v.array(text), v.nullable(text), v.record(text, number)];
export const cause = v.picklist(CAUSES);
export const all = (names: readonly string[], schema: v.GenericSchema): v.ObjectEntries =>
  Object.fromEntries(names.map((name) => [name, schema]));
export const numbers = (...names: string[]): v.ObjectEntries => all(names, number);

const TRAFFIC = v.object({
  ...numbers("bytesPerSec", "otherFieldsBytesPerSec"),
  fields: v.array(v.object({ path: text, bytesPerSec: number })),
});
const POINT = v.object({
  ...numbers("tick", "size", "threshold"),
  verdict: v.picklist(["unjudged", "normal", "abnormal"]),
  cause,
});
export const CLOSE_UP = v.object({
  ...numbers("seed", "tickRate", "ticks"),
  ...all(["up", "down"], TRAFFIC),
  seats: v.array(v.object({ corrections: number, points: v.array(POINT) })),
});
export const PLACE = numbers("seed", "tick", "seat");
export const PATTERN = v.object({
  ...{ cause, causes: v.array(cause), count: number, fields: texts },
  evidence: v.object({ wrote: texts, events: texts, read: v.optional(texts), guessed: v.optional(texts) }),
  example: v.object({ ...PLACE, network: text, explanation: text }),
});
