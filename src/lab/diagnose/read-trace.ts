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
/** Methods that walk their receiver, and functions of `Object` and `Array` that walk their argument. */
const WALKS = new Set(
  "keys values entries from forEach map flatMap filter reduce join slice concat toSorted".split(" "),
);

const READS = [
  "Identifier",
  "MemberExpression",
  "CallExpression",
  "ChainExpression",
  "UpdateExpression",
  "AssignmentExpression",
];

/** What one machine read during one tick: by expression, each value in turn. In the order of first use. */
export type Reads = Map<number, { readonly values: unknown[]; readonly times: number[] }>;

/** A collection as it was when it was walked. */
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
  /** The expressions whose value is walked, as by `for…of`. */
  readonly #walked = new Set<number>();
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
        if (isWalked(node, parent)) this.#walked.add(expression);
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
    const turn = seen.values.push(this.#walked.has(expression) ? contentsOf(value) : comparable(value)) - 1;
    seen.times.push(this.#count);
    if (substitute?.expression !== expression || turn >= substitute.values.length) return value;
    const other = substitute.values[turn];
    return other === AN_OBJECT ? value : other instanceof Contents ? other.copy : other;
  }
}

function comparable(value: unknown): unknown {
  return Object(value) === value ? AN_OBJECT : value;
}

function contentsOf(value: unknown): unknown {
  const kept = (copy: object, items: unknown[]): unknown =>
    items.length > MAX_CONTENTS ? AN_OBJECT : new Contents(copy, items.map(comparable));
  if (value instanceof Map) return kept(new Map(value), [...value].flat());
  if (value instanceof Set) return kept(new Set(value), [...value]);
  if (Array.isArray(value)) return value.length > MAX_CONTENTS ? AN_OBJECT : kept([...value], value);
  const isPlain = typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? kept({ ...value }, Object.keys(value)) : comparable(value);
}

function isWalked(node: Node, parent: AnyNode): boolean {
  const walks = (member: AnyNode): boolean =>
    member.type === "MemberExpression" && member.property.type === "Identifier" && WALKS.has(member.property.name);
  if (parent.type === "CallExpression") return parent.arguments[0] === node && walks(parent.callee);
  return walks(parent) || ["ForOfStatement", "ForInStatement", "SpreadElement"].includes(parent.type);
}

/** Whether a node yields a value that can be passed through a function without changing what the code does. */
function isRead(node: AnyNode, ancestors: readonly AnyNode[]): boolean {
  const parent = ancestors.at(-1);
  if (node.type === "AssignmentExpression" && node.operator === "=") return false;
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
