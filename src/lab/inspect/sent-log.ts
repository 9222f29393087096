// What each seat was sent, for a game whose seats are not all sent the same.
import { both } from "../../client/view/presentation.js";
import type { State } from "../../game/state.js";
import type { GameEvent, Tick } from "../../simulate/tick.js";
import { Sightlines } from "../../simulate/visibility/sightlines.js";
import type { Stage } from "../match/stage.js";
import type { SentFrame, SentLog } from "../results/inspection.js";
import { logged, patchOf } from "../results/patch.js";
import { pack } from "./pack.js";
import { visible } from "./server-only.js";
import type { OpenedRecording } from "./tick-log.js";

/** Bounds the work for one excerpt: its ticks, times its seats, times the size of the whole state as JSON. */
export const MAX_SENT_WORK_BYTES = 40_000_000;
const MAX_ATTEMPTS = 6;

/** What one seat was sent of one tick. */
export interface Delivery {
  readonly tick: number;
  readonly seat: number;
  holds?: SentFrame["holds"];
  state?: State;
  readonly events: GameEvent[];
}

/** Some ticks, and the one to keep if not all of them fit. */
export interface TickRange {
  readonly firstTick: number;
  readonly lastTick: number;
  readonly focusTick: number;
}

/** At most `count` ticks of a range. What led up to the focus tells more than what followed. */
export function narrowed({ firstTick, lastTick, focusTick }: TickRange, count: number): TickRange {
  const ticks = Math.min(count, lastTick - firstTick + 1);
  const first = Math.max(firstTick, Math.min(lastTick - ticks + 1, focusTick - Math.floor(ticks * 0.75)));
  return { firstTick: first, lastTick: first + ticks - 1, focusTick };
}

/**
 * Listens to the clients of a match that has yet to run. Returns the function that gives what they decoded of the
 * ticks that are wanted, and of the last state before those.
 */
export function listenToClients(stage: Stage, isWanted: (tick: number) => boolean): () => Delivery[] {
  const { judge } = stage;
  const seats = judge.clients.map(({ seat, listener, machine }) => {
    const deliveries = new Map<number, Delivery>();
    const at = (tick: number): Delivery => {
      const delivery = deliveries.get(tick) ?? { tick, seat, events: [] };
      deliveries.set(tick, delivery);
      return delivery;
    };
    let lastTick = -1;
    const hold = (tick: number, holds: Delivery["holds"], state?: State): void => {
      if (!isWanted(lastTick) && !isWanted(tick)) deliveries.delete(lastTick);
      lastTick = tick;
      Object.assign(at(tick), { holds, state });
    };
    const driverNow = (): unknown => stage.clients[seat]?.driver;
    /** The client that holds the last snapshot. Whoever takes the seat after it starts with nothing. */
    let holder: unknown;
    const heard = both(listener, {
      // A selective snapshot is never written to again, so it needs no copy.
      snapshot({ tick, state, isWhole }) {
        holder = driverNow();
        hold(tick, isWhole === false ? "part" : "all", state);
      },
      event(event) {
        const { ops } = machine.model.events.of(event.name);
        if (isWanted(event.tick)) at(event.tick).events.push({ ...event, data: ops.clone(event.data) });
      },
    });
    Object.assign(listener, heard);
    judge.tickListeners.push(({ number }) => {
      if (holder === undefined || holder === driverNow()) return;
      holder = undefined;
      hold(number, "nothing");
    });
    return deliveries;
  });
  return () => seats.flatMap((deliveries) => [...deliveries.values()]).sort((a, b) => a.tick - b.tick);
}

/** What today's rules let each seat see of a recording's ticks. */
function allowedBy(source: OpenedRecording, seats: readonly number[], { firstTick, lastTick }: TickRange): Delivery[] {
  const { recording, model, rebuilder = model } = source;
  const sight = new Sightlines(model);
  const seenOf = (tick: Tick, seat: number): Delivery | undefined => {
    const viewer = sight.viewerOf(seat, tick.state);
    try {
      if (viewer === undefined) return undefined;
      const events = tick.events.flatMap((event) => {
        const seen = sight.sightOfEvent(viewer, event, tick);
        return seen ? [sight.shownEvent(event, seen)] : [];
      });
      return { tick: tick.number, seat, holds: "all", state: sight.seenBy(seat, tick.state), events };
    } catch {
      // The finding that the recording was saved for may be this very throw.
      return undefined;
    }
  };
  const deliveries: Delivery[] = [];
  for (const entry of recording.entries(rebuilder)) {
    if (entry.kind === "misprediction") continue;
    const { number } = entry.tick;
    if (number > lastTick) break;
    source.heartbeat?.(number);
    sight.follow(entry.tick);
    for (const seat of number < firstTick ? [] : seats) {
      const seen = entry.kind === "tick" ? seenOf(entry.tick, seat) : undefined;
      deliveries.push(seen ?? { tick: number, seat, holds: "nothing", events: [] });
    }
  }
  return deliveries;
}

function framesOf({ model, mask }: OpenedRecording, deliveries: readonly Delivery[], range: TickRange): SentFrame[] {
  const earlier = new Map<number, Delivery>();
  for (const each of deliveries) if (each.tick < range.firstTick && each.holds) earlier.set(each.seat, each);
  const within = deliveries.filter(({ tick }) => tick >= range.firstTick && tick <= range.lastTick);
  const states = new Map<number, unknown>();
  // No seat should have been sent a server-only value. They are masked all the same, in case one was.
  return [...earlier.values(), ...within].map(({ tick, seat, holds, state, events }) => {
    const before = states.get(seat);
    if (holds !== undefined) states.set(seat, state && logged(mask ? visible(model.state, state) : state));
    const told = events.flatMap(({ name, data, seat: emitter }) => {
      const { ops, serverOnly } = model.events.of(name);
      return serverOnly ? [] : [{ name, data: logged(visible(ops, data)), seat: emitter }];
    });
    const patch = state && patchOf(before, states.get(seat));
    return { tick, seat, holds, state: patch, events: told.length > 0 ? told : undefined };
  });
}

/** A `SentLog` of as much of a range as fits, packed as a tick log is. Undefined if not even one tick fits. */
export function packSent(
  source: OpenedRecording,
  seats: readonly number[],
  wanted: TickRange,
  maxBytes: number,
): string | undefined {
  const deliveries = source.deliveries ?? allowedBy(source, seats, wanted);
  const origin = source.deliveries ? "client" : source.rules === "same" ? "rules" : "changed rules";
  let ticks = wanted.lastTick - wanted.firstTick + 1;
  for (let attempt = 0; attempt < MAX_ATTEMPTS && ticks > 0; attempt++) {
    const range = narrowed(wanted, ticks);
    source.heartbeat?.(range.firstTick);
    const { firstTick, lastTick } = range;
    const log: SentLog = { source: origin, firstTick, lastTick, frames: framesOf(source, deliveries, range) };
    const packed = pack(log);
    if (packed.length <= maxBytes) return packed;
    ticks = Math.floor(((ticks * maxBytes) / packed.length) * 0.8);
  }
  return undefined;
}
