// What one source file imports, calls and names, read from its syntax alone.
import { type AnyNode, type CallExpression, type NewExpression, parse } from "acorn";
import { full } from "acorn-walk";
import { transform } from "esbuild";

/** A call, with or without `new`. */
export interface Call {
  /** The function's or method's own name. For `require("x")(…)` it is "x". */
  readonly name: string;
  readonly args: readonly AnyNode[];
}

export interface Outline {
  /** Specifiers, without `node:`. Imports of types alone are left out. */
  readonly imports: readonly string[];
  readonly calls: readonly Call[];
  /** For the name of a variable or a property, everything that it is given. */
  readonly values: ReadonlyMap<string, readonly AnyNode[]>;
}

/** Outlines JavaScript, TypeScript or JSON. Returns undefined if the text does not parse. */
export async function outline(path: string, text: string): Promise<Outline | undefined> {
  const loader = /\.json$/.test(path) ? "json" : /\.[cm]?ts$/.test(path) ? "ts" : /\.tsx$/.test(path) ? "tsx" : "jsx";
  const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };
  try {
    const { code } = await transform(text, { loader, target: "es2022", tsconfigRaw, logLevel: "silent" });
    const leniency = { allowImportExportEverywhere: true, allowAwaitOutsideFunction: true };
    return outlineTree(parse(code, { ecmaVersion: "latest", allowReturnOutsideFunction: true, ...leniency }));
  } catch {
    return undefined;
  }
}

function outlineTree(tree: AnyNode): Outline {
  const imports: string[] = [];
  const calls: Call[] = [];
  const values = new Map<string, AnyNode[]>();
  const addImport = (source: AnyNode | null | undefined): void => {
    if (source?.type === "Literal") imports.push(String(source.value).replace(/^node:/, ""));
  };
  const addValue = (target: AnyNode, value: AnyNode | null | undefined): void => {
    const name = nameOf(target);
    if (value && !values.get(name)?.push(value)) values.set(name, [value]);
  };
  full(tree, (node) => {
    if ("source" in node) addImport(node.source);
    else if (node.type === "VariableDeclarator") addValue(node.id, node.init);
    else if (node.type === "Property" || node.type === "PropertyDefinition") addValue(node.key, node.value);
    else if (node.type === "AssignmentExpression") addValue(node.left, node.right);
    else if (isCall(node) && nameOf(node.callee) === "require") addImport(node.arguments[0]);
    else if (isCall(node)) calls.push({ name: nameOf(node.callee), args: node.arguments });
  });
  return { imports, calls, values };
}

function isCall(node: AnyNode): node is CallExpression | NewExpression {
  return node.type === "CallExpression" || node.type === "NewExpression";
}

/** The last name in an expression such as `a.b.c`, or "" if it has none. */
export function nameOf(node: AnyNode | undefined): string {
  if (node?.type === "Identifier") return node.name;
  if (node?.type === "Literal") return String(node.value);
  if (node?.type === "MemberExpression") return nameOf(node.property);
  return node?.type === "CallExpression" && nameOf(node.callee) === "require" ? nameOf(node.arguments[0]) : "";
}

/** The value of a property in an object literal. */
export function propertyOf(node: AnyNode | undefined, name: string): AnyNode | undefined {
  if (node?.type !== "ObjectExpression") return undefined;
  const found = node.properties.find((property) => property.type === "Property" && nameOf(property.key) === name);
  return found?.type === "Property" ? found.value : undefined;
}

/** What an expression may come to: constants, and the environment variables that it reads. The likeliest are first. */
export interface Possible {
  readonly constants: unknown[];
  readonly variables: string[];
}

/** The most expressions that one question visits. */
const MAX_VISITED = 500;

/** Follows an expression through names, defaults and conversions. A name is looked for in `scopes`, in their order. */
export function possibleValues(start: AnyNode | undefined, scopes: readonly Outline[]): Possible {
  const possible: Possible = { constants: [], variables: [] };
  const visited = new Set<AnyNode>();
  const visit = (node: AnyNode | undefined): void => {
    if (node === undefined || visited.has(node) || visited.size === MAX_VISITED) return;
    visited.add(node);
    if (node.type === "Literal") possible.constants.push(node.value);
    else if (node.type === "MemberExpression" && nameOf(node.object) === "env") possible.variables.push(nameOf(node));
    else for (const part of partsOf(node, scopes)) visit(part);
  };
  visit(start);
  return possible;
}

function partsOf(node: AnyNode, scopes: readonly Outline[]): readonly AnyNode[] {
  switch (node.type) {
    case "Identifier":
    case "MemberExpression":
      return scopes.flatMap(({ values }) => values.get(nameOf(node)) ?? []);
    case "LogicalExpression":
    case "AssignmentPattern":
      return [node.left, node.right];
    case "ConditionalExpression":
      return [node.consequent, node.alternate];
    case "UnaryExpression":
      return [node.argument];
    case "CallExpression":
      return ["Number", "parseInt"].includes(nameOf(node.callee)) ? node.arguments.slice(0, 1) : [];
    default:
      return [];
  }
}
