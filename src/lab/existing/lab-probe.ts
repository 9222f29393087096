import { show } from "../../node/values.js";
import type { Probe } from "../../probe/index.js";
import { errorWithStack } from "../../virtual/core/blocked.js";
import { Halt } from "../../virtual/core/machine.js";
import type { FaultDetails } from "../faults/fault-log.js";
import { Agreement } from "./agreement.js";
import type { Participant } from "./participant.js";
import type { ProbeWatch } from "./probe-watch.js";
import type { StepJournal } from "./step/journal.js";

/** The most distinct names of events, and of broken invariants, in one match. */
const MAX_NAMES = 256;
const MAX_NAME_LENGTH = 200;

const DESYNC_FIX =
  "Make the field depend only on what all machines share, in the same order: not on a clock, on random numbers or on the order of arrival.";

/** What the probes of one match tell it. */
export interface ProbeListener {
  /** `origin` has the stack of the game's call. */
  fault(participant: Participant, origin: Error, details: Omit<FaultDetails, "tick">): void;
  end(): void;
  readonly watch: ProbeWatch;
}

/** Makes each machine's `probe`, and gathers what they are told in one match. */
export class Probes {
  readonly events = new Map<string, number>();
  readonly #listener: ProbeListener;
  readonly #settings: unknown;
  readonly #agreement = new Agreement();
  readonly #broken = new Set<string>();
  #hasDesynced = false;

  constructor(settings: unknown, listener: ProbeListener) {
    this.#settings = settings;
    this.#listener = listener;
  }

  probeFor(participant: Participant, journal?: StepJournal): Probe {
    const { seat, profile, health, machine } = participant;
    /** What a machine's promises still do after it has halted never happened. */
    const whileRunning =
      <Values extends unknown[]>(method: (...values: Values) => void) =>
      (...values: Values): void => {
        if (machine.isHalted) throw new Halt();
        method(...values);
      };
    return {
      seat,
      profile,
      settings: structuredClone(this.#settings) as Probe["settings"],
      input: (value) => {
        if (seat === null) return value;
        this.#listener.watch.input(seat, value);
        if (journal !== undefined) return journal.mark(seat, value);
        health.inputs.sent++;
        return value;
      },
      emit: whileRunning((name, data) => {
        this.#emit(requireName("emit", name));
        if (seat === null) journal?.emitted(name);
        this.#listener.watch.emit(seat, name, data);
      }),
      invariant: whileRunning((name, holds) => {
        if (typeof holds === "function")
          throw new TypeError(
            `probe.invariant takes true or false, and was given a function for ${show(name)}. Call it.`,
          );
        if (!holds) this.#break(participant, requireName("invariant", name));
      }),
      agree: whileRunning((key, value) => this.#agree(participant, key, value)),
      sample: whileRunning((values) => this.#listener.watch.sample(seat, values)),
      end: whileRunning((outcome) => {
        this.#listener.watch.end(outcome);
        this.#listener.end();
      }),
    };
  }

  #emit(name: string): void {
    const count = this.events.get(name) ?? 0;
    if (count === 0 && this.events.size === MAX_NAMES)
      throw new RangeError(`probe.emit was given over ${MAX_NAMES} names. Put what varies into its second argument.`);
    this.events.set(name, count + 1);
  }

  #break(participant: Participant, name: string): void {
    if (this.#broken.has(name) || this.#broken.size === MAX_NAMES) return;
    this.#broken.add(name);
    this.#listener.fault(participant, errorWithStack(name), {
      kind: "invariant",
      about: name,
      message: `The invariant ${JSON.stringify(name)} broke on ${participant.label}.`,
      fix: "Fix the code that broke it, or the invariant if that asks too much.",
    });
  }

  /** Only a match's first desync is reported, since the others follow from it. */
  #agree(participant: Participant, key: unknown, value: unknown): void {
    if (typeof key !== "string" && typeof key !== "number")
      throw new TypeError(`probe.agree takes a string or a number as its key, not ${show(key)}.`);
    if (this.#hasDesynced) return;
    const found = this.#agreement.give(participant.label, String(key), value);
    if (found === undefined) return;
    this.#hasDesynced = true;
    const { machine, mismatch } = found;
    const opening = `${machine} and ${participant.label} gave probe.agree different values for ${show(key)}`;
    const difference =
      mismatch && `: ${mismatch.path || "it"} was ${show(mismatch.first)} and ${show(mismatch.second)}`;
    this.#listener.fault(participant, errorWithStack("agree"), {
      kind: "desync",
      field: mismatch?.path || null,
      message: `${opening[0]?.toUpperCase()}${opening.slice(1)}${difference ?? ""}.`,
      fix: DESYNC_FIX,
    });
  }
}

function requireName(method: string, name: unknown): string {
  if (typeof name === "string" && name !== "" && name.length <= MAX_NAME_LENGTH) return name;
  throw new TypeError(`probe.${method} takes a name of 1 to ${MAX_NAME_LENGTH} characters first, not ${show(name)}.`);
}
