// Works out values that a bundled project spells out, such as its tick rate, from the text alone. It folds constant
// expressions over plain data. The project's code is never handed to the engine, and can reach nothing from here.
import type { AnyNode } from "acorn";
import { HOST } from "../virtual-modules.js";
import { keyOf, type LexicalScope, Outline, overlap, placeOf, plainKeysOf } from "./outline.js";

/** Expressions folded and items copied, for one bundle. */
const MAX_STEPS = 500_000;
const MAX_DEPTH = 200;

/** Thrown for a value that only running the project would give. */
export class NotConstantError extends Error {}

/** An object, whose members are folded when they are asked for. */
export class LazyMembers extends Map<string, () => Value> {}
export type FoldedCall = (...given: Value[]) => Value;
export type Value = undefined | null | boolean | number | string | Value[] | LazyMembers | FoldedCall;

interface FoldContext {
  readonly scope: LexicalScope;
  readonly locals: ReadonlyMap<string, () => Value>;
}

export function notConstant(): never {
  throw new NotConstantError();
}

export function membersOf(values: Readonly<Record<string, Value>>): LazyMembers {
  return new LazyMembers(Object.entries(values).map(([key, value]) => [key, () => value]));
}

export function memberOf(value: Value, key: string): Value {
  return value instanceof LazyMembers ? value.get(key)?.() : notConstant();
}

function once(fold: () => Value): () => Value {
  let known: { value: Value } | undefined;
  return () => {
    known ??= { value: fold() };
    return known.value;
  };
}

const entriesOf = (value: Value): [string, () => Value][] =>
  value instanceof LazyMembers ? [...value] : notConstant();
const listOf = (value: Value): Value[] => (Array.isArray(value) ? value : notConstant());
const textOf = (value: Value): string => (Object(value) === value ? notConstant() : String(value));
const numberOf = (value: Value): number => (typeof value === "number" ? value : notConstant());

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => a / b],
]);
const STANDARD = new Map<string, FoldedCall>([
  ["Object.freeze", (value) => value],
  ["Object.keys", (value) => entriesOf(value).map(([key]) => key)],
  ["Object.values", (value) => entriesOf(value).map(([, member]) => member())],
  ["Object.entries", (value) => entriesOf(value).map(([key, member]) => [key, member()])],
  [
    "Object.fromEntries",
    (value) =>
      new LazyMembers(
        listOf(value)
          .map(listOf)
          .map(([key, item]) => [textOf(key), () => item]),
      ),
  ],
  ["Math.round", (value) => Math.round(numberOf(value))],
  ["__toCommonJS", (value) => value],
  ["__toESM", (value) => new LazyMembers([["default", () => value], ...entriesOf(value)])],
]);

/** The constants of one bundle. `library` stands in for the functions of tickproof, by name. */
export class Constants {
  readonly #outline: Outline;
  readonly #library: ReadonlyMap<string, FoldedCall>;
  readonly #variables = new Map<string, () => Value>();
  #steps = 0;
  #depth = 0;

  constructor(code: string, library: ReadonlyMap<string, FoldedCall>) {
    this.#outline = new Outline(code);
    this.#library = library;
  }

  get config(): Value {
    return this.#variable(HOST, ["config"]);
  }

