// Reads one client's calls of the step as predictions and rewinds, and has each correction explained.
import { CorrectionMonitor } from "../../../kit/correction-monitor.js";
import type { Site } from "../../../project/sites.js";
import { describeChanges, listed } from "../../../schema/describe-changes.js";
import { type Change, generalPath } from "../../../schema/diff.js";
import type { CorrectionPattern } from "../../results/check-report.js";
import type { SeatHealth } from "../../results/seat-health.js";
import { type Anchor, anchorOf, type Restart } from "./anchors.js";
import type { SeatContext } from "./ledger.js";
import type { Replayer } from "./replayer.js";
import type { Entry, ServerHistory } from "./server-history.js";
import { type Counts, changesBetween, fieldsOf, isSame, sizeOf, valueAt } from "./state-diff.js";
import { type Prediction, type Reason, Timeline, unexplained } from "./timeline.js";

/** A call is read this long after it was made, when the server has shown what it did at that time. */
const DELAY_MS = 1500;
/** A client that gives up inputs of this age has started afresh. Giving up newer ones is a bug. */
const GIVE_UP_MS = 1000;
/** A client that never rewinds keeps up to twice this many calls. */
const MAX_CHAIN = 600;

/**
 * A call of the client's. `hasNews` is whether a packet came since the one before, when its state was `known`.
 * `heardMs` is when the server sent the newest packet that had come.
 */
export type ClientCall = Prediction & { readonly hasNews: boolean; readonly known: unknown; readonly heardMs: number };

/** What the rewinds of all seats share. */
export interface RewindContext extends SeatContext {
  readonly replayer: Replayer;
  readonly slots: { readonly state: number; readonly input: number };
  corrected(
    seat: number,
    atMs: number,
    pattern: Omit<CorrectionPattern, "count" | "example">,
    text: () => string,
  ): void;
}

/** An unbroken run of calls, and the state that it started from. */
interface Chain {
  readonly calls: Prediction[];
  restart: Restart;
  /** Whether that state may be the client's own invention. */
  isFirst: boolean;
  anchor?: Anchor | undefined;
  gap?: Reason | undefined;
}

export class Rewinds {
  /** The line from which the client calls the step as it replays. */
  site: Site | null | undefined;
  readonly #seat: number;
  readonly #health: SeatHealth;
  readonly #history: ServerHistory;
  readonly #context: RewindContext;
  readonly #monitor = new CorrectionMonitor();
  readonly #waiting: ClientCall[] = [];
  readonly #fields = { client: new Set<string>(), stepped: new Set<string>() };
  readonly #isShared: Counts = (field) => this.#fields.client.has(field) && this.#history.fields.has(field);
  readonly #isPredicted: Counts = (field) => this.#fields.stepped.has(field) && this.#isShared(field);
  #chain: Chain | undefined;
  /** While a rewind is being read: the chain that it replaces. */
  #replaced: Chain | undefined;
  /** The newest of the server's entries that the client is known to have had. */
  #newestIndex = -1;

  constructor(seat: number, health: SeatHealth, history: ServerHistory, context: RewindContext) {
    this.#seat = seat;
    this.#health = health;
    this.#history = history;
    this.#context = context;
  }

  add(call: ClientCall): void {
    const waiting = this.#waiting;
    waiting.push(call);
    if ((waiting[0] as ClientCall).atMs > call.atMs - 1.25 * DELAY_MS) return;
    const due = waiting.findIndex(({ atMs }) => atMs > call.atMs - DELAY_MS);
    for (const each of waiting.splice(0, due)) this.#read(each);
  }

