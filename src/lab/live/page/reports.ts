// What a page tells the match's process. Both import this file.

import type { Model } from "../../../game/model.js";
import type { Player, State } from "../../../game/state.js";
import { readMisprediction, writeMisprediction } from "../../../netcode/session/misprediction.js";
import type { Misprediction } from "../../../netcode/session/prediction.js";
import { readEvent, writeEvent } from "../../../netcode/wire/messages.js";
import { BitReader, BitWriter } from "../../../schema/bits.js";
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
  | readonly ["corrected", players: string, claim: string]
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

  packPlayers(seen: Player, settled: Player): string {
    const { player } = this.#model;
    return this.#pack((w) => {
      player.encode(w, seen, player.create());
      player.encode(w, settled, seen);
    });
  }

  unpackPlayers(text: string): { seen: Player; settled: Player } {
    const { player } = this.#model;
    const r = this.#open(text);
    const seen = player.decode(r, player.create(), player.create());
    return { seen, settled: player.decode(r, player.create(), seen) };
  }

  packClaim(claim: Misprediction): string {
    return this.#pack((w) => writeMisprediction(w, this.#model, claim));
  }

  unpackClaim(text: string): Misprediction {
    return readMisprediction(this.#open(text), this.#model);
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
