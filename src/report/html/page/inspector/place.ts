import type { InspectedCorrection } from "../../../../lab/results/inspection.js";
import type { UnpackedLog } from "./unpacked-log.js";
import { type Span, spanValues, TimeRange } from "./zoom.js";

const LAYERS = ["both", "prediction", "authority", "sent"] as const;
export type Layer = (typeof LAYERS)[number];

export const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 4];

const FIRST_SPAN_TICKS = 90;
const MIN_SPAN_TICKS = 8;
/** A narrow window opens on fewer ticks, so that each has this much of its width. */
const FIRST_TICK_PX = 10;

export function layersOf({ sent }: UnpackedLog): Layer[] {
  return LAYERS.filter((layer) => layer !== "sent" || sent !== undefined);
}

export function timeRangeOf(log: UnpackedLog): TimeRange {
  const { firstTick, lastTick } = log.inspection;
  return new TimeRange(log.timeOf(firstTick - 2), log.timeOf(lastTick + 2), MIN_SPAN_TICKS * log.tickLog.tickMs);
}

/** What a link names. */
export interface Bookmark {
  readonly tick: number;
  /** From 1. */
  readonly correction: number | null;
  /** Whose prediction is drawn, or whose snapshots. */
  readonly seat: number | null;
  readonly show: Layer;
  readonly speed: number;
  readonly span: Span;
}

/** Whatever a query gets wrong falls back to the nearest thing that there is. */
export function bookmarkOf(log: UnpackedLog, query: URLSearchParams, windowPx = Number.POSITIVE_INFINITY): Bookmark {
  const whole = (name: string): number | undefined =>
    /^\d{1,15}$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined;
  const { seats, corrections } = log.tickLog;
  const number = whole("correction") ?? 0;
  const selected = corrections[number - 1];
  const tick = log.clamp(whole("tick") ?? selected?.tick ?? log.inspection.focusTick);
  const firstSpanMs = Math.min(FIRST_SPAN_TICKS, windowPx / FIRST_TICK_PX) * log.tickLog.tickMs;
  return {
    tick,
    correction: selected === undefined ? null : number,
    seat: seats.find((seat) => seat === whole("seat")) ?? selected?.seat ?? seats[0] ?? null,
    show: layersOf(log).find((layer) => layer === query.get("show")) ?? "both",
    speed: SPEEDS.find((speed) => speed === Number(query.get("speed"))) ?? 1,
    span: timeRangeOf(log).spanIn(query, log.timeOf(tick), firstSpanMs),
  };
}

export function queryOf({ tick, correction, seat, show, speed, span }: Bookmark): URLSearchParams {
  const query = new URLSearchParams({ tick: String(tick) });
  if (correction !== null) query.set("correction", String(correction));
  if (seat !== null) query.set("seat", String(seat));
  if (show !== "both") query.set("show", show);
  if (speed !== 1) query.set("speed", String(speed));
  for (const [name, value] of Object.entries(spanValues(span))) query.set(name, value);
  return query;
}

/** The seat whose snapshots are on show. Undefined where the authority's state is. */
export function receiverOf({ show, seat }: Bookmark): number | undefined {
  return show === "sent" ? (seat ?? undefined) : undefined;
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
