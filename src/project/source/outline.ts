// Finds the top-level statements of a bundled project, and what each defines or changes, without running any of them.
// esbuild renames every inner variable that would shadow an outer one, so a name is enough to know a variable.
import { type AnyNode, type Expression, type ObjectExpression, type Property, parse } from "acorn";
import { HOST } from "../virtual-modules.js";

/** The CommonJS module that some code is in, by the name of its `require_` function. ES modules share the scope "". */
export type LexicalScope = string;

/** A top-level statement, or one declarator of it. */
export interface Unit {
  readonly node: AnyNode;
  readonly scope: LexicalScope;
}

/** A declaration or a plain assignment. It puts the member `from` of `value` at the member `at` of a variable. */
export interface Definition extends Unit {
  readonly at: readonly string[];
  readonly value: AnyNode | undefined;
  readonly from: readonly string[];
}

/** Any other statement that may change the member `at` of a variable while the project loads. */
export interface Mutation extends Unit {
  readonly at: readonly string[];
}

const MUTATORS = /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
const BUILT_INS: readonly object[] = [Array.prototype, String.prototype, Map.prototype, Set.prototype, /x/, Function];
const OBJECT_WRITERS = /^(?:assign|definePropert(?:y|ies)|setPrototypeOf)$/;

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node)
    .flat()
    .filter((child): child is AnyNode => typeof child?.type === "string");
}

export function isFunction(node: AnyNode | undefined): node is Extract<AnyNode, { params: unknown }> {
  return node !== undefined && "params" in node;
}

/** The name of a member or a property, unless it is computed from something other than a literal. */
export function keyOf(node: Extract<AnyNode, { type: "MemberExpression" | "Property" }>): string | undefined {
  const key = node.type === "Property" ? node.key : node.property;
  if (key.type === "Literal") return String(key.value);
  return key.type === "Identifier" && !node.computed ? key.name : undefined;
}

/** The variable and the named members that `a.b.c` begins with. */
export function placeOf(node: AnyNode): { name: string; path: string[]; isExact: boolean } | undefined {
  if (node.type === "Identifier") return { name: node.name, path: [], isExact: true };
  if (node.type !== "MemberExpression") return undefined;
  const [outer, key] = [placeOf(node.object), keyOf(node)];
  if (outer === undefined || !outer.isExact) return outer;
  return key === undefined ? { ...outer, isExact: false } : { ...outer, path: [...outer.path, key] };
}

/** Whether one of two paths lies within the other. */
export function overlap(a: readonly string[], b: readonly string[]): boolean {
  return a.every((key, index) => index >= b.length || key === b[index]);
}

/** The variables of a bundle. */
export class Outline {
  readonly units: Unit[] = [];
  /** The objects of getters that stand for `import * as`. */
  readonly namespaces = new Set<ObjectExpression>();
  readonly commonJsModules = new Set<LexicalScope>();
  readonly #definitions = new Map<string, Definition[]>();
  readonly #mutations = new Map<string, Mutation[]>();
  readonly #locals = new Set<string>();
  readonly #loaders = new Set<string>();

