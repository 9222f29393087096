import { type Node, parse } from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";
import { compileBundle, type Hooks } from "../../project/factory.js";
import type { Site } from "../../project/sites.js";
import { HOST } from "../../project/virtual-modules.js";
import { type Program, withFactory } from "./program.js";

/** Puts text before and after a node. The text must have no line break, so that every line keeps its number. */
export type Wrap = (node: Node, before: string, after: string) => void;

/** Called for each node, inner ones first. `ancestors` ends with the node's parent. */
export type Visitor = (node: Node, ancestors: readonly Node[], wrap: Wrap) => void;

/** The same program, with text put round the nodes of some types. That text may call the hooks, as `__tickproof_name`. */
export function rewritten(program: Program, types: readonly string[], visitor: Visitor, hooks: Hooks): Program {
  return withCode(program, rewriteCode(program.bundle.code, types, visitor, hooks), hooks);
}

/** The same program, from code that `rewriteCode` gave. */
export function withCode(program: Program, code: string, hooks: Hooks): Program {
  return withFactory(program, compileBundle({ ...program.bundle, code }, { ...program.coverage?.hooks, ...hooks }));
}

/** What `rewritten` does to a bundle's code. */
export function rewriteCode(code: string, types: readonly string[], visitor: Visitor, hooks: Hooks): string {
  const edited = new MagicString(code);
  // Inner nodes are wrapped first, so each wrapper goes outside those that its node already has.
  const wrap: Wrap = (node, before, after) => void edited.prependRight(node.start, before).appendLeft(node.end, after);
  const visit = (node: Node, _state: unknown, ancestors: Node[]): void => visitor(node, ancestors.slice(0, -1), wrap);
  // A bundle is the body of an async function, which for an existing game need not be strict.
  const tree = parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true, locations: true });
  ancestor(tree, Object.fromEntries(types.map((type) => [type, visit])));

  for (const name of Object.keys(hooks)) edited.prepend(`const __tickproof_${name} = ${HOST}.hooks.${name};`);
  return edited.toString();
}

/** The line of the project on which a node of its bundle starts. */
export function siteOfNode({ sites }: Pick<Program, "sites">, { loc }: Node): Site | null {
  return loc ? sites.ofPosition(loc.start.line, loc.start.column) : null;
}
