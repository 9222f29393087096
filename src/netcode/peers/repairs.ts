import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { describeChanges } from "../../schema/describe-changes.js";
import { diff } from "../../schema/diff.js";
import type { Tick } from "../../simulate/tick.js";
import type { ClientListener, FollowerEnd } from "../session/follower.js";
import { desyncMessage, stateDelta } from "../wire/desync.js";
import { message, Topic } from "../wire/messages.js";
import type { Baseline } from "./baseline.js";
import { hashOf } from "./bundle.js";
import type { PeerTimeline } from "./timeline.js";

/** Checks a peer's confirmed ticks against the sequencer's hashes, and asks for a repair at the first that differs. */
export class Repairs {
  readonly #model: Model;
  readonly #end: FollowerEnd;
  readonly #listener: ClientListener;
  /** The first wrong tick, as this peer had it, until the repair comes. */
  #wrong: { readonly tick: number; readonly state: State; asked: boolean } | undefined;
  /** A server saves only a match's first desync, so the later ones spare the link their states. */
  #hasReported = false;

  constructor(model: Model, end: FollowerEnd, listener: ClientListener) {
    this.#model = model;
    this.#end = end;
    this.#listener = listener;
  }

  get isAwaited(): boolean {
    return this.#wrong !== undefined;
  }

  check(tick: Tick, hash: number, timeline: PeerTimeline): void {
    if (this.#wrong === undefined) {
      if (hashOf(this.#model, tick.state) === hash) return;
      this.#wrong = { tick: tick.number, state: this.#model.state.clone(tick.state), asked: false };
      this.#listener.diverged?.(timeline);
    }
    const wrong = this.#wrong;
    if (!wrong.asked) this.#end.channel.send(message(Topic.repair, "A request", (w) => w.varint(wrong.tick)));
    wrong.asked = true;
  }

  /** Repeats the request for a repair, because it or its answer may have been lost with a link. */
  askAgain(): void {
    if (this.#wrong !== undefined) this.#wrong.asked = false;
  }

  /** The repair has come, with the sequencer's state at the wrong tick if it still had it. Tells both sides the field. */
  report({ tick: present, repair }: Baseline): void {
    if (this.#wrong === undefined) return;
    const { tick, state } = this.#wrong;
    const model = this.#model;
    const right = repair?.evidence;
    const changes = right === undefined ? [] : diff(model.stateSchema, state, right);
    const explanation = describeChanges(changes, "the peer has", "the sequencer") || "the hashes differ";
    const desync = { tick, field: changes[0]?.path ?? null, explanation };
    const engine = this.#listener.engine?.() ?? "";
    // The sequencer's recording reaches further back than its journal, so a replay can still find the field.
    const [base, baseTick] = right === undefined ? [present.state, present.number] : [right, tick];
    const delta = this.#hasReported ? undefined : stateDelta(model, state, base, baseTick);
    this.#hasReported = true;
    this.#end.channel.send(desyncMessage(desync, { engine, delta }));
    this.#listener.desynced?.(desync, { engine, delta: right && stateDelta(model, right, state, tick) });
  }

  clear(): void {
    this.#wrong = undefined;
  }
}
