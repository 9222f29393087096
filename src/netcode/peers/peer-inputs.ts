import type { InputLedger } from "../../kit/input-queue.js";
import type { RuleRunner } from "../../simulate/rule-runner.js";
import type { Drop, Tick } from "../../simulate/tick.js";
import type { SeatFeed } from "../session/authority.js";
import type { InputCodec } from "../wire/input-codec.js";
import { BANK_MS } from "../wire/protocol.js";
import { InputRing } from "./input-ring.js";

/**
 * Inputs should arrive at least this early: one tick in reserve, and one for the phase between the two clocks. Between
 * peers a late input changes the game, where on a server it only makes the player wait.
 */
const MIN_CUSHION_TICKS = 2;
const MAX_CUSHION_MS = 150;
const JITTER_COVER = 3;
/** Caps one sample of arrival timing, because an outage says nothing about the client's clock or the usual jitter. */
const MAX_SURPRISE_TICKS = 3;
const LEVEL_RATE = 1 / 16;
const JITTER_RATE = 1 / 64;

/** One connection's inputs on the sequencer. Each is for one tick, and that tick never waits for it. */
export class PeerInputs implements SeatFeed {
  readonly firstNumber = 1;
  readonly ledger: InputLedger = { applied: 0, lost: 0, late: 0, evicted: 0, filled: 0, missedTicks: 0, ticks: 0 };
  readonly ring: InputRing;
  /** The tick of the newest input to have arrived. */
  received = 0;
  /** No input up to this tick is still to come, so a packet need not be read further back. */
  completeTick = 0;
  depth = 0;
  /** Whether the newest tick ran on a held input. */
  wasHeld = false;
  /** How many ticks early its inputs should come. The sequencer raises it, to make the peers equal. */
  targetTicks = MIN_CUSHION_TICKS;

  readonly #rules: RuleRunner;
  readonly #seat: number;
  readonly #drops: Tick["drops"] = [];
  /** The ticks whose inputs arrived at a full queue. */
  readonly #evicted = new Set<number>();
  /** The presses of dropped inputs, for the next that is applied. */
  #carried: { input: unknown; fate: Drop } | undefined;
  #held: unknown;
  #heldFromTick = 0;
  #silentTicks = 0;
  #sent = 0;
  #arrived = 0;
  /** The newest tick below which an input is known to be missing. */
  #gapTick = Number.NEGATIVE_INFINITY;
  #meanMargin = MIN_CUSHION_TICKS;
  #jitter = 0;

  /** `last` is the input to hold until the first comes. */
  constructor(rules: RuleRunner, seat: number, last: unknown) {
    this.#rules = rules;
    this.#seat = seat;
    this.ring = new InputRing(rules.model);
    this.#held = rules.model.input.create();
    if (last !== undefined) this.#hold(0, last);
  }

  get queue(): this {
    return this;
  }

  /** How many of the client's inputs have a fate. */
  get acknowledged(): number {
    return this.#sent - this.depth;
  }

  get skewTicks(): number {
    return this.received === 0 ? 0 : this.#meanMargin - this.targetTicks;
  }

