import { isTypedArray } from "node:util/types";
import type { AnyNode, Identifier, Node } from "acorn";
import type { Call } from "../../simulate/call.js";
import type { Program } from "../machine/program.js";
import { rewritten } from "../machine/rewrite.js";
import type { Tracer } from "../machine/tracer.js";
import type { MachineId } from "../results/whereabouts.js";

/** The most reads that are kept in one run. */
const MAX_READS = 1_000_000;
/** Stands for any object or function, since two instances never share one. */
const AN_OBJECT = Symbol("an object");

/** A collection that is walked is compared by its contents, up to this many. */
const MAX_CONTENTS = 4096;
/** Deeper than any schema may be, so only a cyclic value reaches it. */
const MAX_DEPTH = 64;
/** Methods that walk their receiver, and functions of `Object` and `Array` that walk their argument. */
const WALKS = new Set(
  "keys values entries from forEach map flatMap filter reduce join slice concat toSorted toReversed flat".split(" "),
);
/** Functions that read all of an argument, at any depth, where no trace can follow. */
const COPIERS = new Set(["assign", "structuredClone", "stringify"]);

const READS = [
  "Identifier",
  "MemberExpression",
  "CallExpression",
  "ChainExpression",
  "UpdateExpression",
  "AssignmentExpression",
  "UnaryExpression",
];

/** What one machine read during one tick: by expression, each value in turn. In the order of first use. */
export type Reads = Map<number, { readonly values: unknown[]; readonly times: number[] }>;

/** A collection as it was when it was walked, an object when it was copied, or a regular expression when it was used. */
class Contents {
  constructor(
    readonly copy: object,
    readonly items: readonly unknown[],
  ) {}
}

/** Whether two machines read the same. */
export function isSameRead(a: unknown, b: unknown): boolean {
  if (!(a instanceof Contents && b instanceof Contents)) return Object.is(a, b);
  return a.items.length === b.items.length && a.items.every((item, index) => Object.is(item, b.items[index]));
}

/** Whether what was read is a regular expression that keeps its place between uses. */
export function isStatefulRegExp(read: unknown): boolean {
  return read instanceof Contents && read.copy instanceof RegExp;
}

/** Values to give one machine at one expression, in place of its own. */
export interface Substitute {
  readonly machine: string;
  readonly expression: number;
  readonly values: readonly unknown[];
}

/** Notes the value of every expression that reads something, on each machine, during one tick. */
export class ReadTrace implements Tracer {
  /** The program to play. */
  readonly program: Program;
  /** By the number that the rewritten code gives them. */
  readonly expressions: Node[] = [];
  reads = new Map<string, Reads>();
  /** The audit's instances that got the host's result. */
  agreeing = new Set<string>();
  /** How to note the value of each expression that is used as a whole, as by `for…of` or a spread. */
  readonly #wholes = new Map<number, (value: unknown) => unknown>();
  readonly #tick: number;
  #substitute: Substitute | undefined;
  #running: { readonly reads: Reads; readonly substitute: Substitute | undefined } | undefined;
  #count = 0;

  constructor(program: Program, tick: number) {
    this.#tick = tick;
    const traced = rewritten(
      program,
      READS,
      (node, ancestors, wrap) => {
        if (!isRead(node as AnyNode, ancestors as AnyNode[])) return;
        const expression = this.expressions.push(node) - 1;
        const parent = ancestors.at(-1) as AnyNode;
        if (isCopied(node, ancestors as AnyNode[])) this.#wholes.set(expression, deepContentsOf);
        else if (isWalked(node, parent)) this.#wholes.set(expression, contentsOf);
        const key = parent.type === "Property" && parent.shorthand ? `${(node as Identifier).name}:` : "";
        wrap(node, `${key}(__tickproof_read(${expression},`, "))");
      },
      {
        read: (expression: number, value: unknown) =>
          this.#running === undefined ? value : this.#read(expression, value),
      },
    );
    this.program = { ...traced, tracer: this };
  }

  /** Forgets the last run, and sets what the next one is to substitute. */
  reset(substitute?: Substitute): void {
    this.reads = new Map();
    this.agreeing = new Set();
    this.#substitute = substitute;
    this.#count = 0;
  }