  constructor(code: string) {
    const { body } = parse(code, { ecmaVersion: "latest", sourceType: "module", allowReturnOutsideFunction: true });
    this.#addBody(body, "");
    const others = this.units.filter((unit) => !this.#define(unit));
    for (const unit of others) this.#findMutations(unit.node, unit.scope, unit, new Set());
  }

  /** What tells a variable from those of the same name in other modules. */
  idOf(name: string, scope: LexicalScope): string {
    return this.#locals.has(`${scope} ${name}`) ? `${scope} ${name}` : name;
  }

  definitionsOf(id: string): readonly Definition[] {
    return this.#definitions.get(id) ?? [];
  }

  mutationsOf(id: string): readonly Mutation[] {
    return this.#mutations.get(id) ?? [];
  }

  /** The function that an expression is or names. */
  functionAt(node: AnyNode, scope: LexicalScope): Extract<AnyNode, { params: unknown }> | undefined {
    const value = node.type === "Identifier" ? this.definitionsOf(this.idOf(node.name, scope))[0]?.value : node;
    return isFunction(value) ? value : undefined;
  }

  /** The export of tickproof that an expression names, if it names one. */
  libraryName(node: AnyNode, scope: LexicalScope): string | undefined {
    const callee = node.type === "SequenceExpression" ? (node.expressions.at(-1) as Expression) : node;
    const place = placeOf(callee);
    if (place === undefined) return undefined;
    if (place.name === HOST) return place.path[0] === "modules" ? place.path[2] : undefined;
    const { value, from = [] } = this.definitionsOf(this.idOf(place.name, scope)).at(-1) ?? {};
    const source = value && placeOf(value);
    if (source?.name === HOST)
      return place.path.length === 0 && source.path[0] === "modules" ? source.path[2] : undefined;
    // `require("tickproof")` becomes `(init_tickproof(), __toCommonJS(tickproof_exports))`.
    const loader = value?.type === "SequenceExpression" ? value.expressions[0] : undefined;
    const isRequired =
      loader?.type === "CallExpression" && /^init_(?:tickproof|lab)\d*$/.test(placeOf(loader.callee)?.name ?? "");
    const keys = [...from, ...place.path];
    return isRequired && keys.length === 1 ? keys[0] : undefined;
  }

  /** Whether a statement only loads another module. */
  isImport({ node }: Unit): boolean {
    const inner = node.type === "ExpressionStatement" ? node.expression : undefined;
    const call = inner?.type === "AwaitExpression" ? inner.argument : inner;
    return call?.type === "CallExpression" && call.callee.type === "Identifier" && this.#loaders.has(call.callee.name);
  }

  #addBody(body: readonly AnyNode[], scope: LexicalScope): void {
    for (const statement of body) {
      for (const node of statement.type === "VariableDeclaration" ? statement.declarations : [statement]) {
        if (this.#addModule(node)) continue;
        this.units.push({ node, scope });
        if (scope !== "") for (const name of namesDeclaredBy(node)) this.#locals.add(`${scope} ${name}`);
      }
    }
  }

  /** esbuild wraps a module in a function if it is CommonJS or loads late. A dependency's CommonJS is left whole. */
  #addModule(node: AnyNode): boolean {
    if (node.type !== "VariableDeclarator" || node.id.type !== "Identifier" || node.init?.type !== "CallExpression")
      return false;
    const [helper, [files]] = [placeOf(node.init.callee)?.name, node.init.arguments];
    const file = files?.type === "ObjectExpression" ? (files.properties[0] as Property | undefined) : undefined;
    if (file?.value?.type !== "FunctionExpression") return false;
    const isCommonJs = helper === "__commonJS" && !keyOf(file)?.includes("node_modules/");
    if (helper !== "__esm" && !isCommonJs) return false;
    const scope = isCommonJs ? node.id.name : "";
    this.#loaders.add(node.id.name);
    if (isCommonJs) {
      this.commonJsModules.add(scope);
      for (const [index, parameter] of file.value.params.entries()) {
        const id = `${scope} ${placeOf(parameter)?.name}`;
        const [definitions, mutations]: [Definition[], Mutation[]] = [[], []];
        this.#locals.add(id);
        // A parameter may have been renamed, so it is also known by its position.
        for (const alias of [id, `${scope} ${index}`]) {
          this.#definitions.set(alias, definitions);
          this.#mutations.set(alias, mutations);
        }
      }
    }
    this.#addBody(file.value.body.body, scope);
    return true;
  }

