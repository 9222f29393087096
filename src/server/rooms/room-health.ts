import type { InputLedger } from "../../kit/input-queue.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { CallObserver } from "../../simulate/call.js";
import type { RoomGuard } from "../guard/room-guard.js";
import { FATES } from "../monitoring/metrics.js";
import type { ServerContext } from "./context.js";

/** Moves one room's running totals into the server's metrics. */
export class RoomHealth {
  readonly #context: ServerContext;
  /** People's connections, each with what of its ledger has been counted. */
  readonly #counted = new Map<Connection, Partial<InputLedger>>();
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
      fault: (call, fault) => {
        this.#context.metrics.valueFaults.inc({ kind: fault.kind });
        inner?.fault(call, fault);
      },
    };
  }

  follow(connection: Connection): void {
    this.#counted.set(connection, {});
  }

  /** Takes one sample of each player's link. */
  sample(): void {
    const { metrics, model } = this.#context;
    for (const { closed, inputs, roundTrip } of this.#counted.keys()) {
      if (closed || inputs === null || roundTrip.smoothedMs === null) continue;
      metrics.roundTripSeconds.observe(roundTrip.smoothedMs / 1000);
      metrics.skewSeconds.observe((Math.abs(inputs.queue.skewTicks) * model.tickMs) / 1000);
    }
  }

  /** Counts what has happened since the last call. */
  count(droppedTicks: number): void {
    const { metrics } = this.#context;
    metrics.droppedTicks.inc(droppedTicks - this.#droppedTicks);
    this.#droppedTicks = droppedTicks;
    for (const [connection, counted] of this.#counted) {
      const growth = (key: keyof InputLedger): number => {
        const before = counted[key] ?? 0;
        // A lost input becomes a late one if it turns up, and a counter cannot go back.
        counted[key] = Math.max(before, connection.inputs?.queue.ledger[key] ?? 0);
        return counted[key] - before;
      };
      for (const fate of FATES) metrics.inputs.inc({ fate }, growth(fate));
      metrics.playerTicks.inc(growth("ticks"));
      metrics.missedTicks.inc(growth("missedTicks"));
      if (connection.closed) this.#counted.delete(connection);
    }
  }
}