  enter({ name: machine, role }: MachineId, { tick }: Call): void {
    if (tick !== this.#tick || role === "client") return;
    const reads: Reads = this.reads.get(machine) ?? new Map();
    this.reads.set(machine, reads);
    this.#running = { reads, substitute: this.#substitute?.machine === machine ? this.#substitute : undefined };
  }

  exit(): void {
    this.#running = undefined;
  }

  watched<T>(_machine: string, _who: string, _tick: number, value: T): T {
    return value;
  }

  agreed(machine: string, tick: number): void {
    if (tick === this.#tick) this.agreeing.add(machine);
  }

  #read(expression: number, value: unknown): unknown {
    if (this.#running === undefined || this.#count++ > MAX_READS) return value;
    const { reads, substitute } = this.#running;
    const seen = reads.get(expression) ?? { values: [], times: [] };
    reads.set(expression, seen);
    const turn = seen.values.push((this.#wholes.get(expression) ?? noted)(value)) - 1;
    seen.times.push(this.#count);
    if (substitute?.expression !== expression || turn >= substitute.values.length) return value;
    const other = substitute.values[turn];
    return other === AN_OBJECT ? value : other instanceof Contents ? other.copy : other;
  }
}

function comparable(value: unknown): unknown {
  return Object(value) === value ? AN_OBJECT : value;
}

function noted(value: unknown): unknown {
  if (!(value instanceof RegExp && (value.global || value.sticky))) return comparable(value);
  const { lastIndex } = value;
  return new Contents(Object.assign(new RegExp(value), { lastIndex }), [lastIndex]);
}

function deepContentsOf(value: unknown): unknown {
  const items: unknown[] = [];
  const copyOf = (part: unknown, depth: number): unknown => {
    if (typeof part !== "object" || part === null || depth > MAX_DEPTH || items.length > MAX_CONTENTS) {
      items.push(comparable(part));
      return part;
    }
    const contents = Array.isArray(part) || isPlain(part) ? undefined : contentsOf(part);
    if (contents instanceof Contents) {
      items.push(...contents.items);
      return contents.copy;
    }
    const copy = Array.isArray(part) ? [] : Object.create(Object.getPrototypeOf(part));
    for (const [key, { value: member }] of Object.entries(Object.getOwnPropertyDescriptors(part))) {
      items.push(key);
      Reflect.set(copy, key, copyOf(member, depth + 1));
    }
    return copy;
  };
  if (typeof value !== "object" || value === null) return comparable(value);
  const copy = copyOf(value, 0) as object;
  return items.length > MAX_CONTENTS ? AN_OBJECT : new Contents(copy, items);
}

function isPlain(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function contentsOf(value: unknown): unknown {
  const kept = (copy: object, items: unknown[]): unknown =>
    items.length > MAX_CONTENTS ? AN_OBJECT : new Contents(copy, items.map(comparable));
  if (value instanceof Map) return kept(new Map(value), [...value].flat());
  if (value instanceof Set) return kept(new Set(value), [...value]);
  if (Array.isArray(value)) return value.length > MAX_CONTENTS ? AN_OBJECT : kept([...value], value);
  if (isTypedArray(value)) return value.length > MAX_CONTENTS ? AN_OBJECT : kept(value.slice(), [...value]);
  return isPlain(value) ? kept({ ...value }, Object.entries(value).flat()) : noted(value);
}

/** Whether a node's value is copied into another object, with all that it holds. */
function isCopied(node: Node, ancestors: readonly AnyNode[]): boolean {
  const parent = ancestors.at(-1);
  if (parent?.type === "SpreadElement") return ancestors.at(-2)?.type === "ObjectExpression";
  if (parent?.type !== "CallExpression") return false;
  const name = parent.callee.type === "MemberExpression" ? parent.callee.property : parent.callee;
  if (name.type !== "Identifier" || !COPIERS.has(name.name)) return false;
  // The first argument of `Object.assign` is written.
  return name.name !== "assign" || parent.arguments[0] !== node;
}

function isWalked(node: Node, parent: AnyNode): boolean {
  const walks = (member: AnyNode): boolean =>
    member.type === "MemberExpression" && member.property.type === "Identifier" && WALKS.has(member.property.name);
  if (parent.type === "CallExpression") return parent.arguments[0] === node && walks(parent.callee);
  if (parent.type === "VariableDeclarator") return parent.id.type !== "Identifier";
  if (parent.type === "AssignmentExpression") return parent.left.type.endsWith("Pattern");
  return walks(parent) || ["ForOfStatement", "ForInStatement", "SpreadElement"].includes(parent.type);
}

/** Whether a node yields a value that can be passed through a function without changing what the code does. */
function isRead(node: AnyNode, ancestors: readonly AnyNode[]): boolean {
  const parent = ancestors.at(-1);
  if (node.type === "AssignmentExpression" && node.operator === "=") return false;
  if (node.type === "UnaryExpression" && node.operator !== "typeof") return false;
  if (node.type === "Identifier" && (node.name === "undefined" || node.name === "arguments")) return false;
  if (node.type !== "Identifier" && continuesChain(node, ancestors)) return false;
  switch (parent?.type) {
    case "CallExpression":
    case "NewExpression":
      return parent.callee !== node;
    case "TaggedTemplateExpression":
      return parent.tag !== node;
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left !== node;
    case "UnaryExpression":
      return parent.operator !== "delete" && parent.operator !== "typeof";
    case "Property":
      return !parent.shorthand || ancestors.at(-2)?.type === "ObjectExpression";
    case "UpdateExpression":
    case "ArrayPattern":
    case "ObjectPattern":
    case "RestElement":
    // Its value is not used.
    case "ExpressionStatement":
      return false;
    default:
      return true;
  }
}

/** Brackets round a part of `a?.b.c` would end its short circuit early. */
function continuesChain(node: AnyNode, ancestors: readonly AnyNode[]): boolean {
  let child = node;
  for (const parent of ancestors.toReversed()) {
    if (parent.type === "ChainExpression") return true;
    const head =
      parent.type === "MemberExpression" ? parent.object : parent.type === "CallExpression" ? parent.callee : null;
    if (head !== child) return false;
    child = parent;
  }
  return false;
}
