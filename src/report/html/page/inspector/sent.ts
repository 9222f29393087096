import type { SentFrame, SentLog } from "../../../../lab/results/inspection.js";
import { patched } from "../../../../lab/results/patch.js";

/** What one seat had been sent of the state by some tick. */
export interface Held {
  /** The tick that the state is of. */
  readonly tick: number;
  /** As a log holds it. */
  readonly state: unknown;
  readonly isPartial: boolean;
}

/** A `SentLog`, unpacked so that any seat and tick can be looked up. */
export class SentStates {
  readonly #log: SentLog;
  /** By seat, and then from the log's first tick. A seat is unpacked when it is first asked for. */
  readonly #seats = new Map<number | null, { held: Held | undefined; events: SentFrame["events"] }[]>();

  constructor(log: SentLog) {
    this.#log = log;
  }

  heldAt(tick: number, seat: number | null): Held | undefined {
    return this.#ticksOf(seat)[tick - this.#log.firstTick]?.held;
  }

  eventsAt(tick: number, seat: number | null): SentFrame["events"] {
    return this.#ticksOf(seat)[tick - this.#log.firstTick]?.events;
  }

  /** Says exactly what is shown of a seat at a tick, or why nothing is. */
  captionAt(tick: number, seat: number | null): string {
    const { source, firstTick, lastTick } = this.#log;
    const held = this.heldAt(tick, seat);
    if (tick < firstTick || tick > lastTick)
      return `The page has what seats were sent only for ticks ${firstTick} to ${lastTick}.`;
    if (source === "client") {
      if (held === undefined) return `Seat ${seat} had no client at this tick, or one with no snapshot yet.`;
      const snapshot = held.tick === tick ? "this tick" : `tick ${held.tick}, its last up to this tick`;
      const budget = held.isPartial ? " The byte budget left some things out, or as they were." : "";
      return `What seat ${seat}'s client held after the snapshot of ${snapshot}.${budget}`;
    }
    if (held === undefined) return `Seat ${seat} has no player at this tick, or what it may see cannot be worked out.`;
    const rules = source === "rules" ? "the rules" : "today's rules, which are not the recorded ones,";
    return `What ${rules} let seat ${seat} see. Its client may have held less, through loss or a byte budget.`;
  }

  #ticksOf(seat: number | null) {
    const known = this.#seats.get(seat);
    if (known !== undefined) return known;
    const { firstTick, lastTick, frames } = this.#log;
    const own = frames.filter((frame) => frame.seat === seat);
    let [next, held]: [number, Held | undefined] = [0, undefined];
    const ticks = Array.from({ length: lastTick - firstTick + 1 }, (_, index) => {
      let events: SentFrame["events"];
      for (let frame = own[next]; frame !== undefined && frame.tick <= firstTick + index; frame = own[++next]) {
        if (frame.tick === firstTick + index) events = frame.events;
        if (frame.holds === "nothing") held = undefined;
        else if (frame.holds !== undefined)
          held = { tick: frame.tick, state: patched(held?.state, frame.state), isPartial: frame.holds === "part" };
      }
      return { held, events };
    });
    this.#seats.set(seat, ticks);
    return ticks;
  }
}
