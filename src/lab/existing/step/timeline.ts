// Proves the cause of a correction. One replay leads from the server's state to both of the client's predictions: to the
// old one with every addition off, and to the new one with every addition on. The fewest that give the new one are its causes.
import type { AnyCause } from "../../../explain/explanation.js";
import { minimise } from "../../../explain/minimise.js";
import { describeChanges, describeValue, listed } from "../../../schema/describe-changes.js";
import type { Change } from "../../../schema/diff.js";
import { generalPath } from "../../../schema/diff.js";
import type { Residue } from "./anchors.js";
import type { Input } from "./ledger.js";
import { ReplayError, type Replayer, type Slots } from "./replayer.js";
import type { Call, Entry, Write } from "./server-history.js";
import { isObject, lend } from "./state-copy.js";
import { applyChange, type Counts, changesBetween, isSame, valueAt } from "./state-diff.js";

/** A call of a client's, which is always for an input of its own. */
export type Prediction = Call & { readonly input: Input };

/** One thing that the client could not know. */
export interface Reason {
  readonly cause: AnyCause;
  readonly text: string;
  readonly write?: Write;
  readonly read?: readonly string[];
}

/** The two predictions, and what the server did between the states that they started from. */
export interface Story {
  /** The server's state behind the old prediction, and how the client's differed from it. */
  readonly start: unknown;
  readonly startResidues: readonly Residue[];
  readonly entries: readonly Entry[];
  readonly endResidues: readonly Residue[];
  /** The first input that the new prediction stepped. */
  readonly next: number;
  readonly old: readonly Prediction[];
  readonly fresh: readonly Prediction[];
  readonly predicted: unknown;
  readonly settled: unknown;
  /** Why the old prediction lacks inputs that the server stepped, if it does. */
  readonly gap: Reason;
}

/** Things of one kind are switched together, so that a long outage costs no more replays than a short one. */
interface Addition {
  on: boolean;
  readonly inputs: Set<number>;
  readonly reason: (inputs: string) => Reason;
}

const MISSES = {
  lost: ["input-lost", "never arrived"],
  late: ["input-late", "arrived too late"],
  evicted: ["input-evicted", "arrived and never got a step"],
} as const;
const OWN_WRITES = "own writes";

export const unexplained = (text: string): Reason => ({ cause: "unexplained", text });

export class Timeline {
  readonly #replayer: Replayer;
  readonly #slots: { readonly state: number; readonly input: number };
  readonly #story: Story;
  readonly #additions = new Map<string, Addition>();
  readonly #roundings = new Set<Addition>();
  readonly #steps: ((state: unknown) => unknown)[] = [];
  /** How many of the old prediction's calls have their place. */
  #placed = 0;

  constructor(replayer: Replayer, slots: { readonly state: number; readonly input: number }, story: Story) {
    this.#replayer = replayer;
    this.#slots = slots;
    this.#story = story;
    const { startResidues, entries, endResidues, next, fresh, gap } = story;
    for (const residue of startResidues) this.#addResidue(residue, false);
    for (const entry of entries) this.#addEntry(entry);
    this.#addDropped(next);
    // With nothing to replay, the old prediction may end after what the client wrote before its next call.
    if (fresh.length === 0) this.#addOwnWrites(story.predicted);
    for (const residue of endResidues) this.#addResidue(residue, true);
    for (const call of fresh) {
      this.#addDropped(call.input.number);
      if (!this.#addPair(call, "the replay"))
        this.#addCall(
          call,
          this.#addition("gap", () => gap),
          true,
        );
    }
  }

