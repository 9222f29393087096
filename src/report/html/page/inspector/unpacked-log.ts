import { type Form, fromJson } from "../../../../game/json-form.js";
import type { Player, State } from "../../../../game/state.js";
import type { Frame, Inspection, SentLog, TickLog } from "../../../../lab/results/inspection.js";
import { patched } from "../../../../lab/results/patch.js";
import type { Class } from "../../../../schema/node.js";
import { SentStates } from "./sent.js";

/** The bulk of an inspection. */
export async function unpack<Log>(packed: string): Promise<Log> {
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** An inspection, unpacked so that any tick can be looked up. */
export class UnpackedLog {
  /** By name. They come with the game's renderer, and until then an instance is a plain object. */
  readonly classes = new Map<string, Class>();
  readonly #states: (State | undefined)[] = [];
  readonly #inputs: Record<number, unknown>[] = [];

  static async open(inspection: Inspection): Promise<UnpackedLog> {
    const sent = inspection.sent === undefined ? undefined : new SentStates(await unpack<SentLog>(inspection.sent));
    return new UnpackedLog(inspection, await unpack<TickLog>(inspection.log), sent);
  }

  private constructor(
    readonly inspection: Inspection,
    readonly tickLog: TickLog,
    readonly sent: SentStates | undefined,
  ) {
    for (const { state, inputs } of tickLog.frames) {
      this.#states.push(patched(this.#states.at(-1), state) as State | undefined);
      this.#inputs.push(patched(this.#inputs.at(-1) ?? {}, inputs) as Record<number, unknown>);
    }
  }

  /** The nearest tick that the log has. */
  clamp(tick: number): number {
    return Math.max(this.inspection.firstTick, Math.min(this.inspection.lastTick, Math.round(tick)));
  }

  frame(tick: number): Frame {
    return this.tickLog.frames[this.#index(tick)] as Frame;
  }

  /** The authority's state, or what the seat `receiver` was sent. Undefined if `setup` did not finish, or it has none. */
  state(tick: number, receiver?: number): State | undefined {
    const json = receiver === undefined ? this.#states[this.#index(tick)] : this.sent?.heldAt(tick, receiver)?.state;
    return this.#read(this.tickLog.forms.state, json) as State | undefined;
  }

  get settings(): unknown {
    return this.#read(this.tickLog.forms.settings, this.tickLog.settings);
  }

  /** All of a tick's events, or those that the seat `receiver` was sent. */
  events(tick: number, receiver?: number): NonNullable<Frame["events"]> {
    const forms = new Map(this.tickLog.forms.events);
    const events = receiver === undefined ? this.frame(tick).events : this.sent?.eventsAt(tick, receiver);
    return (events ?? []).map((event) => ({
      ...event,
      data: this.#read(forms.get(event.name), event.data),
    }));
  }

  outcome(tick: number): unknown {
    return this.#read(this.tickLog.forms.outcome, this.frame(tick).outcome);
  }

  input(tick: number, seat: number): unknown {
    return this.#read(this.tickLog.forms.input, this.#inputs[this.#index(tick)]?.[seat]);
  }

  /** A seat's player as the authority had it, and as that seat predicted it if that differed. */
  players(tick: number, seat: number | null): { actual?: Player; predicted?: Player } {
    const actual = this.#states[this.#index(tick)]?.players.find((player) => player.seat === seat);
    const patch = actual && this.frame(tick).predicted?.[actual.seat];
    const read = (json: unknown): Player | undefined =>
      this.#read(this.tickLog.forms.player, json) as Player | undefined;
    return { actual: read(actual), predicted: patch === undefined ? undefined : read(patched(actual, patch)) };
  }

  /** The time of a tick. Beyond the ends of the log, ticks are taken to go on evenly. */
  timeOf(tick: number): number {
    return this.frame(tick).atMs + (tick - this.clamp(tick)) * this.tickLog.tickMs;
  }

  /** The tick that is nearest to a time. */
  tickAt(atMs: number): number {
    let [low, high] = [this.inspection.firstTick, this.inspection.lastTick];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.timeOf(middle) <= atMs) low = middle;
      else high = middle;
    }
    return atMs - this.timeOf(low) <= this.timeOf(high) - atMs ? low : high;
  }

  #read(form: Form | undefined, json: unknown): unknown {
    return fromJson(form, json, this.classes);
  }

  #index(tick: number): number {
    return this.clamp(tick) - this.inspection.firstTick;
  }
}