  /** Reads all that waits. A later call starts afresh. */
  close(): void {
    for (const each of this.#waiting.splice(0)) this.#read(each);
    this.#endRewind();
    this.#chain = undefined;
  }

  #read(call: ClientCall): void {
    this.#learnFields(call);
    const { number } = call.input;
    const head = this.#replaced?.calls.at(-1)?.input.number ?? 0;
    const chain = this.#chain;
    const last = chain?.calls.at(-1);
    if (chain === undefined || last === undefined) {
      this.#begin(call, [], true);
      return;
    }
    const isUnbroken = isSame(last.after, call.before);
    const isRepeat = number === last.input.number;
    const goesBack =
      number < last.input.number || (isRepeat && (!isUnbroken || (call.hasNews && isSame(last.before, last.after))));
    if (goesBack || number > head) this.#endRewind();
    if (goesBack) {
      this.#replaced = chain;
      this.#begin(call, [last.after, chain.calls.find(({ input }) => input === call.input)?.before], false);
    } else if (isUnbroken || !call.hasNews || !this.#adopts(chain, call)) this.#extend(chain, call);
  }

  #begin(call: Prediction, own: readonly unknown[], isFirst: boolean): Chain {
    this.#chain = { calls: [call], restart: restartAt(call, own), isFirst };
    return this.#chain;
  }

