import type { Position, Thresholds } from "../../../project/config/detectors.js";
import type { DetectorName } from "../../results/anomalies.js";

type Point = Required<Position>;

/** One sample of a player. */
export interface MotionSample extends Point {
  readonly atSec: number;
  readonly health: number;
  readonly rests: boolean;
  readonly fights: boolean;
  readonly asksToMove: boolean;
  /** Whether its own inputs have steered it since the last look, and not substitutes. */
  readonly isSteered: boolean;
}

/** A tolerance for floating point, in which a sum of sample times can fall just short of a threshold that it meets. */
const EPSILON_SEC = 1e-9;

const distance = (a: Point, b: Point): number => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);

/** Finds stalls, frozen drains, held keys and oscillation in one player's unbroken path. */
export class Motion {
  readonly #limits: Thresholds;
  readonly #fire: (name: DetectorName) => void;
  #last: MotionSample | undefined;
  /** Where it stopped. An episode lasts until it leaves, whatever excuses it in between. */
  #spot: Point | undefined;
  readonly #firedHere = new Set<DetectorName>();
  #idleSinceSec = 0;
  #askingSinceSec = 0;
  #wasHurt = false;
  /** The last `oscillationSec` of its path. */
  readonly #path: MotionSample[] = [];
  #oscillatesAt: Point | undefined;

  constructor(limits: Thresholds, fire: (name: DetectorName) => void) {
    this.#limits = limits;
    this.#fire = fire;
  }

  add(sample: MotionSample): void {
    const isExcused = sample.rests || sample.fights || !sample.isSteered;
    this.#watchSpot(sample, isExcused);
    this.#watchPath(sample, isExcused);
    this.#last = sample;
  }

  #watchSpot(sample: MotionSample, isExcused: boolean): void {
    const { spotRadius, stallSec, frozenDrainSec, heldKeySec } = this.#limits;
    const { atSec } = sample;
    const hasMoved = this.#spot === undefined || distance(sample, this.#spot) > spotRadius;
    if (hasMoved) {
      this.#spot = sample;
      if (this.#firedHere.size > 0) this.#firedHere.clear();
    }
    if (hasMoved || isExcused) {
      this.#idleSinceSec = atSec;
      this.#wasHurt = false;
    } else if (sample.health < (this.#last as MotionSample).health) this.#wasHurt = true;
    // Being in a fight does not excuse walking into a wall.
    if (hasMoved || sample.rests || !sample.isSteered || !sample.asksToMove) this.#askingSinceSec = atSec;

    const idleSec = atSec - this.#idleSinceSec + EPSILON_SEC;
    if (idleSec >= stallSec) this.#fireOnce("stall");
    if (idleSec >= frozenDrainSec && this.#wasHurt) this.#fireOnce("frozenDrain");
    if (atSec - this.#askingSinceSec + EPSILON_SEC >= heldKeySec) this.#fireOnce("heldKey");
  }

  #fireOnce(name: DetectorName): void {
    if (this.#firedHere.has(name)) return;
    this.#firedHere.add(name);
    this.#fire(name);
  }

  #watchPath(sample: MotionSample, isExcused: boolean): void {
    const { spotRadius, oscillationSec, oscillationRadius, oscillationRatio } = this.#limits;
    const path = this.#path;
    // Two points of one small area can be twice its radius apart.
    if (this.#oscillatesAt !== undefined && distance(sample, this.#oscillatesAt) > 2 * oscillationRadius)
      this.#oscillatesAt = undefined;
    if (isExcused || this.#oscillatesAt !== undefined) {
      path.length = 0;
      return;
    }
    path.push(sample);
    if (sample.atSec - (path[0] as MotionSample).atSec + EPSILON_SEC < oscillationSec) return;

    const start = path.shift() as MotionSample;
    let [length, reach, from] = [0, 0, start];
    for (const point of path) {
      reach = Math.max(reach, distance(point, start));
      if (reach > oscillationRadius) return;
      length += distance(point, from);
      from = point;
    }
    // Use the farthest that it got, because its net movement is zero after any trip there and back.
    if (length < oscillationRatio * Math.max(reach, spotRadius)) return;
    this.#oscillatesAt = start;
    this.#fire("oscillation");
  }
}
