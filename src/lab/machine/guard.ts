import type { AnyNode, Node, WhileStatement } from "acorn";
import { ownWorkClock } from "../../node/work-clock.js";
import type { Hooks } from "../../project/factory.js";
import type { Sites } from "../../project/sites.js";
import { EndlessLoop, GUARD_LIMIT_MS } from "../faults/endless-loop.js";
import { boundOf, nextGap } from "./loop-bound.js";
import type { Program } from "./program.js";
import { rewriteCode, siteOfNode, type Visitor, withCode } from "./rewrite.js";

/** A loop that is not nearing a bound is ended after this many turns, which no rule that keeps up with its tick rate needs. */
const MAX_TURNS = 2 ** 23;
/** The guard is asked once in this many turns, so that short loops cost nothing. */
const TURNS_PER_CHECK = 16;

/** What the guards tell the time by. */
export interface GuardClock {
  /** How long this thread has worked, without its waits for a CPU. */
  nowMs(): number;
  /** Told whenever a loop is seen to come closer to its bound. */
  onProgress?(): void;
}

const LOOPS = ["WhileStatement", "DoWhileStatement", "ForStatement", "ForInStatement", "ForOfStatement"];

/** Makes a loop that does not end throw an `EndlessLoop` that names its line. */
export class LoopGuard {
  /** What guarded code must be run with. */
  readonly hooks: Hooks = {
    guard: (loop: number, turns: number, lastGap: number, left: unknown, right: unknown) => {
      const gap = nextGap(lastGap, TURNS_PER_CHECK, left, right);
      this.#check(loop, turns, !Number.isNaN(gap));
      return gap;
    },
  };
  readonly #clock: GuardClock;
  readonly #limitMs: number;
  readonly #maxTurns: number;
  readonly #onEndless: ((loop: EndlessLoop) => void) | undefined;
  readonly #loops: { readonly node: Node; readonly sites: Sites }[] = [];
  readonly #enteredMs: number[] = [];
  #sinceMs: number | undefined;
  /** When a loop that had run for long last came closer to its bound. */
  #progressMs = Number.NEGATIVE_INFINITY;
  /** The loop that has been stopped, until the next sign of life. Code that catches the error is stopped again at once. */
  #stopped: EndlessLoop | undefined;

  /** `factor` multiplies the limits on time and on turns. */
  constructor(limitMs: number, clock: GuardClock, factor = 1, onEndless?: (loop: EndlessLoop) => void) {
    this.#clock = clock;
    this.#limitMs = factor * limitMs;
    this.#maxTurns = factor * MAX_TURNS;
    this.#onEndless = onEndless;
  }

  /** Returns the code with a guard in every loop. No line moves. */
  insertInto(code: string, sites: Sites): string {
    const visit: Visitor = (node, ancestors, wrap) => {
      const id = this.#loops.push({ node, sites }) - 1;
      const turns = `__tickproof_turns${id}`;
      const gap = `__tickproof_gap${id}`;
      const given = [id, turns, gap, ...(boundOf(node as AnyNode, code) ?? [])];
      // A label must stay on its loop, so the counter is declared outside it.
      const outermost = ancestors.findLastIndex(({ type }) => type !== "LabeledStatement") + 1;
      const { body } = node as WhileStatement;
      wrap(body, `{if(++${turns}%${TURNS_PER_CHECK}===0)${gap}=__tickproof_guard(${given});`, "}");
      wrap(ancestors[outermost] ?? node, `{let ${turns}=0,${gap}=1/0;`, "}");
    };
    return rewriteCode(code, LOOPS, visit, this.hooks);
  }

  /** Call it at each sign of life. A slow loop's time counts from the last one. */
  reset(): void {
    this.#sinceMs = this.#stopped = undefined;
  }

  #check(loop: number, turns: number, isNearing: boolean): void {
    if (this.#stopped !== undefined) throw this.#stopped;
    const nowMs = this.#clock.nowMs();
    this.#sinceMs ??= nowMs;
    if (turns === TURNS_PER_CHECK) this.#enteredMs[loop] = nowMs;
    // A loop that ends, inside one that does not, is entered anew each time and so is not blamed.
    const isLong = nowMs - (this.#enteredMs[loop] as number) >= this.#limitMs / 2;
    // At its first check a loop has had no chance to show progress.
    if (isNearing && turns > TURNS_PER_CHECK) {
      if (isLong) this.#progressMs = nowMs;
      this.#clock.onProgress?.();
    }
    if (isNearing) return;
    // Nor is a short loop blamed for the time of a long one around it that will end.
    const isExcused = !isLong && nowMs - this.#progressMs < this.#limitMs / 2;
    if (turns < this.#maxTurns && (isExcused || nowMs - this.#sinceMs < (isLong ? 1 : 2) * this.#limitMs)) return;
    this.#sinceMs = undefined;
    const found = this.#loops[loop];
    const endless = new EndlessLoop(found ? siteOfNode(found, found.node) : null);
    // Without a listener the match goes on, and its other loops must be let run.
    if (this.#onEndless !== undefined) this.#stopped = endless;
    this.#onEndless?.(endless);
    throw endless;
  }
}

/** The same program, with a guard in every loop. */
export function guarded(
  program: Program,
  limitMs = GUARD_LIMIT_MS,
  clock: GuardClock = { nowMs: ownWorkClock() },
): Program {
  const guard = new LoopGuard(limitMs, clock);
  const withGuards = withCode(program, guard.insertInto(program.bundle.code, program.sites), guard.hooks);
  const heartbeat = (tick: number): void => {
    guard.reset();
    program.heartbeat?.(tick);
  };
  const onReturn = (): void => {
    guard.reset();
    program.onReturn?.();
  };
  const instantiate: Program["factory"]["instantiate"] = (globals) => {
    guard.reset();
    return withGuards.factory.instantiate(globals);
  };
  return { ...withGuards, factory: { instantiate }, heartbeat, onReturn };
}
