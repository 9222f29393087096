import { Explainer } from "../../explain/explainer.js";
import type { Explanation } from "../../explain/explanation.js";
import { Redactor } from "../../explain/redactor.js";
import { modelOf } from "../../game/model.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import type { SkipReason } from "../../netcode/wire/messages.js";
import type { Journal } from "../../simulate/journal.js";
import type { MatchSetup } from "../../simulate/tick.js";
import type { RoomGuard } from "../guard/room-guard.js";
import { TokenBucket } from "../token-bucket.js";
import type { ServerContext } from "./context.js";

/** Explains one room's corrections within a time budget, because a client can make up claims that are slow to replay. */
export class Explanations {
  readonly #context: ServerContext;
  readonly #guard: RoomGuard;
  readonly #explainer: Explainer;
  readonly #redactor: Redactor | undefined;
  /** One budget for each seat, so that false claims spend only their sender's, and joining again does not refill it. */
  readonly #budgets: TokenBucket[] = [];

  constructor(context: ServerContext, guard: RoomGuard, match: MatchSetup, journal: Journal) {
    const { replayGame, game } = context.options;
    this.#context = context;
    this.#guard = guard;
    this.#explainer = new Explainer(modelOf(replayGame ?? game), match, journal);
    if (context.keepsSecrets) this.#redactor = new Redactor(context.model, journal);
  }

  /** What a seat may be told of an explanation that has just been made. Undefined if the room failed over it. */
  shareable(explanation: Explanation): Explanation | undefined {
    const redactor = this.#redactor;
    return redactor ? this.#guard.run(() => redactor.censor(explanation)) : explanation;
  }

  /** Explains a claim, or counts and returns why not. `players` is how many share the budget. */
  explain(claim: Misprediction, players: number, isBrief: boolean): Explanation | SkipReason {
    const { clock, limits, metrics, model } = this.#context;
    if (claim.toTick - claim.fromTick > model.ticksIn(limits.explainSpanMs)) return this.#skip("span");
    const budget = this.#budgets[claim.seat] ?? new TokenBucket(limits.explainMsPerSec, 1000);
    this.#budgets[claim.seat] = budget;
    const startMs = clock.now();
    if (budget.left(startMs) <= 0) return this.#skip("budget");
    try {
      const explanation = this.#guard.run(() => this.#explainer.explain(claim, isBrief));
      if (explanation === undefined) return this.#skip("failed");
      metrics.corrections.inc({ cause: explanation.cause });
      return explanation;
    } catch {
      // A made-up claim can make a rule throw in a replay, and that must not end the room.
      return this.#skip("failed");
    } finally {
      const nowMs = clock.now();
      budget.charge((nowMs - startMs) * players, nowMs);
    }
  }

  #skip(reason: SkipReason): SkipReason {
    this.#context.metrics.skippedCorrections.inc({ reason });
    return reason;
  }
}
