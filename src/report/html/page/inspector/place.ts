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
export function bookmarkOf(film: UnpackedLog, query: URLSearchParams): Bookmark {
  const whole = (name: string): number | undefined =>
    /^\d{1,15}$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined;
  const { seats, corrections } = film.reel;
  const number = whole("correction") ?? 0;
  const selected = corrections[number - 1];
  return {
    tick: film.clamp(whole("tick") ?? selected?.tick ?? film.inspection.focusTick),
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

export function selectedOf(film: UnpackedLog, { correction }: Bookmark): InspectedCorrection | undefined {
  return film.reel.corrections[(correction ?? 0) - 1];
}

/** What changes when a correction is chosen. Nothing, if there is no such one. */
export function atCorrection(film: UnpackedLog, number: number): Partial<Bookmark> {
  const correction = film.reel.corrections[number - 1];
  return correction === undefined ? {} : { correction: number, tick: correction.tick, seat: correction.seat };
}

/** The number of the correction before or after this place, or 0. */
export function neighbour(film: UnpackedLog, place: Bookmark, step: 1 | -1): number {
  const { corrections } = film.reel;
  if (place.correction !== null && selectedOf(film, place)?.tick === place.tick) {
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
  readonly film: UnpackedLog;
  readonly place: Bookmark;
  readonly go: (change: Partial<Bookmark>) => void;
}
