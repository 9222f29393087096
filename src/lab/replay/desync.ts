// Puts the desync for which a recording was saved into words. All that the peer sent is untrusted.

import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import type { RecordedDesync } from "../../recording/desync.js";
import type { RecordedEntry, Recording } from "../../recording/recording.js";
import { BitReader, MalformedError } from "../../schema/bits.js";
import { describeChanges } from "../../schema/describe-changes.js";
import { type Change, diff } from "../../schema/diff.js";
import { escapeControls } from "../../text/figures.js";
import { DIVERGING } from "../faults/origins.js";
import type { Finding } from "../results/check-report.js";
import type { Fault } from "../results/fault.js";

const OTHER_CAUSES =
  "Check that both machines ran the same build, and change the game's version whenever its rules change. " +
  "Then look for what a rule reads that differs between them, and for a page that writes to the rules' modules. " +
  "A modified client can also report a desync.";

/** A recorded desync, with each machine's state at its tick as far as the file has it. */
export class DesyncStory {
  readonly tick: number;
  readonly field: string | null;
  /** Who differed, when and in what, with both values. */
  readonly summary: string;
  /** A sentence that names the peer's engine, or "". */
  readonly engine: string;
  readonly #model: Model;
  readonly #peer: State | undefined;
  readonly #sequencer: State | undefined;
  /** The differences between the two, where the file has both. */
  readonly #changes: Change[] | undefined;

  /** Undefined if the recording was not saved for a desync. It may run `model`'s rules, unless `rebuilds` is false. */
  static of(
    recording: Recording,
    model: Model,
    onTick?: (tick: number) => void,
    rebuilds = true,
  ): DesyncStory | undefined {
    const { desync } = recording;
    if (desync === undefined) return undefined;
    let states = statesOf(recording.storedEntries(model), model, desync, onTick);
    if (states.isHashed && rebuilds) states = statesOf(recording.entries(model), model, desync, onTick);
    return new DesyncStory(model, desync, states);
  }

  private constructor(model: Model, recorded: RecordedDesync, { own, other, isHashed }: States) {
    const { recordedBy, seat, desync, evidence } = recorded;
    const [peer, sequencer] = recordedBy === "peer" ? [own, other] : [other, own];
    const changes = peer && sequencer && diff(model.stateSchema, peer, sequencer);
    const field = changes?.[0]?.path ?? desync.field;
    const who = seat === null ? "A spectator" : `Seat ${seat}`;
    const how = changes?.length
      ? `. ${describeChanges(changes, "the peer has", "the sequencer")}.`
      : `, by its own account: ${JSON.stringify(desync.explanation)}.`;
    const caveats = [
      changes?.length === 0 && "The state that it sent does not differ from the sequencer's.",
      own === undefined &&
        (isHashed
          ? "The recording has only a hash of that tick, which today's rules do not give."
          : "The recording does not hold that tick."),
      model.opaqueFields.some(({ path }) => path === field) &&
        "A t.opaque is compared on every 32nd tick, so it may have differed since the last of those.",
    ];
    this.tick = desync.tick;
    this.field = field === null ? null : escapeControls(field);
    this.summary = escapeControls(sentences(`${who} desynced at tick ${desync.tick}${how}`, ...caveats));
    this.engine = evidence.engine && escapeControls(`The peer's engine is ${JSON.stringify(evidence.engine)}.`);
    this.#model = model;
    this.#peer = peer;
    this.#sequencer = sequencer;
    this.#changes = changes;
  }

  /** The fault, given the state that today's rules reach at its tick, if they run it, and what the audit found. */
  fault(replayed: State | undefined, findings: readonly Finding[]): Fault {
    const suspects = findings.filter(
      ({ kind, severity }) => severity === "error" && (kind === "engine-math" || DIVERGING.includes(kind)),
    );
    const named = new Set(suspects.map(({ kind, site }) => (site === null ? kind : `${kind} at ${site}`)));
    const audit =
      named.size > 0
        ? `The audit found what can cause a desync: ${[...named].join(", ")}.`
        : "The audit found no cause in today's rules.";
    // Without the sequencer's state, a peer's own recording can still be compared with the replay.
    const isLone = replayed !== undefined && this.#peer !== undefined && this.#sequencer === undefined;
    const lone = isLone ? diff(this.#model.stateSchema, this.#peer as State, replayed) : [];
    const comparison =
      lone.length > 0
        ? `${describeChanges(lone, "the peer has", "the replay")}.`
        : replayed && this.#comparisonWith(replayed);
    return {
      kind: "desync",
      code: "desync",
      severity: "error",
      key: "desync reported",
      message: sentences(this.summary, comparison, audit, this.engine),
      fix: suspects[0]?.fix ?? OTHER_CAUSES,
      field: this.field ?? lone[0]?.path ?? null,
      site: null,
      tick: this.tick,
    };
  }

  #comparisonWith(replayed: State): string | undefined {
    if (this.#changes?.length === 0) return undefined;
    const gives = (state: State | undefined): boolean =>
      state !== undefined && this.#model.state.equal(state, replayed);
    if (gives(this.#sequencer)) return "The replay gives the sequencer's state.";
    if (gives(this.#peer)) return "The replay gives the peer's state, so suspect the sequencer.";
    if (this.#changes !== undefined) return "The replay gives neither state.";
    return this.#sequencer && "The replay does not give the sequencer's state.";
  }
}

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");

/** The states at the wrong tick of the machine that made the recording, and of the other. */
interface States {
  own?: State;
  other?: State;
  /** Whether one is missing because only the hash of a tick is known. */
  isHashed?: boolean;
}

function statesOf(
  entries: Iterable<RecordedEntry>,
  model: Model,
  { desync, evidence: { delta } }: RecordedDesync,
  onTick: ((tick: number) => void) | undefined,
): States {
  const states: States = {};
  for (const entry of entries) {
    if (entry.kind === "misprediction") continue;
    const { number, state } = entry.tick;
    onTick?.(number);
    if (entry.kind === "hashed" && (number === desync.tick || number === delta?.baseTick)) states.isHashed = true;
    if (entry.kind !== "tick") continue;
    if (number === desync.tick) states.own = model.state.clone(state);
    if (number !== delta?.baseTick) continue;
    const r = new BitReader();
    r.reset(delta.bytes);
    try {
      states.other = model.state.decode(r, model.state.create(), state);
    } catch (error) {
      // The file is sound. It is the peer that sent bytes which are no state.
      if (!(error instanceof MalformedError)) throw error;
    }
  }
  return states;
}
