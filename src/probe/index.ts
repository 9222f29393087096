// `tickproof/probe`. The lab puts its own object in this module's place, so this file is what runs everywhere else.

/** How a game that has its own netcode talks to the lab. Outside the lab it does nothing, so it may stay in shipped code. */
export interface Probe {
  /** The seat that this machine plays, from 0. Null on the server, and outside the lab. */
  readonly seat: number | null;
  /** The kind of bot that this seat is to be, from the config's `profiles`. Null on the server, and outside the lab. */
  readonly profile: string | null;
  /** The match's settings: the config's, with `--settings` on top. Empty outside the lab. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** Marks one input of this seat, and returns it. */
  input<Input>(value: Input): Input;
  /** Counts an event, for `mustHappen` and the metrics. Emit each event on one machine only. */
  emit(name: string, data?: unknown): void;
  /** Fails the run if `holds` is false. */
  invariant(name: string, holds: boolean): void;
  /** All machines that give a key must give equal values. A lockstep game passes its tick and its state. */
  agree(key: string | number, value: unknown): void;
  /** Gives the present values of figures that change over time, such as a position or health. A client's are its seat's, and the server may name a `seat`. */
  sample(values: Readonly<Record<string, unknown>>): void;
  /** Ends the match. The metrics and `qualifies` see its outcome. */
  end(outcome?: unknown): void;
}

const ignore = (): void => {};

/** This machine's link to the lab. */
export const probe: Probe = {
  seat: null,
  profile: null,
  settings: {},
  input: (value) => value,
  emit: ignore,
  invariant: ignore,
  agree: ignore,
  sample: ignore,
  end: ignore,
};
