// What a game asks of one seat's link, field by field. It is worked out from the authority's journal and not from the
// packets, because a sender that holds back sends less than the game wants.

import type { Model } from "../../../game/model.js";
import { playerAt, type State } from "../../../game/state.js";
import { checkedCommand } from "../../../netcode/wire/messages.js";
import { eventMessage } from "../../../netcode/wire/write-messages.js";
import { nodeOf } from "../../../schema/t.js";
import type { Journal } from "../../../simulate/journal.js";
import type { Tick } from "../../../simulate/tick.js";
import type { Sightlines } from "../../../simulate/visibility/sightlines.js";
import { FieldBits } from "../field-bits.js";

/** About what a packet takes before its first field. */
const HEADER_BYTES = 12;

/** One user of bytes. A path reads like `players[].x`, `input.aim` or `event hit`. */
export interface Share {
  readonly path: string;
  readonly source: "state" | "event" | "input" | "command" | "header";
  readonly bytes: number;
}

/** Weighs one seat's traffic. Each list has the costliest first. */
export class Demand {
  readonly #model: Model;
  readonly #sight: Sightlines | undefined;
  readonly #seat: number;
  readonly #inputBits = new FieldBits();
  #inputCount = 0;
  #lastInput: unknown;

  constructor(model: Model, sight: Sightlines | undefined, seat: number) {
    this.#model = model;
    this.#sight = sight;
    this.#seat = seat;
  }

  /** Weighs an input as the client sends it. The journal lacks those that never arrive. */
  addInput(input: unknown): void {
    const { game, input: ops } = this.#model;
    if (this.#lastInput !== undefined) {
      this.#inputBits.weigh("input", nodeOf(game.input), input, this.#lastInput);
      this.#inputCount++;
    }
    this.#lastInput = ops.clone(input);
  }

  /** The bytes of the state that a newcomer is sent. */
  whole({ state }: Tick): Share[] {
    const bits = new FieldBits();
    bits.weigh("", nodeOf(this.#model.stateSchema), this.#visible(state), this.#model.state.create());
    return sorted(sharesOf(bits, "state", 1));
  }

  /** The bytes a second from the authority. Peers are sent everyone's inputs and commands, and no state or event. */
  down(journal: Journal): Share[] {
    const { game, netcode, hasPeers } = this.#model;
    const ticks = ticksOf(journal);
    const header = headers(netcode.snapshotRate);
    if (!hasPeers) return sorted([header, ...this.#changes(ticks), ...this.#events(ticks)]);
    const players = ticks.at(-1)?.state.players.length ?? 1;
    return sorted([header, ...this.#inputs(players * game.tickRate), ...this.#commands(ticks, () => true)]);
  }

  /** The bytes a second from the client, with no repeats. */
  up(journal: Journal): Share[] {
    const { tickRate } = this.#model.game;
    const commands = this.#commands(ticksOf(journal), (seat) => seat === this.#seat);
    return sorted([headers(tickRate), ...this.#inputs(tickRate), ...commands]);
  }

  #changes(ticks: readonly Tick[]): Share[] {
    const { game, netcode, stateSchema } = this.#model;
    const gap = Math.max(1, Math.round(game.tickRate / netcode.snapshotRate));
    const bits = new FieldBits();
    let samples = 0;
    // Every snapshot is weighed, because a sample could miss a large field that seldom changes.
    for (let index = ticks.length - 1; index >= gap; index -= gap, samples++) {
      const [state, base] = [index, index - gap].map((at) => this.#visible((ticks[at] as Tick).state));
      bits.weigh("", nodeOf(stateSchema), state, base);
    }
    const shares = sharesOf(bits, "state", netcode.snapshotRate / samples);
    // A budget sends only a part of what changes.
    const part = Math.min(1, (netcode.maxBytesPerSec || Number.POSITIVE_INFINITY) / sumOf(shares));
    return shares.map((share) => ({ ...share, bytes: part * share.bytes }));
  }

  #events(ticks: readonly Tick[]): Share[] {
    const model = this.#model;
    const bits = new FieldBits();
    for (const tick of ticks) {
      const viewer = playerAt(tick.state, this.#seat);
      for (const event of tick.events) {
        if (this.#sight?.sightOfEvent(viewer, event, tick) ?? !model.events.of(event.name).serverOnly)
          bits.add(`event ${event.name}`, 8 * eventMessage(model, event, 0).length);
      }
    }
    return sharesOf(bits, "event", model.game.tickRate / ticks.length);
  }

  #commands(ticks: readonly Tick[], isSent: (seat: number | null) => boolean): Share[] {
    const bits = new FieldBits();
    for (const { seat, name, data } of ticks.flatMap(({ commands }) => commands))
      if (isSent(seat))
        bits.add(`command ${name}`, 8 * checkedCommand(this.#model.commandsOf(seat), name, data).message.length);
    return sharesOf(bits, "command", this.#model.game.tickRate / ticks.length);
  }

  #inputs(perSec: number): Share[] {
    return sharesOf(this.#inputBits, "input", perSec / this.#inputCount);
  }

  #visible(whole: State): State {
    const { state, hasPeers } = this.#model;
    return hasPeers ? whole : (this.#sight?.seenBy(this.#seat, whole) ?? state.copyVisible(state.create(), whole));
  }
}

export function sumOf(shares: readonly Share[]): number {
  return shares.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** All the ticks that a journal still has, the oldest first. */
function ticksOf(journal: Journal): Tick[] {
  const ticks: Tick[] = [];
  for (let tick = journal.at(journal.newest); tick !== undefined; tick = journal.at(tick.number - 1)) ticks.push(tick);
  return ticks.reverse();
}

function headers(packetsPerSec: number): Share {
  return { path: "packet headers", source: "header", bytes: HEADER_BYTES * packetsPerSec };
}

function sharesOf({ bits }: FieldBits, source: Share["source"], factor: number): Share[] {
  return [...bits].map(([path, sum]) => ({ path, source, bytes: (factor * sum) / 8 }));
}

function sorted(shares: Share[]): Share[] {
  return shares.sort((a, b) => b.bytes - a.bytes);
}
