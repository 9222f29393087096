import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { FILL } from "../game/state.js";
import type { ValueFault } from "../schema/compile.js";
import { type Call, type CallObserver, RuleError, type RuleFault, type RuleName } from "./call.js";
import { CallKind, Contexts, joinPath } from "./contexts.js";
import type { MatchSetup } from "./tick.js";

/** The rules, with the game's types taken off. */
interface UntypedRules {
  setup(ctx: unknown): unknown;
  spawn(seat: number, state: unknown, ctx: unknown): unknown;
  move(player: unknown, input: unknown, state: unknown, ctx: unknown): void;
  step?(state: unknown, ctx: unknown): void;
  leave?(player: unknown, state: unknown, ctx: unknown): void;
  idle?(input: unknown): unknown;
}

/**
 * Runs single calls of a game's `move` on one machine, which is all that a `server`-mode client runs.
 *
 * A rule works on a lent copy, and what it leaves is checked and rounded into a value that no rule ever holds. So
 * nothing that a rule keeps, shares or adds can reach a later call. A lent struct of scalars is reused. One with
 * objects inside is made anew, since the rule may have put objects of its own there.
 */
export class MoveRunner {
  readonly model: Model;
  readonly contexts: Contexts;
  /** How many calls have run. */
  calls = 0;

  protected readonly rules: UntypedRules;
  readonly #observer: CallObserver | undefined;
  readonly #call: Call;
  protected readonly faults: ValueFault[] = [];
  #lentPlayers: (Player | undefined)[] = [];
  #lentInput: unknown;

  constructor(model: Model, match: MatchSetup, observer?: CallObserver) {
    this.model = model;
    this.rules = model.game as UntypedRules;
    this.#observer = observer;
    this.#call = {
      rule: "setup",
      tick: 0,
      seat: null,
      view: null,
      input: null,
      target: null,
      before: null,
      returned: null,
    };
    this.contexts = new Contexts(model, match, this.#call, (fault) => this.report(fault));
  }

  /** Runs `move` for input `number`, or for `FILL`. Returns the player after it, in `into`, which may be `before`. */
  move(into: Player, before: Player, input: unknown, view: State, number: number, tick: number): Player {
    const { model } = this;
    const { seat } = before;
    const lent = this.lendPlayer(before);
    const call = this.prepare("move", tick, seat, lent, before);
    call.view = view;
    call.input = this.lendInput(input);
    if (number === FILL) this.run(CallKind.fill + seat, tick);
    else this.run(CallKind.move + seat, number);
    if (lent.seat !== seat) {
      this.report({ kind: "illegal-write", path: `players[${seat}].seat`, message: "a seat is read-only" });
      (lent as { seat: number }).seat = seat;
    }
    const after = model.player.settle(into, lent, this.faults);
    if (this.faults.length > 0) this.reportValues(`players[${seat}]`);
    return after;
  }

  protected prepare(rule: RuleName, tick: number, seat: number | null, target: unknown, before: unknown): Call {
    const call = this.#call;
    call.rule = rule;
    call.tick = tick;
    call.seat = seat;
    call.target = target;
    call.before = before;
    call.view = call.input = call.returned = null;
    return call;
  }

  protected run(slot: number, number: number): unknown {
    const call = this.#call;
    this.calls++;
    this.contexts.open(slot, number);
    this.#observer?.enter(call);
    try {
      call.returned = this.invoke(call);
    } catch (thrown) {
      this.forgetLent();
      throw new RuleError(call, thrown);
    } finally {
      this.contexts.running = false;
      this.#observer?.exit(call);
    }
    if (call.returned instanceof Promise) {
      call.returned.catch(() => undefined);
      throw new RuleError(call, new TypeError("a rule must finish before it returns, so it cannot be async"));
    }
    return call.returned;
  }

  protected invoke(call: Call): unknown {
    return this.rules.move(call.target, call.input, call.view, this.contexts.plain);
  }

  /** Each kind of value is lent by lines of its own, so that the engine sees one `copy` there and inlines it. */
  protected lendPlayer(player: Player): Player {
    const ops = this.model.player;
    const old = this.#lentPlayers[player.seat];
    if (old !== undefined && ops.flat) return ops.copy(old, player);
    const lent = ops.clone(player);
    this.#lentPlayers[player.seat] = lent;
    return lent;
  }

  protected lendInput(input: unknown): unknown {
    const ops = this.model.input;
    if (this.#lentInput !== undefined && ops.flat) return ops.copy(this.#lentInput, input);
    this.#lentInput = ops.clone(input);
    return this.#lentInput;
  }

  protected reportValues(root: string): void {
    for (const fault of this.faults.splice(0)) this.report({ ...fault, path: joinPath(root, fault.path) });
    this.forgetLent();
  }

  protected report(fault: RuleFault): void {
    this.#observer?.fault(this.#call, fault);
  }

  /** A lent object may now have a property too many, which copying into it would not remove. */
  protected forgetLent(): void {
    this.#lentPlayers = [];
    this.#lentInput = undefined;
  }
}
