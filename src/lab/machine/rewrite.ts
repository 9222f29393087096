import { type Node, parse } from "acorn";
import { ancestor } from "acorn-walk";
import { compileBundle, type Hooks } from "../../project/factory.js";
import type { Site } from "../../project/sites.js";
import { HOST } from "../../project/virtual-modules.js";
import { type Program, withFactory } from "./program.js";

/** Text to put round a node. It has no line break, so that every line keeps its number. */
export type Wrap = (node: Node, before: string, after: string) => void;

/** Called for each node, inner ones first. `ancestors` ends with the node's parent. */
export type Visitor = (node: Node, ancestors: readonly Node[], wrap: Wrap) => void;

/** The same program, with text put round the nodes of some types. That text may call the hooks, as `__tickproof_name`. */
export function rewritten(program: Program, types: readonly string[], visitor: Visitor, hooks: Hooks): Program {
  const { code } = program.bundle;
  const insertions: { at: number; order: number; text: string }[] = [];
  const wrap: Wrap = (node, before, after) => {
    const turn = insertions.length + 1;
    // At one offset what closes comes first, from the inside out; then what opens, from the outside in.
    insertions.push(
      { at: node.start, order: 2 ** 31 - turn, text: before },
      { at: node.end, order: turn, text: after },
    );
  };
  const visit = (node: Node, _state: unknown, ancestors: Node[]): void => visitor(node, ancestors.slice(0, -1), wrap);
  const tree = parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });
  ancestor(tree, Object.fromEntries(types.map((type) => [type, visit])));

  const pieces = Object.keys(hooks).map((name) => `const __tickproof_${name} = ${HOST}.hooks.${name};`);
  let from = 0;
  for (const { at, text } of insertions.sort((a, b) => a.at - b.at || a.order - b.order)) {
    pieces.push(code.slice(from, at), text);
    from = at;
  }
  pieces.push(code.slice(from));
  return withFactory(program, compileBundle({ ...program.bundle, code: pieces.join("") }, hooks));
}

/** The line of the project on which a node of its bundle starts. */
export function siteOfNode({ sites }: Program, { loc }: Node): Site | null {
  return loc ? sites.ofPosition(loc.start.line, loc.start.column) : null;
}
