import type { Node, WhileStatement } from "acorn";
import { EndlessLoop, GUARD_LIMIT_MS } from "../faults/endless-loop.js";
import type { Program } from "./program.js";
import { rewritten, siteOfNode } from "./rewrite.js";

/** A loop is ended after this many turns, which no rule that keeps up with its tick rate needs. */
const MAX_TURNS = 2 ** 23;
/** The guard is asked once in this many turns, so that short loops cost nothing. */
const TURNS_PER_CHECK = 16;

const LOOPS = ["WhileStatement", "DoWhileStatement", "ForStatement", "ForInStatement", "ForOfStatement"];

/** The same program, in which a loop that does not end throws an `EndlessLoop` that names its line. */
export function guarded(program: Program, limitMs = GUARD_LIMIT_MS): Program {
  const loops: Node[] = [];
  const enteredMs: number[] = [];
  let sinceMs: number | undefined;
  const guard = (loop: number, turns: number): void => {
    const nowMs = performance.now();
    sinceMs ??= nowMs;
    if (turns === TURNS_PER_CHECK) enteredMs[loop] = nowMs;
    // A loop that ends, inside one that does not, is entered anew each time and so is not blamed.
    const isLong = nowMs - (enteredMs[loop] as number) >= limitMs / 2;
    if (turns < MAX_TURNS && nowMs - sinceMs < (isLong ? 1 : 2) * limitMs) return;
    sinceMs = undefined;
    throw new EndlessLoop(siteOfNode(program, loops[loop] as Node));
  };
  const withGuards = rewritten(
    program,
    LOOPS,
    (node, ancestors, wrap) => {
      const id = loops.push(node) - 1;
      const turns = `__tickproof_turns${id}`;
      // A label must stay on its loop, so the counter is declared outside it.
      const outermost = ancestors.findLastIndex(({ type }) => type !== "LabeledStatement") + 1;
      wrap(
        (node as WhileStatement).body,
        `{if(++${turns}%${TURNS_PER_CHECK}===0)__tickproof_guard(${id},${turns});`,
        "}",
      );
      wrap(ancestors[outermost] ?? node, `{let ${turns}=0;`, "}");
    },
    { guard },
  );
  const heartbeat = (tick: number): void => {
    sinceMs = undefined;
    program.heartbeat?.(tick);
  };
  const instantiate: Program["factory"]["instantiate"] = (globals) => {
    sinceMs = undefined;
    return withGuards.factory.instantiate(globals);
  };
  return { ...withGuards, factory: { instantiate }, heartbeat };
}
