import type { Explanation } from "../../explain/explanation.js";
import type { Model } from "../../game/model.js";
import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import type { Player } from "../../game/state.js";
import { FILL } from "../../game/state.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import { Kind, kindOf } from "../../netcode/wire/protocol.js";
import type { Tick } from "../../simulate/tick.js";
import { inspectedCorrection, predictionPatch } from "./lane-correction.js";
import { encodeLanes, type Lanes } from "./lanes.js";
import type { Stage } from "./stage.js";

/** Of each list, at least the newest this many are kept, and at most twice that. */
const KEPT = { ticks: 200_000, packets: 400_000, predictions: 100_000, corrections: 20_000 };

const KIND_NAMES = new Map<number, string>(Object.entries(Kind).map(([name, kind]) => [kind, name]));

const toTenths = (ms: number): number => Math.round(ms * 10) / 10;

/** Notes what a simulated match's clients and links do, which the authority's ticks do not show. */
export class LaneLog {
  readonly #stage: Stage;
  readonly #model: Model;
  readonly #lanes: Lanes = { ticks: [], packets: [], predictions: [], corrections: [] };
  /** By seat, and then by input number modulo the most that can be pending. */
  readonly #shown: ({ number: number; player: Player } | undefined)[][] = [];
  #startMs: number | undefined;

  /** Make it before the match runs. */
  constructor(stage: Stage) {
    this.#stage = stage;
    this.#model = stage.judge.host.model;
    stage.judge.tickListeners.push((tick) => this.#addTick(tick));
    for (const client of stage.clients) {
      const shown: { number: number; player: Player }[] = [];
      this.#shown[client.seat] = shown;
      client.onShown = (number, self) => {
        shown[number % MAX_PENDING_INPUTS] = { number, player: this.#model.player.clone(self) };
      };
      client.network.onFate = (direction, sentMs, arrivedMs, size, hasOverflowed, bytes) => {
        if (this.#startMs === undefined) return;
        const flightMs = arrivedMs === null ? null : toTenths(arrivedMs - sentMs);
        const packet = [client.seat, direction === "up" ? 1 : 0, this.#sinceStart(sentMs), flightMs, size] as const;
        this.#add("packets", [...packet, hasOverflowed ? 1 : 0, KIND_NAMES.get(kindOf(bytes)) ?? ""]);
      };
    }
  }

  addCorrection(explanation: Explanation, claim: Misprediction): void {
    const atMs = this.#sinceStart(this.#stage.clock.now());
    this.#add("corrections", { ...inspectedCorrection(explanation, claim), atMs });
  }

  encode(): Uint8Array {
    return encodeLanes(this.#lanes);
  }

  #addTick({ number, state, moves, moveCount }: Tick): void {
    const nowMs = this.#stage.clock.now();
    this.#startMs ??= nowMs;
    this.#add("ticks", [number, this.#sinceStart(nowMs)]);
    const real = moves.slice(0, moveCount).filter((move) => move.number !== FILL);
    const newest = new Map(real.map((move) => [move.seat, move.number]));
    for (const actual of state.players) {
      const inputNumber = this.#model.hasPeers ? number : newest.get(actual.seat);
      const shown =
        inputNumber === undefined ? undefined : this.#shown[actual.seat]?.[inputNumber % MAX_PENDING_INPUTS];
      if (shown === undefined || shown.number !== inputNumber) continue;
      const patch = predictionPatch(this.#model, actual, shown.player);
      if (patch !== undefined) this.#add("predictions", [number, actual.seat, patch]);
    }
  }

  #sinceStart(atMs: number): number {
    return toTenths(atMs - (this.#startMs ?? 0));
  }

  #add<Name extends keyof Lanes>(name: Name, entry: Lanes[Name][number]): void {
    const list: unknown[] = this.#lanes[name];
    if (list.push(entry) > 2 * KEPT[name]) list.splice(0, KEPT[name]);
  }
}
