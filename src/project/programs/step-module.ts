// Hands the function that `existing.step` names to the lab, which wraps it. No line moves.
import { resolve } from "node:path";
import type { AnyNode, Program } from "acorn";
import type MagicString from "magic-string";
import { UsageError } from "../../node/usage-error.js";
import { didYouMean } from "../../text/nearest.js";
import type { ExistingStep } from "../config/existing.js";
import { parsed } from "../parse-module.js";
import { HOST } from "../virtual-modules.js";
import { fileAt, notFound } from "./named-files.js";

const WRAP = `${HOST}.hooks.step`;
const COMMONJS_EXPORT = /\bexports\.([\w$]+)\s*=(?!=)/g;

/** The real path of the step's module. */
export function stepFileOf(root: string, { module }: ExistingStep): string {
  const file = fileAt(resolve(root, module.replaceAll("\\", "/")));
  if (file === undefined) throw notFound(root, "step.module", module, (path) => `step: { module: ${path} }`);
  return file;
}

/** Edits the JavaScript of the step's module. `isClassic` is for a page's script, whose names are globals. */
export function editStepModule(code: MagicString, step: ExistingStep, isClassic: boolean): void {
  const tree = parsed(code.original) as Program | undefined;
  if (tree === undefined) return;
  const [name = "", method] = step.export.split(".");
  const { declared, exported } = namesOf(tree, code.original);
  const local = exported.get(name) ?? name;
  const node = declared.get(local);
  if (node === undefined && !exported.has(name)) {
    const names = [...new Set([...exported.keys(), ...declared.keys()])];
    const listed = exported.size === 0 ? "" : ` It exports ${[...exported.keys()].slice(0, 20).join(", ")}.`;
    throw new UsageError(
      `existing.step.export is ${JSON.stringify(step.export)}, and ${step.module} defines no ${name}.${didYouMean(name, names) || `${listed} Name the file that defines the function, and not one that passes it on.`}`,
    );
  }
  const isAnonymous = local === "default" && node !== undefined;
  if (isAnonymous && method !== undefined)
    throw new UsageError(`The default export of ${step.module} has no name. Give the class one.`);
  if (method !== undefined) code.append(`\n;${HOST}.hooks.method(${local}, ${JSON.stringify(method)});`);
  else if (isClassic || node === undefined) code.append(`\n;${local} = ${WRAP}(${local});`);
  // A declaration is hoisted, so it is replaced before any code can hold on to it.
  else if (node.type === "FunctionDeclaration" && !isAnonymous) code.prepend(`${local} = ${WRAP}(${local});`);
  else code.prependRight(node.start, `${WRAP}(`).appendLeft(node.end, isAnonymous ? ");" : ")");
}

/** The value of each top-level name, and the expression that reaches each export. */
function namesOf(tree: Program, text: string): { declared: Map<string, AnyNode>; exported: Map<string, string> } {
  const declared = new Map<string, AnyNode>();
  const exported = new Map<string, string>();
  const declare = (node: AnyNode | null | undefined): string[] => {
    const pairs: [AnyNode | null | undefined, AnyNode | null | undefined][] =
      node?.type === "VariableDeclaration"
        ? node.declarations.map(({ id, init }) => [id, init])
        : node?.type === "FunctionDeclaration" || node?.type === "ClassDeclaration"
          ? [[node.id, node]]
          : [];
    return pairs.flatMap(([id, value]) => {
      if (id?.type !== "Identifier" || !value) return [];
      declared.set(id.name, value);
      return [id.name];
    });
  };
  const exportCommonJs = (name: string, value?: AnyNode): void => {
    const path = name === "default" ? "module.exports" : `module.exports.${name}`;
    exported.set(name, value?.type === "Identifier" ? value.name : path);
  };
  for (const [, name = ""] of text.matchAll(COMMONJS_EXPORT)) exportCommonJs(name);
  for (const node of tree.body) {
    declare(node);
    if (node.type === "ExportDefaultDeclaration") {
      const { declaration } = node;
      const [name = declaration.type === "Identifier" ? declaration.name : "default"] = declare(declaration as AnyNode);
      if (name === "default") declared.set(name, declaration as AnyNode);
      exported.set("default", name);
    } else if (node.type === "ExportNamedDeclaration" && !node.source) {
      for (const name of declare(node.declaration)) exported.set(name, name);
      for (const { local, exported: as } of node.specifiers)
        if (local.type === "Identifier" && as.type === "Identifier") exported.set(as.name, local.name);
    } else if (node.type === "ExpressionStatement" && node.expression.type === "AssignmentExpression") {
      const { left, right } = node.expression;
      if (text.slice(left.start, left.end) !== "module.exports") continue;
      exportCommonJs("default", right);
      for (const each of right.type === "ObjectExpression" ? right.properties : [])
        if (each.type === "Property" && each.key.type === "Identifier") exportCommonJs(each.key.name, each.value);
    }
  }
  for (const [name, local] of exported) {
    // A function that CommonJS exports under its own name is also called by that name. An import cannot be replaced.
    if (local.startsWith("module.") && declared.has(name)) exported.set(name, name);
    else if (!local.startsWith("module.") && !declared.has(local)) exported.delete(name);
  }
  return { declared, exported };
}
