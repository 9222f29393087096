import type { Node, WhileStatement } from "acorn";
import type { Hooks } from "../../project/factory.js";
import type { Sites } from "../../project/sites.js";
import { EndlessLoop, GUARD_LIMIT_MS } from "../faults/endless-loop.js";
import type { Program } from "./program.js";
import { rewriteCode, siteOfNode, type Visitor, withCode } from "./rewrite.js";

/** A loop is ended after this many turns, which no rule that keeps up with its tick rate needs. */
const MAX_TURNS = 2 ** 23;
/** The guard is asked once in this many turns, so that short loops cost nothing. */
const TURNS_PER_CHECK = 16;

/** Taken as this module loads, because a match of an existing game puts a slow check around the global one. */
const realNowMs = performance.now.bind(performance);

const LOOPS = ["WhileStatement", "DoWhileStatement", "ForStatement", "ForInStatement", "ForOfStatement"];

/** Makes a loop that does not end throw an `EndlessLoop` that names its line. */
export class LoopGuard {
  /** What guarded code must be run with. */
  readonly hooks: Hooks = { guard: (loop: number, turns: number) => this.#check(loop, turns) };
  readonly #limitMs: number;
  readonly #maxTurns: number;
  readonly #onEndless: ((loop: EndlessLoop) => void) | undefined;
  readonly #loops: { readonly node: Node; readonly sites: Sites }[] = [];
  readonly #enteredMs: number[] = [];
  #sinceMs: number | undefined;
  /** The loop that has been stopped, until the next sign of life. Code that catches the error is stopped again at once. */
  #stopped: EndlessLoop | undefined;

  /** `factor` multiplies the limits on time and on turns. */
  constructor(limitMs: number, factor = 1, onEndless?: (loop: EndlessLoop) => void) {
    this.#limitMs = factor * limitMs;
    this.#maxTurns = factor * MAX_TURNS;
    this.#onEndless = onEndless;
  }

  /** Returns the code with a guard in every loop. No line moves. */
  insertInto(code: string, sites: Sites): string {
    const visit: Visitor = (node, ancestors, wrap) => {
      const id = this.#loops.push({ node, sites }) - 1;
      const turns = `__tickproof_turns${id}`;
      // A label must stay on its loop, so the counter is declared outside it.
      const outermost = ancestors.findLastIndex(({ type }) => type !== "LabeledStatement") + 1;
      const { body } = node as WhileStatement;
      wrap(body, `{if(++${turns}%${TURNS_PER_CHECK}===0)__tickproof_guard(${id},${turns});`, "}");
      wrap(ancestors[outermost] ?? node, `{let ${turns}=0;`, "}");
    };
    return rewriteCode(code, LOOPS, visit, this.hooks);
  }

  /** Call it at each sign of life. A slow loop's time counts from the last one. */
  reset(): void {
    this.#sinceMs = this.#stopped = undefined;
  }

  #check(loop: number, turns: number): void {
    if (this.#stopped !== undefined) throw this.#stopped;
    const nowMs = realNowMs();
    this.#sinceMs ??= nowMs;
    if (turns === TURNS_PER_CHECK) this.#enteredMs[loop] = nowMs;
    // A loop that ends, inside one that does not, is entered anew each time and so is not blamed.
    const isLong = nowMs - (this.#enteredMs[loop] as number) >= this.#limitMs / 2;
    if (turns < this.#maxTurns && nowMs - this.#sinceMs < (isLong ? 1 : 2) * this.#limitMs) return;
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
export function guarded(program: Program, limitMs = GUARD_LIMIT_MS): Program {
  const guard = new LoopGuard(limitMs);
  const withGuards = withCode(program, guard.insertInto(program.bundle.code, program.sites), guard.hooks);
  const heartbeat = (tick: number): void => {
    guard.reset();
    program.heartbeat?.(tick);
  };
  const instantiate: Program["factory"]["instantiate"] = (globals) => {
    guard.reset();
    return withGuards.factory.instantiate(globals);
  };
  return { ...withGuards, factory: { instantiate }, heartbeat };
}
