// Cuts a bundled project down to the code that one key of its config reaches. A bundler cannot do this, because it
// keeps whole objects, and keeps every call such as `defineGame(…)` for the sake of its possible side effects.
import type { AnyNode, CallExpression, ObjectExpression } from "acorn";
import MagicString from "magic-string";
import { HOST } from "../virtual-modules.js";
import {
  childrenOf,
  isFunction,
  keyOf,
  type LexicalScope,
  Outline,
  overlap,
  placeOf,
  plainKeysOf,
  type Unit,
} from "./outline.js";

/** A member that lies deeper than this is kept with all that its holder has. */
const MAX_PATH_LENGTH = 12;
/** The functions of tickproof that return their argument. */
const DEFINERS = ["defineConfig", "defineGame"];

/** Thrown where the config is made in a way that does not show which of its code belongs to which key. */
export class InseparableError extends Error {}

/** The part of a value that is used: the members that lead to it, or none for the whole. */
interface Use {
  readonly path: readonly string[];
  /** Whether the value is the config or holds it, so that keeping the whole would defeat the purpose. */
  readonly isConfig?: boolean;
}

const WHOLE: Use = { path: [] };

/** The bundle's code with nothing in it but what `key` of the config needs, and what it gives the host as `also`. */
export function sliceConfig(code: string, key: string, also?: string): string {
  const slice = new Slice(new Outline(code));
  if (also !== undefined) slice.useVariable(HOST, { path: [also] });
  slice.useVariable(HOST, { path: ["config", key], isConfig: true });
  return slice.cut(code);
}

/** What some keys of a game can run. */
export interface Reached {
  /** Its functions, inner ones too. */
  readonly functions: readonly AnyNode[];
  /** The names of the members that it reads. */
  readonly names: ReadonlySet<string>;
}

/**
 * What these keys of the config's game can run, without the methods that only other code calls, such as `draw`. The
 * functions and methods that `isExcluded` picks are left out, with all that only they use.
 */
