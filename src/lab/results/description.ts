import * as v from "valibot";
import { MODES } from "../../game/modes.js";
import { ALLOW } from "../../project/config/allow.js";
import { GUARD, METRIC_BUDGETS } from "../../project/config/balance.js";
import { MAX_SEATS } from "../../schema/t.js";
import { METRIC } from "./balance-shapes.js";
import { MAX_MATCHES } from "./match-spec.js";
import { flag, maybe, number, text, texts } from "./shapes.js";

const upTo = (most: number): v.GenericSchema<number> => v.pipe(number, v.integer(), v.minValue(1), v.maxValue(most));
const values = v.record(text, v.unknown());
const mode = v.picklist(MODES);

/** The options that a check saves, in which every default is filled in. */
export const CHECK_OPTIONS = v.object({
  mode: v.pipe(v.array(mode), v.nonEmpty()),
  network: v.pipe(texts, v.nonEmpty()),
  without: v.optional(texts, []),
  players: upTo(MAX_SEATS),
  profiles: v.optional(texts),
  matches: upTo(MAX_MATCHES),
  seconds: number,
  seed: number,
  settings: v.optional(values),
  shrinkSec: number,
});

export const CELL = v.object({
  name: text,
  lineup: text,
  profiles: v.pipe(texts, v.nonEmpty(), v.maxLength(MAX_SEATS)),
  settings: values,
  network: text,
  mode,
  allSettings: values,
});

export const DESCRIPTION_SHAPE = v.object({
  game: v.object({ name: text, tickRate: v.pipe(number, v.gtValue(0)), events: v.record(text, v.null()) }),
  /** Whether the game has its own server and netcode. */
  existing: v.optional(flag),
  graceMs: number,
  serverOnly: texts,
  mustHappen: v.array(v.union([text, v.object({ event: text, matchesPct: number })])),
  allow: ALLOW,
  /** Only for a balance run. */
  balance: v.optional(
    v.object({
      seed: number,
      seconds: number,
      attempts: upTo(MAX_MATCHES),
      qualifying: maybe,
      scan: flag,
      cells: v.pipe(v.array(CELL), v.nonEmpty()),
      profiles: texts,
      metrics: v.array(METRIC),
      guards: v.record(text, GUARD),
      budgets: METRIC_BUDGETS,
    }),
  ),
});

export type Description = v.InferOutput<typeof DESCRIPTION_SHAPE>;

/** What a tally reads. A config and a description both have it. */
export interface TalliedGame {
  readonly game: { readonly name: string; readonly tickRate: number; readonly events?: object | undefined };
  readonly existing?: boolean | undefined;
  readonly allow?: Readonly<Description["allow"]>;
  readonly mustHappen?: readonly Description["mustHappen"][number][] | undefined;
}
