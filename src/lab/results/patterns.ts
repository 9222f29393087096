import { describeExplanation, mispredicted } from "../../explain/describe.js";
import type { Explanation } from "../../explain/explanation.js";
import { generalPath } from "../../schema/diff.js";
import type { CorrectionPattern } from "./check-report.js";
import type { MatchSpec } from "./match-spec.js";

/** The most patterns that are kept. Corrections that fit none of them are still counted by cause. */
const MAX_PATTERNS = 2000;

const distinct = (names: readonly string[]): string[] => [...new Set(names)];
const paths = (changes: readonly { path: string }[]): string[] =>
  distinct(changes.map(({ path }) => generalPath(path)));

function keyOf({ causes, fields, evidence }: Omit<CorrectionPattern, "example" | "count">): string {
  return `${causes}|${fields}|${evidence.wrote}|${evidence.events}|${evidence.read}|${evidence.guessed}|${evidence.seen}|${evidence.sites}`;
}

/** Corrections, counted by what they have in common. The example of each is the first that was added. */
export class Patterns {
  readonly #byKey = new Map<string, CorrectionPattern>();

  /** The most frequent first. */
  get all(): CorrectionPattern[] {
    return [...this.#byKey.values()].sort((a, b) => b.count - a.count);
  }

  add(explanation: Explanation, { seed, network, mode }: Pick<MatchSpec, "seed" | "network" | "mode">): void {
    const { cause, causes, reasons, seat, tick } = explanation;
    const writes = reasons.flatMap(({ write }) => write ?? []);
    const read = paths(reasons.flatMap((reason) => reason.read ?? [])).sort();
    const guessed = paths(reasons.flatMap((reason) => reason.guessed ?? [])).sort();
    const fields = paths(mispredicted(explanation));
    const seen = paths(explanation.seen.filter(({ isDiscrete }) => isDiscrete)).filter(
      (path) => !fields.includes(path),
    );
    const evidence = {
      wrote: paths(writes.map(({ change }) => change)).sort(),
      events: distinct(writes.flatMap(({ events }) => events)).sort(),
      ...(read.length > 0 && { read }),
      ...(guessed.length > 0 && { guessed }),
      ...(seen.length > 0 && { seen: seen.sort() }),
    };
    const shape = { cause, causes: [...causes], fields, evidence };
    this.count(shape, () => ({ seed, tick, seat, network, mode, explanation: describeExplanation(explanation) }));
  }

  /** Counts one correction. `example` is called only for the first of its pattern. */
  count(shape: Omit<CorrectionPattern, "example" | "count">, example: () => CorrectionPattern["example"]): void {
    const known = this.#byKey.get(keyOf(shape));
    if (known !== undefined) known.count++;
    else this.merge({ ...shape, count: 1, example: example() });
  }

  merge(pattern: CorrectionPattern): void {
    const key = keyOf(pattern);
    const known = this.#byKey.get(key);
    if (known !== undefined) known.count += pattern.count;
    // A rare kind of cause must not be crowded out by the variety of a common one.
    else if (this.#byKey.size < MAX_PATTERNS || !this.#hasCause(pattern)) this.#byKey.set(key, { ...pattern });
  }

  #hasCause({ cause }: CorrectionPattern): boolean {
    for (const pattern of this.#byKey.values()) if (pattern.cause === cause) return true;
    return false;
  }
}