export function reachedByGame(code: string, keys: readonly string[], isExcluded: Methods["isExcluded"]): Reached {
  const called = new Set(Array.from(code.matchAll(/\.([\w$]+)\(/g), ([, name]) => name));
  const slice = new Slice(new Outline(code), { isExcluded, called, names: new Set(keys), waiting: new Map() });
  for (const key of keys) slice.useVariable(HOST, { path: ["config", "game", key] });
  return slice.reached();
}

/** What a slice needs in order to leave a method out until the code that it has kept names that method. */
interface Methods {
  readonly isExcluded: (node: AnyNode) => boolean;
  /** The names that are called as members anywhere. A function of another name, in an object, is found by a computed key. */
  readonly called: ReadonlySet<string | undefined>;
  readonly names: Set<string>;
  readonly waiting: Map<Unit, string>;
}

class Slice {
  readonly #outline: Outline;
  readonly #seen = new Set<string>();
  /** The units, properties and calls of `DEFINERS` that stay in the code. */
  readonly #kept = new Set<AnyNode>();
  readonly #whole = new Set<AnyNode>();
  readonly #narrowedObjects = new Set<ObjectExpression>();
  /** The objects that the config is made of. */
  readonly #configs = new Set<AnyNode>();
  readonly #narrowedCalls = new Set<CallExpression>();
  readonly #pending: [id: string, use: Use][] = [];

  readonly #methods: Methods | undefined;

  constructor(outline: Outline, methods?: Methods) {
    this.#outline = outline;
    this.#methods = methods;
    for (const unit of outline.units) if (outline.isImport(unit)) this.#keepWhole(unit);
    for (const helper of ["__esm", "__commonJS"]) this.useVariable(helper, WHOLE);
  }

  useVariable(id: string, use: Use): void {
    const path = use.path.slice(0, MAX_PATH_LENGTH);
    const key = JSON.stringify([id, path]);
    if (!this.#seen.has(key)) this.#pending.push([id, { ...use, path }]);
    this.#seen.add(key);
  }

  #followAll(): void {
    // Following one use can add more to the list, and the loop reaches those too.
    for (const [id, use] of this.#pending) this.#follow(id, use);
    this.#pending.length = 0;
  }

  reached(): Reached {
    const { names = new Set<string>(), waiting = new Map<Unit, string>() } = this.#methods ?? {};
    for (let size = -1; size < this.#whole.size; ) {
      size = this.#whole.size;
      for (const [unit, name] of waiting) if (names.has(name) && waiting.delete(unit)) this.#keepWhole(unit);
      this.#followAll();
    }
    const getters = new Set([...this.#outline.namespaces].flatMap(childrenOf).flatMap(childrenOf));
    return { functions: [...this.#whole].filter((node) => isFunction(node) && !getters.has(node)), names };
  }

  cut(code: string): string {
    this.#followAll();
    if ([...this.#configs].some((node) => this.#whole.has(node)))
      throw new InseparableError("The whole config is used.");
    const isDropped = (node: AnyNode): boolean => !this.#kept.has(node);
    const edits: (readonly [AnyNode, string])[] = [
      ...this.#outline.units
        .filter(({ node }) => isDropped(node))
        .map(({ node }) => [node, node.type === "VariableDeclarator" ? `__dropped${node.start} = 0` : ";"] as const),
      ...[...this.#narrowedObjects].flatMap(({ properties }) =>
        properties.filter(isDropped).map((node) => [node, "...{}"] as const),
      ),
      ...[...this.#narrowedCalls].filter(isDropped).map(({ callee }) => [callee, "Object"] as const),
    ];
    const edited = new MagicString(code);
    let editedTo = 0;
    for (const [{ start, end }, replacement] of edits.sort(([a], [b]) => a.start - b.start || b.end - a.end)) {
      // A node inside one that was replaced is gone already.
      if (start < editedTo) continue;
      edited.overwrite(start, end, replacement);
      editedTo = end;
    }
    return edited.toString();
  }

  #follow(id: string, use: Use): void {
    const { path } = use;
    const definitions = this.#outline.definitionsOf(id);
    if (definitions.length === 0 && id !== "globalThis") this.useVariable("globalThis", { path: [id, ...path] });
    for (const { node, scope, at, value, from } of definitions) {
      if (!overlap(at, path)) continue;
      this.#kept.add(node);
      const inner = [...from, ...path.slice(at.length)];
      if (at.length > 0)
        this.useVariable(id, {
          ...use,
          path: [...at.slice(0, -1), ...(at.length > path.length ? [""] : path.slice(at.length - 1))],
        });
      if (value === undefined) continue;
      if (value.type === "ObjectExpression" && this.#outline.namespaces.has(value)) this.useVariable("__export", WHOLE);
      const isNarrowed = this.#use(value, scope, { ...use, path: inner });
      // The methods of a class or an instance may use any of its members, and so may a function that has `this`.
      if (at.length === 0 ? !isNarrowed : this.#usesThis(value, scope)) this.useVariable(id, { path: at.slice(0, -1) });
    }
    for (const mutation of this.#outline.mutationsOf(id)) if (overlap(mutation.at, path)) this.#keepWhole(mutation);
  }

  #keepWhole({ node, scope }: Unit): void {
    this.#kept.add(node);
    this.#use(node, scope, WHOLE);
  }

  /** Keeps what an expression needs to give the part that is used. Returns false if that took the whole of it. */
  #use(node: AnyNode, scope: LexicalScope, use: Use): boolean {
    const { path } = use;
    if (this.#methods !== undefined && holdsBack(this.#methods, node, scope)) return false;
    if (path.length === 0) {
      if (this.#whole.has(node)) return false;
      this.#whole.add(node);
    }
    const deeper = (key: string): Use => ({ isConfig: use.isConfig && path.length > 0, path: [key, ...path] });
    const whole = (part: AnyNode): boolean => this.#use(part, scope, WHOLE);
    switch (node.type) {
      case "Identifier":
        this.useVariable(this.#outline.idOf(node.name, scope), use);
        return true;
      case "Literal":
        return true;
      case "MemberExpression": {
        const key = keyOf(node);
        if (key !== undefined) return this.#use(node.object, scope, deeper(key));
        break;
      }
      case "ObjectExpression":
        return this.#useObject(node, scope, use);
      case "ChainExpression":
        return this.#use(node.expression, scope, use);
      case "AwaitExpression":
        return this.#use(node.argument, scope, use);
      case "ConditionalExpression":
        whole(node.test);
        return [node.consequent, node.alternate].map((branch) => this.#use(branch, scope, use)).every(Boolean);
      case "LogicalExpression":
        return [node.left, node.right].map((side) => this.#use(side, scope, use)).every(Boolean);
      case "SequenceExpression":
        node.expressions.slice(0, -1).forEach(whole);
        return this.#use(node.expressions.at(-1) as AnyNode, scope, use);
      case "CallExpression":
        if (this.#useCall(node, scope, use)) return true;
        break;
      case "VariableDeclarator": {
        const keys = plainKeysOf(node.id);
        if (!node.init || !keys?.length) break;
        for (const [key] of keys) this.#use(node.init, scope, { path: [key] });
        return false;
      }
      case "Property":
      case "PropertyDefinition":
      case "MethodDefinition":
        for (const part of [node.computed ? node.key : null, node.value]) if (part) whole(part);
        return false;
    }
    if (path.length === 0) this.#useParts(node, scope);
    else if (use.isConfig) throw new InseparableError("The config is not written as an object.");
    else whole(node);
    return false;
  }

  #useObject(node: ObjectExpression, scope: LexicalScope, use: Use): boolean {
    const [key, ...path] = use.path;
    const isNamespace = this.#outline.namespaces.has(node);
    this.#narrowedObjects.add(node);
    if (use.isConfig && use.path.length === 1) this.#configs.add(node);
    const keepAll = (): false => {
      for (const property of node.properties) this.#keepWhole({ node: property, scope });
      return false;
    };
    if (key === undefined || key in Object.prototype) return keepAll();
    // A later property replaces an earlier one.
    for (const property of node.properties.toReversed()) {
      const name = property.type === "Property" ? keyOf(property) : undefined;
      if (name !== undefined && name !== key) continue;
      this.#kept.add(property);
      if (property.type === "SpreadElement") this.#use(property.argument, scope, use);
      else if (name === undefined) this.#use(property, scope, WHOLE);
      else {
        const value =
          isNamespace && property.value.type === "ArrowFunctionExpression" ? property.value.body : property.value;
        this.#use(value, scope, { path, isConfig: use.isConfig && path.length > 0 });
        // The lab calls a config's functions with no `this`.
        if (!use.isConfig && this.#usesThis(value, scope)) return keepAll();
        if (property.kind === "init") break;
      }
    }
    return true;
  }

  /** Narrows a call that is known to return its argument or a module. */
  #useCall(node: CallExpression, scope: LexicalScope, use: Use): boolean {
    const {
      callee,
      arguments: [first],
    } = node;
    const place = placeOf(callee);
    const name = place === undefined ? "" : [place.name, ...place.path].join(".");
    if (this.#outline.commonJsModules.has(name)) {
      this.useVariable(`${name} 0`, use);
      this.useVariable(`${name} 1`, { ...use, path: ["exports", ...use.path] });
      return true;
    }
    if (first === undefined || use.path.length === 0) return false;
    // `import("./x")` becomes `Promise.resolve().then(() => (init_x(), x_exports))`.
    const promise = callee.type === "MemberExpression" && keyOf(callee) === "then" ? callee.object : undefined;
    if (
      promise?.type === "CallExpression" &&
      placeOf(promise.callee)?.name === "Promise" &&
      promise.arguments.length === 0
    )
      return this.#use(
        first.type === "ArrowFunctionExpression" && first.expression ? first.body : first,
        scope,
        // A callback of the promise's may use any part of the module.
        Object.hasOwn(Promise.prototype, use.path[0] as string) ? WHOLE : use,
      );
    if (DEFINERS.includes(this.#outline.libraryName(callee, scope) ?? "")) this.#narrowedCalls.add(node);
    else if (["__toESM", "__toCommonJS", "Object.freeze"].includes(name)) this.#use(callee, scope, WHOLE);
    else return false;
    if (name === "__toESM") {
      this.#use(first, scope, { path: ["__esModule"] });
      if (use.path[0] === "default") this.#use(first, scope, { ...use, path: use.path.slice(1) });
    }
    return this.#use(first, scope, use);
  }

  /** A function of the project that only reads members of a parameter, as of `game`, needs only those members. */
  #useParts(node: AnyNode, scope: LexicalScope): void {
    const called = node.type === "CallExpression" ? this.#outline.functionAt(node.callee, scope) : undefined;
    if (node.type === "CallExpression") this.#kept.add(node);
    const isPlain =
      node.type === "CallExpression" &&
      called !== undefined &&
      node.arguments.every(({ type }) => type !== "SpreadElement") &&
      pathsRead(called, "arguments").length === 0;
    for (const child of childrenOf(node)) {
      const parameter = isPlain ? called.params[node.arguments.indexOf(child as never)] : undefined;
      const paths =
        parameter?.type === "Identifier" && called !== undefined
          ? childrenOf(called).flatMap((part) => (part === parameter ? [] : pathsRead(part, parameter.name)))
          : parameter && plainKeysOf(parameter)?.map(([key]) => [key]);
      for (const path of paths === undefined ? [[]] : [[""], ...paths]) this.#use(child, scope, { path });
    }
  }

  #usesThis(node: AnyNode, scope: LexicalScope): boolean {
    const has = (part: AnyNode): boolean => part.type === "ThisExpression" || childrenOf(part).some(has);
    const called = this.#outline.functionAt(node, scope);
    return called !== undefined && has(called);
  }
}

/** Notes the members that a node reads, and returns whether it is excluded or must wait until it is named. */
function holdsBack({ isExcluded, called, names, waiting }: Methods, node: AnyNode, scope: LexicalScope): boolean {
  if (isFunction(node)) return isExcluded(node);
  const read = node.type === "ObjectPattern" ? node.properties : [node];
  for (const part of read) {
    const isRead = part.type === "MemberExpression" || (part !== node && part.type === "Property");
    if (isRead) names.add(keyOf(part) ?? "");
  }
  if (node.type !== "MethodDefinition" && node.type !== "Property") return false;
  if (node.computed || node.key.type !== "Identifier" || node.kind === "constructor") return false;
  const { name } = node.key;
  const isMethod = node.type === "MethodDefinition" || (isFunction(node.value) && called.has(name));
  if (!isMethod || names.has(name)) return false;
  waiting.set({ node: node.value, scope }, name);
  return true;
}

/** The members of a variable that some code names. An empty path stands for a use of the whole. */
function pathsRead(node: AnyNode, name: string): string[][] {
  const place = placeOf(node);
  if (place?.isExact) return place.name === name ? [place.path] : [];
  return childrenOf(node).flatMap((child) => pathsRead(child, name));
}