  /** Returns whether that is all that the unit can do. */
  #define(unit: Unit): boolean {
    const { node, scope } = unit;
    const add = (name: string, value: AnyNode | null | undefined, at: string[] = [], from: string[] = []): void =>
      append(this.#definitions, this.idOf(name, scope), { ...unit, at, value: value ?? undefined, from });
    const bind = (target: AnyNode, value: AnyNode | null | undefined): boolean => {
      const place = placeOf(target);
      const keys = plainKeysOf(target);
      if (place?.isExact) add(place.name, value, place.path);
      else if (keys !== undefined) for (const [key, name] of keys) add(name, value, [], [key]);
      else return false;
      return true;
    };
    if (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") {
      add(node.id?.name ?? "", node);
      return true;
    }
    if (node.type === "VariableDeclarator") {
      if (!bind(node.id, node.init))
        for (const name of namesIn(node.id)) append(this.#mutations, this.idOf(name, scope), { ...unit, at: [] });
      return false;
    }
    const expression = node.type === "ExpressionStatement" ? node.expression : undefined;
    if (expression?.type === "AssignmentExpression" && expression.operator === "=")
      return (
        bind(expression.left, expression.right) &&
        expression.right.type !== "AssignmentExpression" &&
        expression.right.type !== "CallExpression"
      );
    if (expression?.type !== "CallExpression" || placeOf(expression.callee)?.name !== "__export") return false;
    const [target, getters] = expression.arguments;
    if (target === undefined || getters?.type !== "ObjectExpression") return false;
    this.namespaces.add(getters);
    return bind(target, getters);
  }

  /** Looks at what runs as the unit does: its own code, the functions that it calls, and their callbacks. */
  #findMutations(
    node: AnyNode,
    scope: LexicalScope,
    unit: Unit,
    seen: Set<AnyNode>,
    items = new Map<string, AnyNode>(),
  ): void {
    const note = (target: AnyNode | undefined, isInside = false): void => {
      const place = target && placeOf(target);
      if (place === undefined) return;
      const id = this.idOf(place.name, scope);
      const isTopLevel = this.#definitions.has(id) || id === "globalThis";
      if (isTopLevel && id !== HOST && !this.definitionsOf(id).some((one) => one.node === unit.node))
        append(this.#mutations, id, { ...unit, at: place.path });
      const source = isInside || place.path.length > 0 || !place.isExact ? items.get(place.name) : undefined;
      // Changing an item of a list, or a parameter, changes where it came from.
      if (source !== undefined && items.delete(place.name)) note(source, true);
    };
    const enter = (called: AnyNode | undefined, given: readonly AnyNode[], isResultUnused = false): void => {
      if (!isFunction(called) || seen.has(called)) return;
      seen.add(called);
      for (const [index, parameter] of called.params.entries())
        for (const name of namesIn(parameter)) if (given[index] !== undefined) items.set(name, given[index]);
      const { body } = called;
      const run: AnyNode =
        isResultUnused && body.type !== "BlockStatement"
          ? { type: "ExpressionStatement", expression: body, start: body.start, end: body.end }
          : body;
      this.#findMutations(run, scope, unit, seen, items);
    };
    if (isFunction(node)) return;
    // A method of the project's own, whose result is not used, is called for what it changes.
    let call: AnyNode | undefined = node.type === "ExpressionStatement" ? node.expression : undefined;
    if (call?.type === "AwaitExpression") call = call.argument;
    if (call?.type === "ChainExpression") call = call.expression;
    while (call?.type === "CallExpression" && call.callee.type === "MemberExpression") {
      const method = keyOf(call.callee) ?? "";
      call = call.callee.object;
      if (!BUILT_INS.some((known) => method in known)) note(call, true);
    }
    if (node.type === "AssignmentExpression") note(node.left);
    else if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete"))
      note(node.argument);
    else if (node.type === "VariableDeclarator" && node.init && node !== unit.node)
      for (const name of namesIn(node.id)) items.set(name, node.init);
    else if (node.type === "ForOfStatement") for (const name of namesIn(node.left)) items.set(name, node.right);
    else if (node.type === "CallExpression") {
      const { callee, arguments: given } = node;
      const [receiver, method = ""] = callee.type === "MemberExpression" ? [callee.object, keyOf(callee)] : [];
      if (receiver === undefined) enter(this.functionAt(callee, scope), given);
      else if (placeOf(receiver)?.name === "Object") note(OBJECT_WRITERS.test(method) ? given[0] : undefined, true);
      else if (MUTATORS.test(method)) note(receiver, true);
      if (receiver !== undefined) for (const callback of given) enter(callback, [receiver], method === "forEach");
    }
    for (const child of childrenOf(node)) this.#findMutations(child, scope, unit, seen, items);
  }
}

function append<Item>(lists: Map<string, Item[]>, id: string, item: Item): void {
  if (!lists.has(id)) lists.set(id, []);
  lists.get(id)?.push(item);
}

/** The keys and variables of a pattern such as `{ a, b: c }`. Undefined for any other. */
export function plainKeysOf(pattern: AnyNode): [key: string, name: string][] | undefined {
  if (pattern.type !== "ObjectPattern") return undefined;
  const keys = pattern.properties.flatMap((one): [string, string][] => {
    const key = one.type === "Property" ? keyOf(one) : undefined;
    return key !== undefined && one.type === "Property" && one.value.type === "Identifier"
      ? [[key, one.value.name]]
      : [];
  });
  return keys.length === pattern.properties.length ? keys : undefined;
}

/** The variables that a pattern binds. */
function namesIn(pattern: AnyNode): string[] {
  if (pattern.type === "Identifier") return [pattern.name];
  if (pattern.type === "Property") return namesIn(pattern.value);
  return pattern.type === "AssignmentPattern" ? namesIn(pattern.left) : childrenOf(pattern).flatMap(namesIn);
}

function namesDeclaredBy(node: AnyNode): string[] {
  return "id" in node && node.id ? namesIn(node.id) : [];
}
