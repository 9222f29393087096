// Block coverage of a game's rules, by a mark that each block sets as it is entered. V8's own block coverage counts in
// every function of a thread, the lab's too, which doubles the time of a match. It also cannot tell the authority's
// instance from those of the bots and the audit.
import type { AnyNode, Position } from "acorn";
import type { Hooks } from "../../project/factory.js";
import { type Site, Sites } from "../../project/sites.js";
import { childrenOf, isFunction } from "../../project/source/outline.js";
import { reachedByGame } from "../../project/source/slice.js";
import { SourceText } from "../../project/source/source-text.js";
import { HOST } from "../../project/virtual-modules.js";
import type { RuleName } from "../../simulate/call.js";
import type { BlockPlace, MatchGaps } from "../results/not-reached.js";
import type { Program } from "./program.js";
import { withCode } from "./rewrite.js";

export const RULES: readonly RuleName[] = ["setup", "spawn", "move", "step", "leave", "idle"];
/** The keys of a game whose code the authority runs. */
const RULE_KEYS = [...RULES, "projectiles", "visibility"];

/** No function of a config lies deeper than this. */
const MAX_CONFIG_DEPTH = 4;

/**
 * Each mark is a variable, which is cheaper than an item of an array. Its name is this and its index. It counts a
 * block's first runs, and the variable with no index counts those of all blocks.
 */
const MARK = "__tickproof_mark";
const COUNTED_RUNS = 3;
/** What may precede a block that still counts as the start of its line. */
const ONLY_OPERATORS = /^[\s?:&|(]*$/;

/** Statements that run one after another, or a branch of an expression. */
interface Block {
  readonly file: string;
  readonly place: BlockPlace;
  /** The index of the first block of its function. */
  readonly entry: number;
}

/** Text to put into the bundle, at an offset of its code. */
interface Insertion {
  readonly at: number;
  readonly text: string;
}

/** What an instance of the marked code hands over as it loads. */
interface MarkReader {
  /** Reads and clears the marks. */
  take(): number[];
  count(): number;
}

/** The marks of one instance. */
export interface Marks {
  /** Call it when the instance has loaded. */
  loaded(): void;
  /** A number that grows whenever a block runs for one of its first few times. */
  firstRuns(): number;
  /** Call it once, when its match is over. */
  unreached(): MatchGaps["blocks"];
}

/** The same program, with a mark in each block of its rules. Code that nests too deep to be read is left as it is. */
export function withCoverage(program: Program): Program {
  let coverage: Coverage;
  try {
    coverage = new Coverage(program);
  } catch (error) {
    // The parser turns an overflow of its own stack into a SyntaxError.
    if (error instanceof RangeError || error instanceof SyntaxError) return program;
    throw error;
  }
  const { code } = coverage;
  const bundle = { ...program.bundle, code };
  return withCode({ ...program, bundle, sites: new MarkedSites(program, coverage), coverage }, code, {});
}

/** The blocks of a project's rules, and the code that marks them. No line of the bundle moves. */
export class Coverage {
  readonly code: string;
  /** Whether the rules name `end` anywhere, without which no match can end by itself. */
  readonly canEnd: boolean;
  /** What the marked code must be run with. */
  readonly hooks: Hooks = { marks: (reader: MarkReader) => this.#onLoading(reader) };
  readonly #blocks: Block[] = [];
  readonly #insertions: Insertion[] = [];
  readonly #source: SourceText;
  readonly #lineStarts: readonly number[];
  #onNext: ((reader: MarkReader) => void) | undefined;

  constructor({ bundle: { code, map }, config: { game, ...others } }: Program) {
    this.#source = new SourceText(map);
    this.#lineStarts = [0, ...Array.from(code.matchAll(/\n/g), ({ index }) => index + 1)];
    // Where one function builds the game and the bots, only their text tells which is which. The metrics hold the game.
    const rules = new Set(functionTexts({ ...game, correctionSize: undefined }));
    const notRules = functionTexts([others, game.correctionSize]).filter((text) => !rules.has(text));
    const { functions, names } = reachedByGame(this.#source.withoutDependencies(code), RULE_KEYS, (node) => {
      if (this.#source.placeOf(this.#positionOf(node.start)) === undefined) return true;
      // The text of a method starts with its name, and its node does not.
      const text = code.slice(node.start, node.end);
      return notRules.some((other) => other.endsWith(text));
    });
    this.canEnd = names.has("end") || functions.length === 0;
    for (const node of functions) this.#markFunction(node);
    // At one offset, what closes a block must precede what opens the next.
    this.#insertions.sort((a, b) => a.at - b.at || Number(a.text.length > 1) - Number(b.text.length > 1));
    const pieces = this.#insertions.map(
      ({ at, text }, index) => code.slice(this.#insertions[index - 1]?.at, at) + text,
    );
    const marks = this.#blocks.map((_, index) => MARK + index);
    const take = `() => { const taken = [${marks}]; ${marks.map((mark) => `${mark}=0;`).join("")} return taken; }`;
    const reader = `{ take: ${take}, count: () => ${MARK} }`;
    this.code = `var ${[MARK, ...marks].map((mark) => `${mark}=0`)};${HOST}.hooks.marks(${reader});${pieces.join("")}${code.slice(this.#insertions.at(-1)?.at)}`;
  }

  /** Returns the marks of the next instance to load. Those of other instances are never read. */
  watchNext(): Marks {
    let reader: MarkReader = { take: () => [], count: () => 0 };
    let atLoad: number[] = [];
    this.#onNext = (given) => {
      reader = given;
    };
    return {
      loaded: () => {
        atLoad = reader.take();
      },
      firstRuns: () => reader.count(),
      unreached: () => {
        const marks = reader.take();
        const places = new Map<string, BlockPlace[]>();
        for (const [index, { file, place, entry }] of this.#blocks.entries()) {
          // A function that ran only as the modules loaded, such as one that builds a map, is no rule.
          if (marks[index] || atLoad[index] || (atLoad[entry] && !marks[entry])) continue;
          if (!places.has(file)) places.set(file, []);
          places.get(file)?.push(place);
        }
        return Object.fromEntries(places);
      },
    };
  }

  /** The column that a place in the marked code has in the bundle. */
  originalColumn(line: number, column: number): number {
    const [start = 0, end = Number.POSITIVE_INFINITY] = this.#lineStarts.slice(line - 1, line + 1);
    let original = column;
    for (const { at, text } of this.#insertions) {
      if (at >= end || at - start > original) break;
      if (at >= start) original = Math.max(at - start, original - text.length);
    }
    return original;
  }

  #onLoading(reader: MarkReader): void {
    this.#onNext?.(reader);
    this.#onNext = undefined;
  }

  #markFunction(node: AnyNode): void {
    if (!isFunction(node)) return;
    const entry = this.#blocks.length;
    if (node.body.type !== "BlockStatement") this.#wrap(node.body, entry, "(,)");
    this.#markWithin(node.body, entry);
  }

  #markWithin(node: AnyNode, entry: number): void {
    if (isFunction(node)) return;
    if (node.type === "BlockStatement") this.#markRuns(node.body, entry);
    else if (node.type === "SwitchCase") this.#markRuns(node.consequent, entry);
    for (const body of bodiesOf(node)) if (body && body.type !== "BlockStatement") this.#wrap(body, entry, "{;}");
    // A branch of an expression counts only if it has a line to itself, or each `?? 0` would be listed.
    for (const branch of branchesOf(node))
      if (this.#blockOf(branch, branch)?.place[2] === 0) this.#wrap(branch, entry, "(,)");
    for (const child of childrenOf(node)) this.#markWithin(child, entry);
  }

  /** A block ends with each statement that could jump past the next. */
  #markRuns(statements: readonly AnyNode[], entry: number): void {
    let run: AnyNode[] = [];
    const close = (): void => {
      const [first] = run;
      const mark = first && this.#add(first, run.at(-1) ?? first, entry);
      if (first && mark) this.#insertions.push({ at: first.start, text: `${mark};` });
      run = [];
    };
    for (const statement of statements) {
      // A declared function is hoisted, so it can run although its declaration is never passed.
      const isInert = statement.type === "FunctionDeclaration" || "directive" in statement;
      if (!isInert) run.push(statement);
      if (isInert || (statement.type !== "ExpressionStatement" && statement.type !== "VariableDeclaration")) close();
    }
    close();
  }

  #wrap(node: AnyNode, entry: number, [open, separator, close = ""]: "(,)" | "{;}"): void {
    const mark = this.#add(node, node, entry);
    if (mark) this.#insertions.push({ at: node.start, text: open + mark + separator }, { at: node.end, text: close });
  }

  /** Adds a block, and returns the expression that marks it. */
  #add(first: AnyNode, last: AnyNode, entry: number): string | undefined {
    const block = this.#blockOf(first, last);
    const mark = block && `${MARK}${this.#blocks.push({ ...block, entry }) - 1}`;
    return mark && `${mark}<${COUNTED_RUNS}&&(${mark}++,${MARK}++)`;
  }

  #blockOf(first: AnyNode, last: AnyNode): Omit<Block, "entry"> | undefined {
    const [start, end] = [first.start, last.end - 1].map((at) => this.#source.placeOf(this.#positionOf(at)));
    if (start === undefined) return undefined;
    const { file, line, before } = start;
    const to = end?.file === file ? Math.max(line, end.line) : line;
    return { file, place: [line, to, ONLY_OPERATORS.test(before) ? 0 : before.length] };
  }

  #positionOf(offset: number): Position {
    let [low, high] = [0, this.#lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] as number) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - (this.#lineStarts[low] as number) };
  }
}

