// The payload of a recording's LANE chunk: deflated JSON. docs/protocol.md describes it.
import { deflateSync, inflateSync } from "node:zlib";
import * as v from "valibot";
import { CAUSES } from "../../explain/explanation.js";
import type { InspectedCorrection, LoggedPacket } from "../results/inspection.js";
import type { Patch } from "../results/patch.js";
import { number } from "../results/shapes.js";

const cause = v.picklist(CAUSES);

const LANES_FORMAT = 1;
/** This is enough for the most that a `LaneLog` keeps. */
const MAX_JSON_BYTES = 256 * 2 ** 20;

/** What the machines of a simulated match did, beside the authority's ticks. Times are in ms since tick 0. */
export interface Lanes {
  ticks: [tick: number, atMs: number][];
  packets: LoggedPacket[];
  /** Only those that differ from the authority's player. */
  predictions: [tick: number, seat: number, patch: Patch][];
  corrections: InspectedCorrection[];
}

const rows = v.array(v.strictTuple([v.string(), v.string(), v.string()]));
const packet = [number, v.picklist([0, 1]), number, v.nullable(number), number] as const;
const LANES = v.object({
  format: v.literal(LANES_FORMAT),
  ticks: v.array(v.strictTuple([number, number])),
  packets: v.array(v.union([v.strictTuple([...packet]), v.strictTuple([...packet, v.picklist([0, 1]), v.string()])])),
  predictions: v.array(v.strictTuple([number, number, v.custom<Patch>((patch) => typeof patch === "object")])),
  corrections: v.array(
    v.object({
      seat: number,
      tick: number,
      fromTick: number,
      atMs: v.nullable(number),
      cause,
      text: v.string(),
      changes: rows,
      seen: v.optional(rows),
      calls: v.array(
        v.object({
          cause,
          tick: number,
          rule: v.string(),
          text: v.string(),
          fields: rows,
          events: v.array(v.string()),
          did: v.nullable(v.picklist(["wrote", "read", "guessed"])),
        }),
      ),
    }),
  ),
});

export function encodeLanes(lanes: Lanes): Uint8Array {
  return deflateSync(JSON.stringify({ format: LANES_FORMAT, ...lanes }));
}

/** Undefined for what this version cannot read. The recording's ticks are still good. */
export function decodeLanes(payload: Uint8Array): Lanes | undefined {
  try {
    return checkLanes(JSON.parse(inflateSync(payload, { maxOutputLength: MAX_JSON_BYTES }).toString()));
  } catch {
    return undefined;
  }
}

/** Checks the unpacked JSON. Returns undefined if it has the wrong shape. */
export function checkLanes(json: unknown): Lanes | undefined {
  const result = v.safeParse(LANES, json, { abortEarly: true });
  return result.success ? result.output : undefined;
}