  /** How many ticks early its inputs must come to cover their jitter. */
  get cushionTicks(): number {
    return MIN_CUSHION_TICKS + Math.min(JITTER_COVER * this.#jitter, MAX_CUSHION_MS / this.#rules.model.tickMs);
  }

  /** The input that waits for a tick. */
  waitingFor(tick: number): unknown {
    return this.#evicted.size > 0 && this.#evicted.has(tick) ? undefined : this.ring.inputAt(tick);
  }

  /** Takes a packet's inputs. `sent` is how many the client has sent in all, and `doneTick` the sequencer's newest. */
  receive({ newest, count, inputs }: InputCodec, sent: number, doneTick: number): void {
    const { ring, ledger } = this;
    for (let age = count - 1; age >= 0; age--) {
      const tick = newest - age;
      if (tick < Math.max(doneTick, this.received) - ring.windowTicks || ring.had(tick)) continue;
      const input = ring.set(tick, inputs[age]);
      this.#arrived++;
      this.#silentTicks = 0;
      if (tick <= doneTick) this.#drop(tick, "late", input);
      else if (this.depth < this.#rules.model.netcode.inputQueueLimit) this.depth++;
      else {
        this.#evicted.add(tick);
        this.#drop(tick, "evicted", input);
      }
    }
    // The newest packet repeats all that will ever be repeated, so what has not come by now is lost.
    const newlyLost = Math.max(this.#sent, sent) - this.#arrived - ledger.lost;
    for (
      let tick = newest - count, left = Math.min(newlyLost, ring.windowTicks);
      left > 0 && tick > 0;
      tick--, left--
    ) {
      this.#drops.push({ seat: this.#seat, number: tick, fate: "lost" });
    }
    this.#sent = Math.max(this.#sent, sent, this.#arrived);
    ledger.lost = this.#sent - this.#arrived;
    this.received = Math.max(this.received, newest);
    // An input that counts as lost may yet come, in a packet that was overtaken.
    if (newlyLost > 0) this.#gapTick = this.received;
    this.completeTick = this.#gapTick < doneTick - ring.windowTicks ? this.received : 0;
  }

  contribute(tick: Tick): void {
    const { model } = this.#rules;
    const { ledger } = this;
    const { number } = tick;
    // No peer knows of a player before the bundle of the join, so the first move is in the next.
    if (tick.joins.length > 0 && tick.joins.some(({ seat }) => seat === this.#seat)) return;
    const input = this.waitingFor(number);
    if (input === undefined) this.#evicted.delete(number);
    this.wasHeld = input === undefined;
    if (input !== undefined) {
      this.depth--;
      ledger.applied++;
      this.#apply(tick, input);
    } else {
      if (++this.#silentTicks > model.ticksIn(BANK_MS)) this.#held = this.#rules.idle(this.#held, this.#seat, number);
      tick.addMove(this.#seat, number, this.#held);
    }
    this.ring.release(number);
    if (this.#drops.length > 0) for (const drop of this.#drops.splice(0)) tick.drops.push(drop);
    if (ledger.applied + ledger.late === 0) return;

    ledger.ticks++;
    if (this.wasHeld) {
      ledger.filled++;
      ledger.missedTicks++;
    }
    const margin = Math.max(-MAX_SURPRISE_TICKS, this.received - number + 1);
    this.#jitter += JITTER_RATE * (Math.min(MAX_SURPRISE_TICKS, Math.abs(margin - this.#meanMargin)) - this.#jitter);
    this.#meanMargin += LEVEL_RATE * (margin - this.#meanMargin);
  }

  #apply(tick: Tick, input: unknown): void {
    const ops = this.#rules.model.input;
    const move = tick.addMove(this.#seat, tick.number, input);
    if (this.#carried !== undefined) {
      move.input = ops.carryPresses(move.input, this.#carried.input);
      if (!ops.equal(move.input, input)) move.carried = this.#carried.fate;
      this.#carried = undefined;
    }
    this.#hold(tick.number, input);
  }

  #drop(tick: number, fate: Drop, input: unknown): void {
    const ops = this.#rules.model.input;
    this.ledger[fate]++;
    this.#drops.push({ seat: this.#seat, number: tick, fate });
    if (this.#carried === undefined) this.#carried = { input: ops.clone(input), fate };
    else this.#carried.input = ops.carryPresses(this.#carried.input, input);
    // A late input has missed its own tick, but it is still the best guess for the next.
    if (fate === "late") this.#hold(tick, input);
  }

  #hold(tick: number, input: unknown): void {
    if (tick < this.#heldFromTick) return;
    const ops = this.#rules.model.input;
    this.#heldFromTick = tick;
    this.#held = ops.clearPresses(ops.copy(this.#held, input));
  }
}
