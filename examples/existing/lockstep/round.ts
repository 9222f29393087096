import { probe } from "tickproof/probe";
import { Peer } from "./peer.js";
import { advance, type Input, newPitch, type Pitch, type Point } from "./rules.js";
import type { Lineup, Signal } from "./signals.js";

/** A player's inputs may run this many ticks ahead of the pitch, which gives them time to reach the others. */
const MAX_TICKS_AHEAD = 12;

/** Gives the keys that are held. */
export type Controls = (me: Point, pitch: Pitch) => Input;

/** One round among a fixed set of players. A tick is played once everybody's input for it has arrived. */
export class Round {
  readonly lineup: Lineup;
  readonly peers = new Map<number, Peer>();
  advancedAtMs = performance.now();
  readonly #pitch: Pitch;
  /** By tick, and then by player. */
  readonly #inputs = new Map<number, Map<number, Input>>();
  #tick = 0;
  #inputTick = 0;

  constructor(lineup: Lineup, signal: (peer: number, signal: Signal) => void) {
    this.lineup = lineup;
    this.#pitch = newPitch(lineup.players);
    for (let index = 0; index < lineup.players; index++) {
      if (index === lineup.you) continue;
      const peer = new Peer(lineup.you < index, (message) => signal(index, message));
      peer.channel.onmessage = ({ data }) => this.#add(index, JSON.parse(data));
      this.peers.set(index, peer);
    }
  }

  /** Call it once a tick. */
  play(controls: Controls): void {
    const channels = [...this.peers.values()].map(({ channel }) => channel);
    if (this.#inputTick - this.#tick >= MAX_TICKS_AHEAD) return;
    if (channels.some(({ readyState }) => readyState !== "open")) return;
    const { you } = this.lineup;
    const input = probe.input(controls(this.#pitch.players[you] as Point, this.#pitch));
    const message = { tick: this.#inputTick++, input };
    for (const channel of channels) channel.send(JSON.stringify(message));
    this.#add(you, message);
  }

  close(): void {
    for (const peer of this.peers.values()) peer.close();
  }

  #add(player: number, { tick, input }: { tick: number; input: Input }): void {
    const inputs = this.#inputs.get(tick) ?? new Map<number, Input>();
    this.#inputs.set(tick, inputs.set(player, input));
    // Each channel keeps its order, so the ticks fill up in order too.
    if (inputs.size === this.lineup.players) this.#advance(inputs);
  }

  #advance(inputs: Map<number, Input>): void {
    // The bug: a Map keeps the order of arrival, which differs from browser to browser.
    const events = advance(this.#pitch, probe.settings.bug ? inputs : [...inputs].sort(([a], [b]) => a - b));
    probe.agree(`round ${this.lineup.round}, tick ${this.#tick}`, this.#pitch);
    if (this.lineup.you === 0) for (const event of events) probe.emit(event);
    this.#inputs.delete(this.#tick++);
    this.advancedAtMs = performance.now();
  }
}
