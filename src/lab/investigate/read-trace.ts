import type { AnyNode, Node } from "acorn";
import type { Call } from "../../game/call.js";
import type { Program } from "../match/program.js";
import type { Probe } from "./probe.js";
import { rewritten } from "./rewrite.js";

/** Reads that are kept of one machine's tick. */
const MAX_READS = 1_000_000;
/** Stands for any object or function, since two instances never share one. */
const AN_OBJECT = Symbol("an object");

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

/** Values to give one machine at one expression, in place of its own. */
export interface Substitute {
  readonly machine: string;
  readonly expression: number;
  readonly values: readonly unknown[];
}

/** Notes the value of every expression that reads something, on each machine, during one tick. */
export class ReadTrace implements Probe {
  /** The program to play. */
  readonly program: Program;
  /** By the number that the rewritten code gives them. */
  readonly expressions: Node[] = [];
  reads = new Map<string, Reads>();
  /** The audit's instances that got the host's result. */
  agreeing = new Set<string>();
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
        if (isRead(node as AnyNode, ancestors as AnyNode[]))
          wrap(node, `(__tickproof_read(${this.expressions.push(node) - 1},`, "))");
      },
      {
        read: (expression: number, value: unknown) =>
          this.#running === undefined ? value : this.#read(expression, value),
      },
    );
    this.program = { ...traced, probe: this };
  }

  /** Forgets the last run, and sets what the next one is to substitute. */
  reset(substitute?: Substitute): void {
    this.reads = new Map();
    this.agreeing = new Set();
    this.#substitute = substitute;
    this.#count = 0;
  }

  enter(machine: string, { tick }: Call): void {
    if (tick !== this.#tick || machine.startsWith("seat")) return;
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
    const turn = seen.values.push(Object(value) === value ? AN_OBJECT : value) - 1;
    seen.times.push(this.#count);
    if (substitute?.expression !== expression || turn >= substitute.values.length) return value;
    return substitute.values[turn] === AN_OBJECT ? value : substitute.values[turn];
  }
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
      return !parent.shorthand;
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