  /** In the order in which they happened, but with roundings last. `counts` tells the fields that both sides have. */
  reasons(counts: Counts): Reason[] {
    const { predicted, settled } = this.#story;
    const all = [...this.#additions.values()];
    try {
      for (const [kept, wanted, who] of [
        [all, settled, "new"],
        [[], predicted, "old"],
      ] as const) {
        const changes = changesBetween(this.#replay(kept), wanted, counts);
        const how = describeChanges(changes, "the replay got", "the client got");
        if (changes.length > 0) return [unexplained(`the client's ${who} prediction does not replay (${how})`)];
      }
    } catch (error) {
      if (error instanceof ReplayError) return [unexplained(`in the replay, the step threw ${error.message}`)];
      throw error;
    }
    const needed = minimise(all, (kept) => {
      try {
        return isSame(this.#replay(kept), settled, counts);
      } catch (error) {
        if (error instanceof ReplayError) return false;
        throw error;
      }
    });
    if (needed.length === 0) return [unexplained("the same replay gave another result when it was run again")];
    // What the client writes itself follows from its state, so it is a cause only where nothing else is.
    const others = needed.filter((addition) => addition !== this.#additions.get(OWN_WRITES));
    return (others.length > 0 ? others : needed)
      .toSorted((a, b) => Number(this.#roundings.has(a)) - Number(this.#roundings.has(b)))
      .map(({ inputs, reason }) => reason(inputs.size === 1 ? `input ${[...inputs]}` : `${inputs.size} inputs`));
  }

  #replay(kept: readonly Addition[]): unknown {
    for (const addition of this.#additions.values()) addition.on = kept.includes(addition);
    return this.#steps.reduce((state, step) => step(state), lend(this.#story.start));
  }

  #addition(key: string, reason: Addition["reason"], input?: Input): Addition {
    const addition = this.#additions.get(key) ?? { on: true, inputs: new Set(), reason };
    this.#additions.set(key, addition);
    if (input !== undefined) addition.inputs.add(input.number);
    return addition;
  }

  #addChange(change: Change, addition: Addition, whenOn: boolean): void {
    this.#steps.push((state) => (addition.on === whenOn ? applyChange(state, change) : state));
  }

  #addCall({ slots }: Call, addition: Addition, whenOn: boolean): void {
    this.#steps.push((state) => (addition.on === whenOn ? this.#replayer.run(state, slots) : state));
  }

  #addWrite(write: Write): void {
    const { change, site, moment } = write;
    const reason = (): Reason => {
      const events = moment?.events.length ? ` (${listed([...new Set(moment.events)], ", ", "event")})` : "";
      return {
        cause: "authority",
        write,
        text: `the server set ${change.path}${site ? ` at ${site.site}` : ""}${events}`,
      };
    };
    this.#addChange(change, this.#addition(`write ${generalPath(change.path)} ${site?.site}`, reason), true);
  }

  #addResidue({ change, kind, write }: Residue, isNew: boolean): void {
    const [had, got] = [change.before, change.after].map(describeValue);
    const reason = (): Reason => {
      if (write !== undefined) {
        const text = `the server set ${change.path}${write.site ? ` at ${write.site.site}` : ""}`;
        return { cause: "authority", write, text };
      }
      if (kind === "foreign")
        return unexplained(`the client went on from ${change.path} = ${got}, where the server had ${had}`);
      const what = kind === "rounded" ? `arrived as ${got}` : `was left out, so the client had ${got}`;
      return { cause: "wire", text: `${change.path} ${what} where the server had ${had}` };
    };
    const addition = this.#addition(`${kind} ${generalPath(change.path)}`, reason);
    if (kind !== "rounded") {
      this.#addChange(change, addition, isNew);
      return;
    }
    // Only the server's own number is rounded. To overwrite any other would hide whatever had led to the server's.
    this.#roundings.add(addition);
    this.#steps.push((state) =>
      addition.on === isNew && isSame(valueAt(state, change.keys), change.before) ? applyChange(state, change) : state,
    );
  }

