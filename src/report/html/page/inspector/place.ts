import type { InspectedCorrection } from "../../../../lab/results/inspection.js";
import type { UnpackedLog } from "./unpacked-log.js";

export const LAYERS = ["both", "prediction", "authority"] as const;
export type Layer = (typeof LAYERS)[number];

/** What a link names. */
export interface Bookmark {
  readonly tick: number;
  /** From 1. */
  readonly correction: number | null;
  /** Whose prediction is drawn. */
  readonly seat: number | null;
  readonly show: Layer;
}

/** Whatever a query gets wrong falls back to the nearest thing that there is. */
export function bookmarkOf(log: UnpackedLog, query: URLSearchParams): Bookmark {
  const whole = (name: string): number | undefined =>
    /^\d{1,15}$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined;
  const { seats, corrections } = log.tickLog;
  const number = whole("correction") ?? 0;
  const selected = corrections[number - 1];
  return {
    tick: log.clamp(whole("tick") ?? selected?.tick ?? log.inspection.focusTick),
    correction: selected === undefined ? null : number,
    seat: seats.find((seat) => seat === whole("seat")) ?? selected?.seat ?? seats[0] ?? null,
    show: LAYERS.find((layer) => layer === query.get("show")) ?? "both",
  };
}

export function queryOf({ tick, correction, seat, show }: Bookmark): URLSearchParams {
  const query = new URLSearchParams({ tick: String(tick) });
  if (correction !== null) query.set("correction", String(correction));
  if (seat !== null) query.set("seat", String(seat));
  if (show !== "both") query.set("show", show);
  return query;
}

export function selectedOf(log: UnpackedLog, { correction }: Bookmark): InspectedCorrection | undefined {
  return log.tickLog.corrections[(correction ?? 0) - 1];
}

/** What changes when a correction is chosen. Nothing, if there is no such one. */
export function atCorrection(log: UnpackedLog, number: number): Partial<Bookmark> {
  const correction = log.tickLog.corrections[number - 1];
  return correction === undefined ? {} : { correction: number, tick: correction.tick, seat: correction.seat };
}

/** The number of the correction before or after this place, or 0. */
export function neighbour(log: UnpackedLog, place: Bookmark, step: 1 | -1): number {
  const { corrections } = log.tickLog;
  if (place.correction !== null && selectedOf(log, place)?.tick === place.tick) {
    return corrections[place.correction + step - 1] === undefined ? 0 : place.correction + step;
  }
  const index =
    step > 0
      ? corrections.findIndex(({ tick }) => tick >= place.tick)
      : corrections.findLastIndex(({ tick }) => tick <= place.tick);
  return index + 1;
}

/** What every part of the inspector is given. Going to a tick stops playback. */
export interface Viewing {
  readonly log: UnpackedLog;
  readonly place: Bookmark;
  readonly go: (change: Partial<Bookmark>) => void;
}
