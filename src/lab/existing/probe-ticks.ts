// Turns what the probes of a match are told, at any time and on any machine, into evenly spaced ticks.
import { FILL, type Player, type State } from "../../game/state.js";
import { UNSAMPLED } from "../../metrics/sampled.js";
import { isRecord, show } from "../../node/values.js";
import { capture } from "./snapshot.js";

export const PROBE_TICK_RATE = 60;
/** Fields that first come this soon after an owner's first sample, as from a second machine, are waited for. */
const SETTLE_TICKS = 2 * PROBE_TICK_RATE;
/** The most fields in the samples of one seat, or of the server. */
const MAX_FIELDS = 256;

type Fields = Readonly<Record<string, unknown>>;
type SeatFields = Fields & { readonly seat: number };

/** A sample, and the input that led to it. `number` is `FILL` unless that was exactly one input of the same client. */
export interface ProbeMove {
  readonly seat: number;
  readonly number: number;
  readonly input: unknown;
  readonly after: Player;
}

/** One tick. All that it holds is frozen, so the config's functions cannot change it for each other. */
export interface ProbeTick {
  readonly number: number;
  /** The server's samples, and `players`. It has a `world` only if the server samples one. */
  readonly state: State;
  readonly events: readonly { readonly name: string; readonly data: unknown; readonly seat: number | null }[];
  readonly moves: readonly ProbeMove[];
  /** By seat: its latest input. */
  readonly inputs: readonly unknown[];
  /** The seats whose samples begin here. */
  readonly joins: readonly { readonly seat: number }[];
  readonly teleports: readonly { readonly by: "seat"; readonly key: number }[];
  readonly ended: boolean;
  readonly outcome: unknown;
}

/** The samples of one seat, or of the server. */
class Track<Own extends Fields> {
  latest: Own;
  /** The tick from which its samples are read. */
  readyAt = Number.POSITIVE_INFINITY;
  #firstAt = Number.POSITIVE_INFINITY;

  constructor(blank: Own) {
    this.latest = blank;
  }

  add(values: Fields, tick: number): void {
    const merged = Object.freeze({ ...this.latest, ...values });
    const { length } = Object.keys(merged);
    if (length > MAX_FIELDS) throw new RangeError(`probe.sample was given over ${MAX_FIELDS} fields. Pass fewer.`);
    const hasGrown = length > Object.keys(this.latest).length;
    if (tick < this.#firstAt) this.#firstAt = this.readyAt = tick;
    else if (hasGrown && tick - this.#firstAt <= SETTLE_TICKS) this.readyAt = tick;
    this.latest = merged;
  }
}

/** Gathers a match's ticks, and hands each on once it is known which samples had begun by then. */
export class ProbeTicks {
  /** The number of the tick that is being gathered. */
  number = 0;
  readonly #onTick: (tick: ProbeTick) => void;
  readonly #team = new Track<Fields>({});
  readonly #seats: readonly Track<SeatFields>[];
  readonly #inputs: unknown[] = [];
  /** By seat: how many inputs it has given since its own last sample. */
  readonly #inputCounts: number[] = [];
  readonly #held: Omit<ProbeTick, "joins">[] = [];
  #events: ProbeTick["events"][number][] = [];
  #moves: ProbeMove[] = [];
  #teleports: ProbeTick["teleports"][number][] = [];
  #end: { readonly outcome: unknown } | undefined;

  constructor(players: number, onTick: (tick: ProbeTick) => void) {
    this.#onTick = onTick;
    this.#seats = Array.from({ length: players }, (_, seat) => new Track<SeatFields>({ seat }));
  }

  emit(seat: number | null, name: string, data: unknown): void {
    this.#events.push({ name, data: frozenCopy(data ?? {}), seat });
  }

  input(seat: number, value: unknown): void {
    this.#inputs[seat] = frozenCopy(value);
    this.#inputCounts[seat] = (this.#inputCounts[seat] ?? 0) + 1;
  }

  /** `from` is the seat of the machine that gave it. */
  sample(from: number | null, given: unknown): void {
    const copy = frozenCopy(given);
    if (!isRecord(copy) || copy instanceof Map)
      throw new TypeError(`probe.sample takes an object of values by name, not ${show(given)}.`);
    const { seat: named, teleported, ...values } = copy;
    if (from === null && !("seat" in copy)) {
      if ("players" in values)
        throw new TypeError('probe.sample was given "players", which is the list of seats. Give it another name.');
      this.#team.add(values, this.number);
      return;
    }
    const seat = from ?? named;
    // A player who has no seat, such as one that the server plays itself, is not measured.
    if (seat === null) return;
    const track = typeof seat === "number" ? this.#seats[seat] : undefined;
    if (typeof seat !== "number" || track === undefined) {
      const seats = `a number from 0 to ${this.#seats.length - 1}`;
      throw new TypeError(`probe.sample was given the seat ${show(seat)}. Give ${seats}: that client's probe.seat.`);
    }
    track.add(values, this.number);
    const isMove = from !== null && this.#inputCounts[seat] === 1 && !teleported;
    if (from !== null) this.#inputCounts[seat] = 0;
    this.#moves.push({ seat, number: isMove ? this.number : FILL, input: this.#inputs[seat], after: track.latest });
    if (teleported) this.#teleports.push({ by: "seat", key: seat });
  }

  /** The first call decides the outcome. */
  end(outcome: unknown): void {
    this.#end ??= { outcome: frozenCopy(outcome ?? {}) };
  }

  /** Closes the present tick. `seats` are those that are playing. */
  next(seats: readonly number[]): void {
    const players = seats.map((seat) => this.#trackOf(seat).latest);
    this.#held.push({
      number: this.number++,
      state: { ...this.#team.latest, players } as unknown as State,
      events: this.#events,
      moves: this.#moves,
      inputs: [...this.#inputs],
      teleports: this.#teleports,
      ended: this.#end !== undefined,
      outcome: this.#end?.outcome,
    });
    [this.#events, this.#moves, this.#teleports] = [[], [], []];
    if (this.#held.length > SETTLE_TICKS) this.#release();
  }

  /** Hands on the ticks that are still held. */
  flush(): void {
    while (this.#held.length > 0) this.#release();
  }

  #release(): void {
    const tick = this.#held.shift() as Omit<ProbeTick, "joins">;
    const { number, state } = tick;
    const marked = <Item extends object>(item: Item, { readyAt }: Track<Fields>): Item =>
      Object.freeze(number >= readyAt ? item : { ...item, [UNSAMPLED]: true });
    const players = Object.freeze(state.players.map((player) => marked(player, this.#trackOf(player.seat))));
    const joins = players.filter(({ seat }) => this.#trackOf(seat).readyAt === number);
    this.#onTick({ ...tick, state: marked({ ...state, players } as State, this.#team), joins });
  }

  #trackOf(seat: number): Track<SeatFields> {
    return this.#seats[seat] as Track<SeatFields>;
  }
}

function frozenCopy(value: unknown): unknown {
  return frozen(capture(value).snapshot);
}

function frozen(value: unknown): unknown {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  for (const part of Object.values(value)) frozen(part);
  return Object.freeze(value);
}
