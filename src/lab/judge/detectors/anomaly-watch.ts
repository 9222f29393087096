import type { Player, State } from "../../../game/state.js";
import { FILL, playerAt } from "../../../game/state.js";
import type { Game } from "../../../game/types.js";
import type { WatchedModel, WatchedTick } from "../../../metrics/watched.js";
import { PeerInputs } from "../../../netcode/peers/peer-inputs.js";
import { isRecord, show } from "../../../node/values.js";
import { DETECTORS } from "../../../project/config/built-in-metrics.js";
import { DEFAULT_THRESHOLDS, type Detectors, type Thresholds } from "../../../project/config/detectors.js";
import type { Move } from "../../../simulate/tick.js";
import { byDetector, type DetectorName, type MatchAnomalies } from "../../results/anomalies.js";
import { Motion } from "./motion.js";
import { SkewTrend } from "./skew-trend.js";

const SAMPLE_MS = 200;
/** Turns that go too far are one episode until there has been none for this long. */
const ROTATION_QUIET_SEC = 1;

type ReaderName = Exclude<keyof Detectors<Game>, "thresholds">;
type Readers = Partial<Record<ReaderName, (subject: unknown, context?: unknown) => unknown>>;

type WatchedMove = Pick<Move, "seat" | "number" | "input" | "after">;
type MovedTick = WatchedTick & { readonly moves: readonly WatchedMove[]; readonly moveCount: number };

const NEEDS: Readonly<Record<DetectorName, readonly ReaderName[]>> = {
  stall: ["position"],
  frozenDrain: ["position", "health"],
  heldKey: ["position", "asksToMove"],
  oscillation: ["position"],
  rotation: ["heading", "asksToTurn"],
  skewGrowth: [],
};

/** What is remembered of one player, from its joining or its last jump. */
interface Trail {
  readonly motion: Motion;
  /** How many of its own inputs ran since the last sample, and the newest that a sample may read. */
  ownMoves: number;
  input: unknown;
  /** The player as its next move will find it, once that is known. */
  before: Player | undefined;
  overturnedAtSec: number;
}

/** Runs the detectors over the confirmed ticks of one match. Readers see copies, so that they cannot change it. */
export class AnomalyWatch {
  readonly #model: WatchedModel;
  readonly #limits: Thresholds;
  readonly #threw: (error: unknown, who: string) => void;
  readonly #sampleTicks: number;
  readonly #trails: (Trail | undefined)[] = [];
  readonly #skews = new Map<number, SkewTrend>();
  readonly #counts = byDetector(() => 0);
  readonly #first: MatchAnomalies["first"] = {};
  #readers: Readers;
  #asked: ReaderName = "position";
  #state: State;
  #tick = 0;
  #playedTicks = 0;

  /** `threw` is told of a reader that throws, after which none is asked again. */
  constructor(model: WatchedModel, detectors: object | undefined, threw: (error: unknown, who: string) => void) {
    const { thresholds, ...readers } = (detectors ?? {}) as Detectors<Game>;
    this.#model = model;
    this.#readers = readers as Readers;
    this.#limits = { ...DEFAULT_THRESHOLDS, ...thresholds };
    this.#threw = threw;
    this.#sampleTicks = model.ticksIn(SAMPLE_MS);
    this.#state = model.state.create();
  }