  #addEntry(entry: Entry): void {
    if (entry.kind !== "call") {
      for (const write of entry.writes) this.#addWrite(write);
      return;
    }
    const { input, turn } = entry;
    const isAhead = input !== undefined && input.number >= this.#story.next;
    if (input !== undefined && !isAhead && (turn === "first" || turn === "again")) {
      this.#addDropped(input.number);
      if (this.#addPair(entry, "the server")) return;
    }
    const filled = (): Reason => ({ cause: "input-filled", text: "the server stepped a repeated or invented input" });
    const addition =
      turn === "filled" || turn === "again"
        ? this.#addition("filled", filled)
        : turn === "first" && !isAhead
          ? this.#addition("gap", () => this.#story.gap)
          : this.#reordered(input);
    this.#addCall(entry, addition, true);
  }

  #reordered(input: Input | undefined): Addition {
    const reason = (inputs: string): Reason => ({
      cause: "input-reordered",
      text: `the server stepped ${inputs} out of order or twice`,
    });
    return this.#addition("reordered", reason, input);
  }

  /** Places the old calls before an input's, which the server did not make there. */
  #addDropped(before: number): void {
    while ((this.#story.old[this.#placed]?.input.number ?? before) < before) {
      const call = this.#takeOld();
      const { input } = call;
      const [cause, what] = MISSES[input.miss];
      const addition =
        input.steppedAtMs === undefined
          ? this.#addition(cause, (inputs) => ({ cause, text: `${inputs} ${what}` }), input)
          : this.#reordered(input);
      this.#addCall(call, addition, false);
    }
  }

  /** Places a call for the same input as the next old call, if it is. */
  #addPair({ input, slots }: Call, who: string): boolean {
    if (this.#story.old[this.#placed]?.input !== input) return false;
    const own = this.#takeOld().slots;
    const switches = Array.from({ length: Math.max(slots.length, own.length) }, (_, index) => {
      const [theirs, ours] = [slots[index], own[index]];
      if (index === this.#slots.state || (!isObject(theirs) && Object.is(theirs, ours))) return undefined;
      if (index !== this.#slots.input) return this.#viewOf(index, ours, theirs, who);
      if (isSame(theirs, ours)) return undefined;
      const text = (): string => describeChanges(changesBetween(ours, theirs), "sent", "stepped");
      return this.#addition("input", () => ({
        cause: "wire",
        text: `input ${input?.number} changed on its way (${text()})`,
      }));
    });
    this.#steps.push((state) => {
      const chosen: Slots = switches.map((addition, index) => (addition?.on ? slots : own)[index]);
      return this.#replayer.run(state, chosen);
    });
    return true;
  }

  #viewOf(index: number, ours: unknown, theirs: unknown, who: string): Addition {
    const name = index === 0 ? "this" : `argument ${index - 1}`;
    return this.#addition(`view ${index} ${isSame(ours, theirs)}`, () => {
      const changes = changesBetween({ [name]: ours }, { [name]: theirs }).map((change) => ({
        ...change,
        path: change.path.replace(/^\["(.*?)"\]/, "$1"),
      }));
      const read = changes.length === 0 ? [name] : changes.map(({ path }) => generalPath(path));
      const how = describeChanges(changes, "the client had", `${who} had`) || `${name} differed`;
      return { cause: "stale-view", read, text: `the step read a value that had changed (${how})` };
    });
  }

  /** The next call of the old prediction, after what the client wrote before it. */
  #takeOld(): Prediction {
    const call = this.#story.old[this.#placed] as Prediction;
    this.#addOwnWrites(call.before);
    this.#placed++;
    return call;
  }

  /** Places what the client wrote to get to a state from the last call that has its place. */
  #addOwnWrites(state: unknown): void {
    const last = this.#story.old[this.#placed - 1];
    for (const change of last === undefined ? [] : changesBetween(last.after, state)) {
      const reason = (): Reason =>
        unexplained(`the client changed ${change.path} outside the step, and the server did not`);
      this.#addChange(change, this.#addition(OWN_WRITES, reason), false);
    }
  }
}
