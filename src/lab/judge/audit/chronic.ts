import type { Explanation } from "../../../explain/explanation.js";
import type { LoadedConfig } from "../../../project/config/config.js";
import { generalPath } from "../../../schema/diff.js";
import type { FaultLog } from "../../faults/fault-log.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";

/** By default, a field may be corrected in this share of a player's snapshots. */
const DEFAULT_BUDGET_PCT = 50;
/** With fewer snapshots than this, two seconds at the usual rate, the share that was corrected means little. */
const MIN_SNAPSHOTS = 40;

/** Finds the fields of one player that `step` writes so often that prediction is mostly wrong. */
export class ChronicWatch {
  snapshots = 0;
  /** By general path. */
  readonly #fields = new Map<string, { corrections: number; tick: number; path: string }>();

  add({ reasons }: Explanation): void {
    const counted = new Set<string>();
    for (const { cause, write, tick } of reasons) {
      if (cause !== "authority" || write === undefined) continue;
      const field = generalPath(write.change.path);
      const seen = this.#fields.get(field) ?? { corrections: 0, tick, path: write.change.path };
      if (!counted.has(field)) seen.corrections++;
      counted.add(field);
      this.#fields.set(field, seen);
    }
  }

  close(seat: number, { budgets }: LoadedConfig, faults: FaultLog): void {
    if (this.snapshots < MIN_SNAPSHOTS) return;
    const budget = budgets?.correctedSnapshotsPct;
    const budgetOf = (field: string): number =>
      (typeof budget === "object" ? budget[field.split(/[.[]/)[0] as string] : budget) ?? DEFAULT_BUDGET_PCT;
    const over = [...this.#fields]
      .map(([field, seen]) => ({ ...seen, field, pct: (100 * seen.corrections) / this.snapshots }))
      .filter(({ field, pct }) => pct > budgetOf(field))
      .sort((a, b) => b.pct - a.pct);
    const [worst, ...rest] = over;
    if (worst === undefined) return;
    const names = rest.map(({ field }) => field).join(", ");
    const others = rest.length === 0 ? "" : ` So ${rest.length > 1 ? "are" : "is"} ${names}.`;
    faults.add({
      kind: "chronic-correction",
      // All such fields share one key, because one bug, such as gravity in `step`, may write several.
      about: "",
      tick: worst.tick,
      field: `players[${seat}].${worst.path}`,
      where: whereOn(SERVER, "step"),
      message:
        `step writes ${worst.field} so often that it is corrected in ${Math.round(worst.pct)}% of a player's ` +
        `snapshots, and the budget is ${budgetOf(worst.field)}%.${others}`,
    });
  }
}
