import * as v from "valibot";
import { all, maybeText, number, text } from "./shapes.js";

/** An entry of the config's `allow`, and what it matched in a run. With no warnings and no errors, it matched nothing. */
export interface Allowed {
  kind: string;
  file: string | null;
  package: string | null;
  reason: string;
  /** The warnings that it accepted, which are not among the report's findings. `count` is of matches. */
  warnings: { site: string | null; source: string | null; field: string | null; count: number }[];
  /** How many errors it matched. They stay among the findings. */
  errors: number;
}

export const ALLOWED = v.array(
  v.object({
    ...all(["kind", "reason"], text),
    ...all(["file", "package"], maybeText),
    warnings: v.array(v.object({ ...all(["site", "source", "field"], maybeText), count: number })),
    errors: number,
  }),
);
