import type { InputLedger } from "../../kit/input-queue.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { Member } from "../../netcode/session/roster.js";
import type { CallObserver } from "../../simulate/call.js";
import type { RoomGuard } from "../guard/room-guard.js";
import { FATES } from "../monitoring/metrics.js";
import type { ServerContext } from "./context.js";

/** Ticks of the running match for which a client was connected, and those of them for which it was limited. */
interface LinkTicks {
  all: number;
  limited: number;
}

/** What is kept for a person's connection. */
interface Followed {
  /** How much of its totals has been counted. */
  readonly counted: Partial<InputLedger> & { skipped: number };
  /** Its member's, which outlast a reconnect. */
  readonly ticks: LinkTicks;
}

/** Moves one room's running totals into the server's metrics. */
export class RoomHealth {
  readonly #context: ServerContext;
  readonly #followed = new Map<Connection, Followed>();
  readonly #memberTicks = new WeakMap<Member, LinkTicks>();
  /** Of all clients, since the last count. */
  #newTicks: LinkTicks = { all: 0, limited: 0 };
  #droppedTicks = 0;

  constructor(context: ServerContext) {
    this.#context = context;
  }

  /** An observer that counts faults, tells `guard` which rule runs, and passes everything on to `inner`. */
  observer(guard: RoomGuard, inner: CallObserver | undefined): CallObserver {
    return {
      enter: (call) => {
        guard.call = call;
        inner?.enter(call);
      },
      exit: (call) => {
        guard.call = undefined;
        inner?.exit(call);
      },
      moved: (original, view, tick) => inner?.moved?.(original, view, tick),
      fault: (call, fault) => {
        this.#context.metrics.valueFaults.inc({ kind: fault.kind });
        inner?.fault(call, fault);
      },
    };
  }

  follow(connection: Connection, member: Member): void {
    const ticks = this.#memberTicks.get(member) ?? { all: 0, limited: 0 };
    this.#memberTicks.set(member, ticks);
    this.#followed.set(connection, { counted: { skipped: 0 }, ticks });
  }

  /** Notes which clients are limited. Call it after each tick of a running match. */
  tick(): void {
    // Iterating would allocate a pair for each client.
    this.#followed.forEach(this.#noteTick);
  }

  readonly #noteTick = ({ ticks }: Followed, { closed, flow }: Connection): void => {
    if (closed) return;
    ticks.all++;
    this.#newTicks.all++;
    if (!flow.isLimited) return;
    ticks.limited++;
    this.#newTicks.limited++;
  };

  limitedPctOf(member: Member): number | null {
    const ticks = this.#memberTicks.get(member);
    return ticks?.all ? (100 * ticks.limited) / ticks.all : null;
  }

  /** Takes one sample of each player's link. */
  sample(): void {
    const { metrics, model } = this.#context;
    for (const { closed, inputs, roundTrip } of this.#followed.keys()) {
      if (closed || inputs === null || roundTrip.smoothedMs === null) continue;
      metrics.roundTripSeconds.observe(roundTrip.smoothedMs / 1000);
      metrics.skewSeconds.observe((Math.abs(inputs.queue.skewTicks) * model.tickMs) / 1000);
    }
  }

  /** Counts what has happened since the last call. */
  count(droppedTicks: number): void {
    const { metrics, model } = this.#context;
    metrics.droppedTicks.inc(droppedTicks - this.#droppedTicks);
    this.#droppedTicks = droppedTicks;
    metrics.clientSeconds.inc(this.#newTicks.all / model.game.tickRate);
    metrics.limitedSeconds.inc(this.#newTicks.limited / model.game.tickRate);
    this.#newTicks = { all: 0, limited: 0 };
    for (const [connection, { counted }] of this.#followed) {
      const growth = (key: keyof InputLedger): number => {
        const before = counted[key] ?? 0;
        // A lost input becomes a late one if it turns up, and a counter cannot go back.
        counted[key] = Math.max(before, connection.inputs?.queue.ledger[key] ?? 0);
        return counted[key] - before;
      };
      for (const fate of FATES) metrics.inputs.inc({ fate }, growth(fate));
      metrics.playerTicks.inc(growth("ticks"));
      metrics.missedTicks.inc(growth("missedTicks"));
      metrics.skippedSnapshots.inc(connection.flow.skipped - counted.skipped);
      counted.skipped = connection.flow.skipped;
      if (connection.isLeaving) metrics.refusals.inc({ reason: "behind" });
      if (connection.closed || connection.isLeaving) this.#followed.delete(connection);
    }
  }
}