/** The source text of each function in a part of a config. */
function functionTexts(value: unknown, depth = 0): string[] {
  if (typeof value === "function") return [Function.prototype.toString.call(value)];
  if (typeof value !== "object" || value === null || depth > MAX_CONFIG_DEPTH) return [];
  return Object.values(value).flatMap((part) => functionTexts(part, depth + 1));
}

/** The statements that a condition or a loop may or may not run. */
function bodiesOf(node: AnyNode): readonly (AnyNode | null | undefined)[] {
  if (node.type === "IfStatement") return [node.consequent, node.alternate];
  const isLoop = ["WhileStatement", "ForStatement", "ForInStatement", "ForOfStatement"].includes(node.type);
  return isLoop && "body" in node ? [node.body as AnyNode] : [];
}

function branchesOf(node: AnyNode): readonly AnyNode[] {
  if (node.type === "ConditionalExpression") return [node.consequent, node.alternate];
  return node.type === "LogicalExpression" ? [node.right] : [];
}

/** Maps places in the marked code. One line of a bundle can come from several of the source, so the column matters. */
class MarkedSites extends Sites {
  readonly #coverage: Coverage;

  constructor({ bundle }: Program, coverage: Coverage) {
    super(bundle);
    this.#coverage = coverage;
  }

  override ofPosition(line: number, column: number): Site | null {
    return super.ofPosition(line, this.#coverage.originalColumn(line, column));
  }
}
