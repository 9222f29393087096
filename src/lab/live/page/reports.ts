// What a page tells the match's process. Both import this file.

import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import { readMisprediction, writeMisprediction } from "../../../netcode/session/misprediction.js";
import type { Correction, Replayed } from "../../../netcode/session/prediction.js";
import { readEvent } from "../../../netcode/wire/messages.js";
import { writeEvent } from "../../../netcode/wire/write-messages.js";
import { BitReader, BitWriter } from "../../../schema/bits.js";
import type { Ops } from "../../../schema/ops.js";
import type { Call, RuleFault } from "../../../simulate/call.js";
import type { GameEvent } from "../../../simulate/tick.js";
import type { FaultDetails } from "../../faults/fault-log.js";
import type { Departure, SeatBooks } from "../seat/seat.js";

/** The names of the function through which a page reports, and of the object through which it is commanded. */
export const REPORT = "__tickproofReport";
export const CONTROL = "__tickproofSeat";

/** An error as plain data. `rule` is set if a rule threw it. */
export interface Thrown {
  readonly name: string;
  readonly message: string;
  readonly stack: string;
  readonly rule: Pick<Call, "rule" | "tick"> | null;
}

/** The listener's methods whose arguments are plain data. */
export type PlainNews = "measured" | "ended" | "rebased" | "diverged" | "desynced";

/** One thing that happened to a page's client. Values of the game's are packed, since JSON would change some. */
export type PageReport =
  | readonly ["snapshot", tick: number, state: string, isWhole: boolean]
  | readonly ["event", tick: number, event: string]
  | readonly ["corrected", correction: string]
  | readonly ["rewound", seen: string, settled: string, depthTicks: number]
  | readonly ["told", name: PlainNews, values: readonly unknown[]]
  | readonly ["ruleFault", call: Pick<Call, "rule" | "seat" | "tick">, fault: RuleFault]
  | readonly ["fault", details: FaultDetails]
  | readonly ["departed", departure: Departure]
  | readonly ["threw", thrown: Thrown, who: "join" | "the bot"]
  | readonly ["transport", roundTripMs: number];

/** What a page sends at once, as JSON. Even an empty one shows that the page is alive. */
export interface ReportBatch {
  readonly reports: readonly PageReport[];
  readonly books: SeatBooks;
  readonly isLast: boolean;
}

/** Turns a game's values into text and back, exactly. */
export class Packer {
  readonly #model: Model;
  readonly #writer = new BitWriter();
  readonly #reader = new BitReader();
  readonly #blank: State;

  constructor(model: Model) {
    this.#model = model;
    this.#blank = model.state.create();
  }

  packState(state: State): string {
    return this.#pack((w) => this.#model.state.encode(w, state, this.#blank));
  }

  unpackState(text: string): State {
    const { state } = this.#model;
    return state.decode(this.#open(text), state.create(), this.#blank);
  }

  packEvent(event: GameEvent): string {
    return this.#pack((w) => writeEvent(w, this.#model, event));
  }

  unpackEvent(text: string, tick: number): GameEvent {
    return readEvent(this.#open(text), this.#model, tick);
  }

  packCorrection({ seen, settled, world, misprediction }: Correction): string {
    const model = this.#model;
    return this.#pack((w) => {
      writeReplayed(w, model.player, { seen, settled });
      w.bool(world !== undefined);
      if (world !== undefined) writeReplayed(w, model.world, world);
      writeMisprediction(w, model, misprediction);
    });
  }

  unpackCorrection(text: string): Correction {
    const model = this.#model;
    const r = this.#open(text);
    const player = readReplayed(r, model.player);
    const world = r.bool() ? readReplayed(r, model.world) : undefined;
    return { ...player, world, misprediction: readMisprediction(r, model) };
  }

  #pack(write: (w: BitWriter) => void): string {
    this.#writer.reset();
    write(this.#writer);
    return btoa(Array.from(this.#writer.finish(), (byte) => String.fromCharCode(byte)).join(""));
  }

  #open(text: string): BitReader {
    this.#reader.reset(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)));
    return this.#reader;
  }
}

function writeReplayed<Value>(w: BitWriter, ops: Ops<Value>, { seen, settled }: Replayed<Value>): void {
  ops.encode(w, seen, ops.create());
  ops.encode(w, settled, seen);
}

function readReplayed<Value>(r: BitReader, ops: Ops<Value>): Replayed<Value> {
  const seen = ops.decode(r, ops.create(), ops.create());
  return { seen, settled: ops.decode(r, ops.create(), seen) };
}
