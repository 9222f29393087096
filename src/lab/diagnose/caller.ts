import type { Function as FunctionNode, Node } from "acorn";
import { packageOf, type Site } from "../../project/sites.js";
import type { Call } from "../../simulate/call.js";
import type { Program } from "../machine/program.js";
import { rewritten, siteOfNode, type Visitor } from "../machine/rewrite.js";
import type { Play, Tracer } from "../machine/tracer.js";
import type { Fault } from "../results/fault.js";

/** Every line that does anything has one of these. */
const LEAVES = ["Identifier", "ThisExpression", "Literal", "ObjectExpression", "ArrayExpression"];
const FUNCTIONS = ["FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression"];

/**
 * Gives the user's calling line to a fault whose line is in a package and came from no stack. It plays the match again,
 * and takes a stack as the function with that line is entered: in the fault's own call of a rule, or else in the first.
 */
export async function withCaller(fault: Fault, play: Play, program: Program): Promise<Fault> {
  const { site, tick, where } = fault;
  // Code that is rewritten has no guard on its loops.
  if (site === null || site.caller !== undefined || packageOf(site) === null || fault.kind === "hung") return fault;

  let running: Call | undefined;
  let found: { stack: string; isOwnCall: boolean } | undefined;
  const entered = (): void => {
    if (running === undefined || found?.isOwnCall) return;
    const isOwnCall = running.tick === tick && running.rule === where?.rule;
    if (isOwnCall || found === undefined) found = { stack: String(new Error().stack), isOwnCall };
  };
  const tracer: Tracer = {
    enter(_machine, call): void {
      running = call;
    },
    exit(): void {
      running = undefined;
    },
    watched: (_machine, _who, _tick, value) => value,
    agreed(): void {},
  };
  await play({ ...rewritten(program, LEAVES, markFunctions(program, site), { entered }), tracer });
  const caller = program.sites.ofStack(found?.stack ?? "")?.caller ?? program.sites.importOf(site);
  return caller === undefined ? fault : { ...fault, site: { ...site, caller } };
}

/** Makes each function that has code on the site's line call `entered` first. */
function markFunctions(program: Program, { site }: Site): Visitor {
  const marked = new Set<Node>();
  return (node, ancestors, wrap) => {
    const holder = ancestors.findLast(({ type }) => FUNCTIONS.includes(type)) as FunctionNode | undefined;
    if (holder === undefined || marked.has(holder) || siteOfNode(program, node)?.site !== site) return;
    marked.add(holder);
    const { body } = holder;
    if (body.type !== "BlockStatement") wrap(body, "(__tickproof_entered(),", ")");
    else if (body.body[0] !== undefined) wrap(body.body[0], "__tickproof_entered();", "");
  };
}
