import type { Model } from "../../game/model.js";
import type { ServerMatch } from "../../netcode/server-match.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";

/** A player whose newest acknowledged snapshot is older than this has fallen behind. */
const MAX_LAG_MS = 250;
/** Enough history for a player who keeps up: its claims start within that lag, and arrive soon after. */
const SHORT_JOURNAL_MS = 1000;

/** Keeps a room's journal short while every player keeps up: a long one is most of a room's memory, and slow to write. */
export class JournalTrimmer {
  readonly #match: ServerMatch;
  /** False with peers or selective snapshots, where acknowledgements do not show which ticks a claim starts from. */
  readonly #applies: boolean;
  readonly #maxLagTicks: number;
  readonly #lagSnapshots: number;
  readonly #shortTicks: number;
  readonly #longTicks: number;
  #keepAllUntilTick = 0;

  constructor(model: Model, match: ServerMatch) {
    this.#match = match;
    this.#applies = !model.hasPeers && !model.isSelective;
    this.#maxLagTicks = model.ticksIn(MAX_LAG_MS);
    this.#lagSnapshots = (model.netcode.snapshotRate * MAX_LAG_MS) / 1000;
    this.#shortTicks = Math.max(model.ticksIn(SHORT_JOURNAL_MS), model.historyTicks + 1);
    this.#longTicks = model.ticksIn(JOURNAL_MS);
  }

  /** Call it after each tick. */
  trim(tick: number): void {
    if (!this.#applies) return;
    for (const { seat, connection } of this.#match.roster.members) {
      if (seat === null || (connection !== null && tick - connection.baseTick <= this.#maxLagTicks)) continue;
      // A newcomer has had no chance to acknowledge anything, and is not behind.
      const isNew = connection !== null && connection.baseTick < 0 && connection.sentSequence <= this.#lagSnapshots;
      if (!isNew) this.#keepAllUntilTick = tick + this.#longTicks;
    }
    if (tick >= this.#keepAllUntilTick) this.#match.journal.forgetBefore(tick - this.#shortTicks);
  }
}
