import type { Seen, SeenInput } from "../../game/seen.js";
import { FILL } from "../../game/state.js";
import { InputQueue } from "../../kit/input-queue.js";
import { grantSeen } from "../../simulate/rewind.js";
import type { RuleRunner } from "../../simulate/rule-runner.js";
import type { Tick } from "../../simulate/tick.js";
import type { SeatFeed } from "../session/authority.js";
import { BANK_MS } from "../wire/protocol.js";

/** One connection's input queue in `server` mode. */
export class SeatInputs implements SeatFeed {
  readonly queue: InputQueue<unknown>;
  readonly firstNumber: number;
  readonly #seat: number;
  /** The inputs that the queue has dropped since the last tick. */
  readonly #drops: Tick["drops"] = [];
  #tick: Tick | undefined;

  constructor(rules: RuleRunner, seat: number, firstNumber: number) {
    const { model } = rules;
    const ops = model.sentInput;
    const rewinds = model.historyTicks > 0;
    let seen: Seen | null = null;
    this.#seat = seat;
    this.firstNumber = firstNumber;
    this.queue = new InputQueue<unknown>({
      bankTicks: model.ticksIn(BANK_MS),
      limit: model.netcode.inputQueueLimit,
      firstNumber,
      copy: (into, from) => (into === undefined ? ops.clone(from) : ops.copy(into, from)),
      carry: (into, dropped) => {
        if (!ops.hasPress) return undefined;
        const merged = ops.carryPresses(ops.clone(into), dropped);
        return ops.equal(merged, into) ? undefined : merged;
      },
      apply: (input, number, carried) => {
        const tick = this.#tick as Tick;
        if (rewinds) seen = grantSeen(model, input as SeenInput, seen, tick.number);
        tick.addMove(seat, number, rewinds ? (input as SeenInput).input : input, carried, seen);
      },
      fill: (sent) => {
        const last = rewinds ? (sent as SeenInput | undefined)?.input : sent;
        this.#tick?.addMove(seat, FILL, rules.idle(last ?? model.input.create(), seat, this.#tick.number));
      },
      onDrop: (number, fate) => this.#drops.push({ seat, number, fate }),
    });
  }

  get received(): number {
    return this.queue.acknowledged;
  }

  contribute(tick: Tick): void {
    if (this.#tick === undefined) tick.resyncs.push({ seat: this.#seat, firstNumber: this.firstNumber });
    this.#tick = tick;
    this.queue.tick();
    if (this.#drops.length > 0) for (const drop of this.#drops.splice(0)) tick.drops.push(drop);
  }
}