  /** `feeds` tells a peer's held input from a fresh one, which the tick does not. */
  watch(tick: MovedTick, feeds?: { feedOf(seat: number): unknown }): void {
    this.#tick = tick.number;
    if (tick.number > 0) this.#playedTicks += tick.state.players.length;
    const { position, heading, asksToTurn } = this.#readers;
    const turns = heading !== undefined && asksToTurn !== undefined;
    if (position === undefined && !turns) return;
    for (const { seat } of tick.joins) this.#trails[seat] = undefined;
    for (const { by, key } of tick.teleports) if (by === "seat") this.#trails[key] = undefined;
    try {
      for (let index = 0; index < tick.moveCount; index++) {
        const move = tick.moves[index] as WatchedMove;
        const feed = feeds?.feedOf(move.seat);
        this.#watchMove(move, move.number !== FILL && !(feed instanceof PeerInputs && feed.wasHeld), turns);
      }
      if (turns) for (const player of tick.state.players) this.#remember(this.#trailOf(player.seat), player);
      if (position !== undefined && tick.number % this.#sampleTicks === 0) this.#sample(tick.state);
    } catch (error) {
      this.#readers = {};
      this.#threw(error, `detectors.${this.#asked}`);
    }
  }

  /** Notes one measure of a client's skew against the authority. */
  skew(seat: number, skewMs: number): void {
    if (!this.#skews.has(seat)) this.#skews.set(seat, new SkewTrend());
    this.#skews.get(seat)?.add(this.#nowSec, skewMs);
  }

  /** Call it once, at the end. */
  close(): MatchAnomalies {
    let judgedSkew = false;
    for (const [seat, trend] of this.#skews) {
      const grew = trend.grew(this.#model.tickMs, this.#limits.skewSec);
      judgedSkew ||= grew !== null;
      if (grew) this.#fire("skewGrowth", seat);
    }
    const looked = (name: DetectorName): boolean =>
      name === "skewGrowth" ? judgedSkew : NEEDS[name].every((reader) => this.#readers[reader] !== undefined);
    for (const name of DETECTORS) if (!looked(name)) delete this.#first[name];
    return {
      playSec: this.#playedTicks / this.#model.game.tickRate,
      counts: byDetector((name) => (looked(name) ? this.#counts[name] : null)),
      first: this.#first,
    };
  }

  get #nowSec(): number {
    return this.#tick / this.#model.game.tickRate;
  }

  #trailOf(seat: number): Trail {
    return this.#trails[seat] ?? this.#startTrail(seat);
  }

  #startTrail(seat: number): Trail {
    const motion = new Motion(this.#limits, (name) => this.#fire(name, seat));
    const input = this.#model.input.create();
    const trail = { motion, ownMoves: 0, input, before: undefined, overturnedAtSec: Number.NEGATIVE_INFINITY };
    this.#trails[seat] = trail;
    return trail;
  }

  #remember(trail: Trail, player: Player): Player {
    const ops = this.#model.player;
    trail.before = ops.copy(trail.before ?? ops.create(), player);
    return trail.before;
  }

  #watchMove({ seat, input, after }: WatchedMove, isOwn: boolean, turns: boolean): void {
    const trail = this.#trailOf(seat);
    if (isOwn) {
      trail.ownMoves++;
      trail.input = this.#model.input.copy(trail.input, input);
    }
    const { before } = trail;
    if (!turns || before === undefined) return;
    if (!isOwn) {
      this.#remember(trail, after);
      return;
    }
    // This runs for every move, so the readers are called where an engine can tell them apart.
    const { heading, asksToTurn } = this.#readers;
    this.#asked = "heading";
    const from = finite(heading?.(before), "");
    this.#asked = "asksToTurn";
    const asked = finite(asksToTurn?.(trail.input, before), "");
    this.#asked = "heading";
    const turned = finite(heading?.(this.#remember(trail, after)), "") - from;
    // No turn can be seen as more than half a circle.
    const shortest = Math.abs(turned - 2 * Math.PI * Math.round(turned / (2 * Math.PI)));
    if (shortest <= Math.abs(asked) + this.#limits.rotationRadians) return;
    if (this.#nowSec - trail.overturnedAtSec > ROTATION_QUIET_SEC) this.#fire("rotation", seat);
    trail.overturnedAtSec = this.#nowSec;
  }

  #sample(confirmed: State): void {
    const state = this.#model.state.copy(this.#state, confirmed);
    this.#state = state;
    for (const { seat } of confirmed.players) {
      const trail = this.#trailOf(seat);
      const player = playerAt(state, seat);
      const place = this.#read("position", player, state);
      if (!isRecord(place)) throw new TypeError(`It returned ${show(place)}, and must return { x, y }.`);
      const { x, y = 0, z = 0 } = place;
      const isSteered = 2 * trail.ownMoves >= this.#sampleTicks;
      trail.ownMoves = 0;
      trail.motion.add({
        x: finite(x, "an x of "),
        y: finite(y, "a y of "),
        z: finite(z, "a z of "),
        atSec: this.#nowSec,
        health: this.#readers.health === undefined ? 0 : this.#number("health", player, state),
        rests: Boolean(this.#read("rests", player, state)),
        fights: Boolean(this.#read("fights", player, state)),
        asksToMove: isSteered && Boolean(this.#read("asksToMove", trail.input, player)),
        isSteered,
      });
    }
  }

  #read(name: ReaderName, subject: unknown, context?: unknown): unknown {
    this.#asked = name;
    return this.#readers[name]?.(subject, context);
  }

  #number(name: ReaderName, subject: unknown, context?: unknown): number {
    return finite(this.#read(name, subject, context), "");
  }

  #fire(name: DetectorName, seat: number): void {
    this.#counts[name]++;
    this.#first[name] ??= { tick: this.#tick, seat };
  }
}

/** A NaN would pass every comparison in silence, and the detector would report a clean match. */
function finite(value: unknown, what: string): number {
  if (typeof value === "number" && Number.isFinite(value)) return value;
  throw new TypeError(`It returned ${what}${show(value)}, where a finite number is needed.`);
}
