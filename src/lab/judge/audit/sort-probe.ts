import type { State } from "../../../game/state.js";
import type { Site } from "../../../project/sites.js";
import { RuleError } from "../../../simulate/call.js";
import type { Tick } from "../../../simulate/tick.js";
import type { FaultLog } from "../../faults/fault-log.js";
import type { Machine } from "../../machine/machine.js";
import { type Sorter, watchSorts } from "../../machine/sort-watch.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";
import { FLAWS, type Flaw, flawOf, mergeSorted } from "./comparators.js";
import type { Instance } from "./twin.js";

/** A comparator is examined in the first ticks that use it, and then in one of every few. A prime fits no game's rhythm. */
const FIRST_TICKS = 64;
const TICK_STRIDE = 7;
/** Once one comparator has been examined on this many items in a tick, its other sorts in that tick are let pass. */
const MAX_ITEMS = 512;

const FIXES: Partial<Record<Flaw, string>> = {
  unsteady: "To shuffle, swap each item with one that ctx.random() picks, or draw a key for each item before the sort.",
  nan: "Give every item a number to be compared by, or filter out those that have none.",
  intransitive: "Compute one key for each item, such as Math.round(a.x), and return the difference of the keys.",
  tie: "Return 0 for a tie, as a.x - b.x does, or break the tie by id or seat.",
};

/** A sort whose comparator has a flaw. */
interface Suspect {
  readonly flaw: Flaw;
  readonly site: Site | null;
  /** The rule that sorted, or undefined for a module that was loading. */
  readonly rule: string | undefined;
}

/**
 * Finds comparators that contradict themselves. That takes more calls of the comparator, which may draw random numbers,
 * so the host only says when it has sorted, and the tick is run again on an instance that serves nothing else.
 *
 * A tie that does not give 0, and any flaw in a sort at load, is a fault only if another engine's order changes a tick.
 */
export class SortProbe {
  readonly #faults: FaultLog;
  #instance!: Instance;
  /** Comparators are told apart by their source text, which all instances share. */
  readonly #uses = new Map<string, { ticks: number; lastTick: number }>();
  readonly #examinedItems = new Map<string, number>();
  readonly #reported = new Set<string>();
  /** Those that wait for another engine's order to change a tick. */
  readonly #suspects = new Map<string, Suspect>();
  /** Whether a suspect's sorts get the other engine's order. */
  #reorders: (source: string) => boolean = () => true;
  #isDue = false;
  #tick = 0;

  static async create(host: Machine, faults: FaultLog, load: () => Promise<Instance>): Promise<SortProbe> {
    const probe = new SortProbe(faults);
    watchSorts(probe.#examine);
    const loading = load();
    watchSorts();
    probe.#instance = await loading;
    probe.#instance.machine.sorter = probe.#examine;
    host.sorter = probe.#note;
    return probe;
  }

  private constructor(faults: FaultLog) {
    this.#faults = faults;
  }

  /** Call it after each tick of the host. `isSteady` says that no instance has differed from the host for another reason. */
  watch(previous: State, tick: Tick, isSteady: boolean): void {
    this.#tick = tick.number;
    // What was sorted may be kept, as derived data is, and show in a tick that sorts nothing.
    const isDue = this.#isDue || (this.#suspects.size > 0 && tick.number % TICK_STRIDE === 0);
    this.#isDue = false;
    if (!isDue) return;
    const rerun = (reorders: (source: string) => boolean) => {
      this.#reorders = reorders;
      this.#examinedItems.clear();
      return this.#instance.twin.rerun(previous, tick);
    };
    const outcome = rerun(() => true);
    if (outcome === undefined || this.#suspects.size === 0 || !isSteady) return;
    const suspects = [...this.#suspects];
    const isKept = rerun(() => false) !== undefined;
    // The extra calls of a comparator that is already reported, or chance, may be why it still differs.
    if (isKept && (this.#reported.size > 0 || this.#instance.machine.ambientRules.size > 0)) return;
    const culprit = isKept
      ? (suspects.find(([, { flaw }]) => flaw !== "tie") ?? suspects[0])
      : suspects.find(([source]) => rerun((other) => other === source) !== undefined);
    if (culprit !== undefined) this.#report(...culprit, outcome instanceof RuleError ? null : outcome.field);
  }

  readonly #note: Sorter = (_list, compare, sort) => {
    const source = String(compare);
    const use = this.#uses.get(source) ?? { ticks: 0, lastTick: Number.NaN };
    if (use.lastTick !== this.#tick && !this.#reported.has(source)) {
      this.#uses.set(source, use);
      use.lastTick = this.#tick;
      this.#isDue ||= use.ticks < FIRST_TICKS || use.ticks % TICK_STRIDE === 0;
      use.ticks++;
    }
    return sort(compare);
  };

  readonly #examine: Sorter = (list, compare, sort) => {
    const source = String(compare);
    if (this.#reported.has(source)) return sort(compare);
    // Every engine puts undefined last, without asking the comparator.
    const items = Array.from(list).filter((item) => item !== undefined);
    const sorted = sort(compare);
    const examined = this.#examinedItems.get(source) ?? 0;
    this.#examinedItems.set(source, examined + items.length);
    const flaw = examined < MAX_ITEMS ? flawOf(Array.from(sorted).slice(0, items.length), compare) : undefined;
    if (flaw !== undefined && flaw !== this.#suspects.get(source)?.flaw) {
      const rule = this.#instance?.machine.lastCall?.rule;
      const suspect = { flaw, rule, site: this.#faults.siteOf(new Error()) };
      if (flaw === "tie" || rule === undefined) this.#suspects.set(source, suspect);
      else this.#report(source, suspect, null);
    }
    if (this.#suspects.has(source) && this.#reorders(source)) Object.assign(sorted, mergeSorted(items, compare));
    return sorted;
  };

  #report(source: string, { flaw, site, rule }: Suspect, field: string | null): void {
    this.#reported.add(source);
    this.#suspects.delete(source);
    this.#faults.add({
      kind: "bad-comparator",
      site,
      field,
      tick: this.#tick,
      message: `${rule ?? "A module"} sorts with a comparator that ${FLAWS[flaw]}, so each engine gives its own order.`,
      ...(flaw in FIXES && { fix: FIXES[flaw] }),
      ...(rule !== undefined && { where: whereOn(SERVER, rule) }),
    });
  }
}