  /** A value as plain data. */
  plain(value: Value): unknown {
    return this.#nested(() => {
      if (Array.isArray(value)) return value.map((item) => this.plain(item));
      if (value instanceof LazyMembers)
        return Object.fromEntries([...value].map(([key, member]) => [key, this.plain(member())]));
      return typeof value === "function" ? notConstant() : value;
    });
  }

  #nested<Result>(fold: () => Result): Result {
    this.#depth++;
    try {
      const result = this.#depth > MAX_DEPTH || this.#steps > MAX_STEPS ? notConstant() : fold();
      this.#steps +=
        1 +
        (Array.isArray(result) || typeof result === "string"
          ? result.length
          : result instanceof LazyMembers
            ? result.size
            : 0);
      return result;
    } finally {
      this.#depth--;
    }
  }

  /** A variable, or a member of one, that is given its value once and never changed while the project loads. */
  #variable(id: string, path: readonly string[] = []): Value {
    const key = JSON.stringify([id, path]);
    const fold = (): Value => {
      const all = this.#outline.definitionsOf(id).filter(({ at, value }) => value !== undefined && overlap(at, path));
      const namespace = all.find(({ value }) => this.#outline.namespaces.has(value as never));
      const [only, other] = namespace === undefined ? all : [namespace];
      const isChanged = this.#outline.mutationsOf(id).some(({ at }) => overlap(at, path));
      if (only?.value === undefined || other !== undefined || only.at.length !== path.length || isChanged)
        notConstant();
      return only.from.reduce(memberOf, this.#fold(only.value, { scope: only.scope, locals: new Map() }));
    };
    if (!this.#variables.has(key)) this.#variables.set(key, once(fold));
    return this.#variables.get(key)?.();
  }

  #fold(node: AnyNode, context: FoldContext): Value {
    return this.#nested(() => this.#foldNode(node, context));
  }

  #foldNode(node: AnyNode, context: FoldContext): Value {
    const fold = (part: AnyNode): Value => this.#fold(part, context);
    const foldAll = (parts: readonly (AnyNode | null)[]): Value[] =>
      parts.flatMap((part) =>
        part?.type === "SpreadElement" ? listOf(fold(part.argument)) : [fold(part ?? notConstant())],
      );
    switch (node.type) {
      case "Literal":
        return node.regex || node.bigint ? notConstant() : (node.value as Value);
      case "TemplateLiteral":
        return node.quasis
          .map(({ value }, at) => value.cooked + (node.expressions[at] ? textOf(fold(node.expressions[at])) : ""))
          .join("");
      case "Identifier":
        return (
          context.locals.get(node.name) ?? (() => this.#variable(this.#outline.idOf(node.name, context.scope)))
        )();
      case "ArrayExpression":
        return foldAll(node.elements);
      case "ObjectExpression": {
        const isNamespace = this.#outline.namespaces.has(node);
        return new LazyMembers(
          node.properties.flatMap((property): [string, () => Value][] => {
            if (property.type === "SpreadElement") return entriesOf(fold(property.argument) || new LazyMembers());
            const { value, kind } = property;
            const member = isNamespace && value.type === "ArrowFunctionExpression" ? value.body : value;
            return [
              [
                keyOf(property) ?? textOf(fold(property.key)),
                once(() => (kind === "init" ? fold(member) : notConstant())),
              ],
            ];
          }),
        );
      }
      case "MemberExpression": {
        const [holder, key] = [fold(node.object), keyOf(node) ?? textOf(fold(node.property))];
        if (!Array.isArray(holder)) return memberOf(holder, key);
        if (key === "map")
          return (each) =>
            holder.map((item, index) => (typeof each === "function" ? each(item, index) : notConstant()));
        return key === "length" ? holder.length : /^\d+$/.test(key) ? holder[Number(key)] : notConstant();
      }
      case "UnaryExpression":
        if (node.operator === "void") return undefined;
        return node.operator === "-"
          ? -numberOf(fold(node.argument))
          : node.operator === "!"
            ? !fold(node.argument)
            : notConstant();
      case "BinaryExpression": {
        const [left, right] = [fold(node.left), fold(node.right)];
        if (node.operator === "+" && (typeof left === "string" || typeof right === "string"))
          return textOf(left) + textOf(right);
        return (ARITHMETIC.get(node.operator) ?? notConstant())(numberOf(left), numberOf(right));
      }
      case "SequenceExpression":
        return fold(node.expressions.at(-1) as AnyNode);
      case "ArrowFunctionExpression":
      case "FunctionExpression":
      case "FunctionDeclaration":
        return (...given) =>
          this.#apply(
            node,
            given.map((value) => () => value),
            context,
          );
      case "CallExpression": {
        const place = placeOf(node.callee);
        const name = place === undefined ? "" : [place.name, ...place.path].join(".");
        if (this.#outline.commonJsModules.has(name)) return this.#variable(`${name} 1`, ["exports"]);
        const called =
          STANDARD.get(name) ??
          this.#library.get(this.#outline.libraryName(node.callee, context.scope) ?? "") ??
          fold(node.callee);
        // An argument that cannot be folded matters only to a function that looks at it.
        const given = node.arguments.flatMap((part) => {
          try {
            return foldAll([part]);
          } catch (error) {
            if (!(error instanceof NotConstantError) || part.type === "SpreadElement") throw error;
            return [notConstant];
          }
        });
        return typeof called === "function" ? called(...given) : notConstant();
      }
      default:
        return notConstant();
    }
  }

  /** Folds a function whose body only declares names and returns. */
  #apply({ params, body }: Extract<AnyNode, { params: unknown }>, given: (() => Value)[], outer: FoldContext): Value {
    const locals = new Map(outer.locals);
    const context = { scope: outer.scope, locals };
    const bind = (pattern: AnyNode, value: () => Value): void => {
      if (pattern.type === "Identifier") locals.set(pattern.name, value);
      else if (pattern.type === "AssignmentPattern")
        bind(pattern.left, () => (value() === undefined ? this.#fold(pattern.right, context) : value()));
      else if (pattern.type === "ArrayPattern") {
        for (const [at, item] of pattern.elements.entries()) if (item) bind(item, () => listOf(value())[at]);
      } else
        for (const [key, name] of plainKeysOf(pattern) ?? notConstant()) locals.set(name, () => memberOf(value(), key));
    };
    for (const [index, parameter] of params.entries()) bind(parameter, given[index] ?? (() => undefined));
    if (body.type !== "BlockStatement") return this.#fold(body, context);
    for (const statement of body.body) {
      if (statement.type === "ReturnStatement" && statement.argument) return this.#fold(statement.argument, context);
      if (statement.type === "FunctionDeclaration") bind(statement.id, () => this.#fold(statement, context));
      else if (statement.type !== "VariableDeclaration") break;
      else
        for (const { id, init } of statement.declarations)
          bind(
            id,
            once(() => this.#fold(init ?? notConstant(), context)),
          );
    }
    return notConstant();
  }
}