  #extend(chain: Chain, call: Prediction): void {
    if (chain.calls.push(call) < 2 * MAX_CHAIN) return;
    chain.calls.splice(0, MAX_CHAIN);
    const [first] = chain.calls as [Prediction];
    // The server may step that input later than the client did, so time sets no limit.
    const restart = { ...restartAt(first, [first.before]), atMs: call.atMs };
    Object.assign(chain, { restart, anchor: undefined, gap: undefined });
  }

  /** Whether a state that changed between two inputs is one of the server's. If so, it is a rewind with nothing to replay. */
  #adopts(old: Chain, call: ClientCall): boolean {
    const changes = changesBetween(call.known, call.before, this.#isShared);
    if (changes.length === 0) return false;
    const anchor = anchorOf(this.#history, restartAt(call, [call.known]), this.#isPredicted);
    // A client that foresees a write of the server's has that state before any packet can have brought it.
    if (anchor !== undefined && anchor.entry.atMs > call.heardMs) return false;
    const isOwn = ({ path }: Change): boolean =>
      anchor?.residues.some(({ change, kind }) => change.path === path && ["foreign", "left-out"].includes(kind)) ??
      true;
    if (changes.every(isOwn)) return false;
    const chain = this.#begin(call, [call.known], false);
    chain.anchor = anchor;
    this.#correct(old, chain, [], changes, (old.calls.at(-1) as Prediction).after, call.before);
    return true;
  }

  #endRewind(): void {
    const [old, chain] = [this.#replaced, this.#chain];
    this.#replaced = undefined;
    if (old === undefined || chain === undefined) return;
    const end = chain.calls.at(-1) as Prediction;
    if (chain.restart.next < old.restart.next && !old.isFirst) this.#gapOf(chain, old);
    const predicted = old.calls.findLast(({ input }) => input === end.input);
    if (predicted === undefined || isSame(predicted.after, end.after, this.#isShared)) return;
    const changes = changesBetween(predicted.after, end.after, this.#isShared);
    const { calls } = chain;
    const before = old.calls.find(({ input }) => input === calls[0]?.input)?.before;
    // A write between replayed calls cannot be repeated on another state, so such a rewind is explained up to its start.
    const hasWrites = calls.some((call, index) => index > 0 && !isSame(calls[index - 1]?.after, call.before));
    if (hasWrites && before !== undefined) this.#correct(old, chain, [], changes, before, chain.restart.state);
    else this.#correct(old, chain, calls, changes, predicted.after, end.after);
  }

  #correct(
    old: Chain,
    chain: Chain,
    fresh: Prediction[],
    changes: Change[],
    predicted: unknown,
    settled: unknown,
  ): void {
    const reasons = this.#explain(old, chain, fresh, predicted, settled);
    const causes = [...new Set(reasons.map(({ cause }) => cause))];
    const cause = causes.includes("unexplained") ? "unexplained" : (causes[0] ?? "unexplained");
    const { counts, summaries } = this.#health;
    const size = sizeOf(changes);
    counts.corrections++;
    if (this.#monitor.record(size)) counts.abnormal++;
    summaries.size.add(size);
    this.#health.byCause[cause] = (this.#health.byCause[cause] ?? 0) + 1;

    const distinct = (names: readonly string[]): string[] => [...new Set(names)].sort();
    const writes = reasons.flatMap(({ write }) => write ?? []);
    const read = distinct(reasons.flatMap((reason) => reason.read ?? []));
    const sites = distinct(writes.flatMap(({ site }) => site?.site ?? []));
    const evidence = {
      wrote: distinct(writes.map(({ change }) => generalPath(change.path))),
      events: distinct(writes.flatMap(({ moment }) => moment?.events ?? [])),
      ...(read.length > 0 && { read }),
      ...(sites.length > 0 && { sites }),
    };
    const fields = [...new Set(changes.map(({ path }) => generalPath(path)))];
    const text = (): string => {
      const why = reasons
        .toSorted((a, b) => Number(b.cause === cause) - Number(a.cause === cause))
        .map((each) => each.text);
      return `${describeChanges(changes, "predicted", "was")}; ${listed(why, "; ", "reason")}`;
    };
    const { atMs } = chain.restart;
    this.#context.corrected(this.#seat, atMs, { cause, causes, fields, evidence }, text);
    if (cause !== "unexplained") return;
    this.#context.fault(this.#seat, atMs, {
      kind: "unexplained",
      about: "correction",
      field: changes[0]?.path ?? null,
      site: this.site ?? null,
      message: `No replay explains a correction of seat ${this.#seat} (${text()}).`,
      fix: "Have the client go back to the server's state, and step exactly the inputs that this state lacks.",
    });
  }

  #explain(old: Chain, chain: Chain, fresh: Prediction[], predicted: unknown, settled: unknown): Reason[] {
    const history = this.#history;
    const resync: Reason[] = [{ cause: "resync", text: "the client started again from a fresh state" }];
    const end = this.#anchorOf(chain);
    const { next, state } = chain.restart;
    if (end === undefined) {
      const isKnown = history.last !== undefined && history.oldestIndex === 0;
      return isKnown
        ? [unexplained(`the server never had the state from which the client stepped input ${next}`)]
        : resync;
    }
    const start = this.#startOf(old, next, end.entry);
    const entries: Entry[] = [];
    for (let index = (start?.entry.index ?? end.entry.index) + 1; index <= end.entry.index; index++)
      entries.push(history.at(index) as Entry);
    if (entries.some(({ kind }) => kind === "reset")) return resync;
    const gap = this.#gapOf(chain, old);
    if (gap !== undefined) return [gap];
    if (start === undefined || (old.isFirst && end.entry.kind === "reset")) return resync;
    const head = old.calls.at(-1) as Prediction;
    if (
      fresh.length > 0 &&
      !isSame(head.before, head.after) &&
      isSame(state, head.after) &&
      !isSame(end.entry.after, state, this.#isPredicted)
    )
      return [unexplained("the client stepped its inputs again without going back to the server's state")];
    const last = fresh.at(-1)?.input.number ?? next - 1;
    const reasons = new Timeline(this.#context.replayer, this.#context.slots, {
      start: start.entry.after,
      startResidues: start.residues,
      entries,
      endResidues: end.residues,
      next,
      old: old.calls.slice(start.skipped).filter(({ input }) => input.number <= last),
      fresh,
      predicted,
      settled,
      gap: old.gap ?? (resync[0] as Reason),
    }).reasons(this.#isShared);
    const isInvented = old.isFirst && start.skipped === 0 && start.residues.some(({ kind }) => kind === "foreign");
    return isInvented && reasons.some(({ cause }) => cause === "unexplained") ? resync : reasons;
  }

  #anchorOf(chain: Chain): Anchor | undefined {
    chain.anchor ??= anchorOf(this.#history, chain.restart, this.#isPredicted);
    return chain.anchor;
  }

  /** The latest of the server's states that an old prediction agreed with, and how many of its calls came before that. */
  #startOf(old: Chain, next: number, end: Entry): (Omit<Anchor, "isInPlace"> & { skipped: number }) | undefined {
    const history = this.#history;
    // A write to a field that the client lacks shows in no comparison, so the replay must begin before it.
    let limit = Math.max(history.oldestIndex, (history.indexOf(old.restart.next) ?? 0) - 1);
    const isUnseen = (entry: Entry | undefined): boolean =>
      entry?.kind === "write" && entry.writes.some(({ change }) => !this.#isShared(`${change.keys[0]}`));
    while (limit < end.index && !isUnseen(history.at(limit))) limit++;
    for (let skipped = old.calls.length - 1; skipped > 0; skipped--) {
      const { input, before } = old.calls[skipped] as Prediction;
      const entry = history.at((history.indexOf(input.number) ?? 0) - 1);
      if (input.number >= next || old.calls[skipped - 1]?.input === input) continue;
      if (entry === undefined || entry.index >= limit || entry.ack !== input.number - 1) continue;
      if (!isSame(entry.after, before, this.#isShared)) continue;
      const residues = changesBetween(entry.after, before).map((change) => ({ change, kind: "left-out" as const }));
      return { entry, residues, skipped };
    }
    const anchor = this.#anchorOf(old);
    return anchor && history.at(anchor.entry.index) && { ...anchor, skipped: 0 };
  }

  /** Why a chain does not go on from where the server's state ends, or undefined if it does. */
  #gapOf(chain: Chain, old: Chain): Reason | undefined {
    const anchor = this.#anchorOf(chain);
    if (anchor === undefined || chain.gap !== undefined) return chain.gap;
    const history = this.#history;
    const { entry } = anchor;
    const { next, atMs } = chain.restart;
    this.#newestIndex = Math.max(this.#newestIndex, this.#anchorOf(old)?.entry.index ?? -1);
    const newest = history.at(this.#newestIndex);
    if (newest !== undefined && entry.index < newest.index && !isSame(entry.after, newest.after)) {
      const text = `the client applied the server's state after input ${entry.ack}, when it had had the one after input ${newest.ack}`;
      const times = `The server had them at ${this.#context.clock(entry.atMs)} and ${this.#context.clock(newest.atMs)}.`;
      this.#context.fault(this.#seat, atMs, {
        kind: "stale-snapshot",
        severity: "warning",
        about: "snapshot",
        site: this.site ?? null,
        message: `Seat ${this.#seat} went back to an older state: ${text}. ${times}`,
      });
      chain.gap = { cause: "stale-snapshot", text };
    } else if (!anchor.isInPlace) {
      let skipped: Entry | undefined;
      for (let number = next - 1; number > entry.ack; number--) {
        const call = history.at(history.indexOf(number) ?? -1);
        if (call?.kind === "call" && call.turn === "first" && call.index > entry.index) skipped = call;
      }
      const hasGivenUp = skipped?.kind === "call" && (skipped.input?.markedAtMs ?? 0) < atMs - GIVE_UP_MS;
      const text = `the client went on with input ${next} from the server's state after input ${entry.ack}`;
      if (hasGivenUp) chain.gap = { cause: "resync", text };
      else if (skipped !== undefined || entry.ack >= next) chain.gap = unexplained(text);
    }
    return chain.gap;
  }

  /** Only fields that both sides have are compared, since each side may keep more in the same object. */
  #learnFields({ before, after }: Prediction): void {
    const { client, stepped } = this.#fields;
    for (const state of [before, after]) {
      for (const field of fieldsOf(state)) {
        if (stepped.has(field)) continue;
        client.add(field);
        if (state instanceof Map || !isSame(valueAt(before, [field]), valueAt(after, [field]))) stepped.add(field);
      }
    }
  }
}

function restartAt({ before, atMs, input }: Prediction, own: readonly unknown[]): Restart {
  return { state: before, atMs, next: input.number, own };
}
