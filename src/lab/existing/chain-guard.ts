import type { AnyNode, Node } from "acorn";
import type { Hooks } from "../../project/factory.js";
import type { Site, Sites } from "../../project/sites.js";
import { EndlessLoop } from "../faults/endless-loop.js";
import type { GuardClock } from "../machine/guard.js";
import { rewriteCode, siteOfNode, type Visitor } from "../machine/rewrite.js";

/** A chain is ended after this many steps at one place, before its promises fill the heap. */
const MAX_STEPS = 2 ** 21;
const STEPS_PER_CHECK = 16;
/** The functions whose callback runs before the next event. */
const DEFERRING = new Set(["then", "catch", "finally", "nextTick", "queueMicrotask"]);

/** Stops a chain of promises, microtasks or `nextTick` callbacks that never lets the next event run, and names its line. */
export class ChainGuard {
  /** What guarded code must be run with. */
  readonly hooks: Hooks = { chain: (place: number) => this.#step(place) };
  readonly #limitMs: number;
  readonly #clock: GuardClock;
  readonly #onEndless: (chain: EndlessLoop) => void;
  readonly #places: (() => Site | null)[] = [];
  /** For each place, its steps in this event. */
  readonly #steps = new Map<number, number>();
  #sinceMs: number | undefined;
  /** Code that catches the error is stopped again at its next step. */
  #stopped: EndlessLoop | undefined;

  constructor(limitMs: number, clock: GuardClock, onEndless: (chain: EndlessLoop) => void) {
    this.#clock = clock;
    this.#limitMs = limitMs;
    this.#onEndless = onEndless;
  }

  /** Returns the code with a guard wherever it defers work. No line moves. */
  insertInto(code: string, sites: Sites): string {
    const visit: Visitor = (node, _ancestors, wrap) => {
      const deferred = deferredBy(node as AnyNode);
      if (deferred === undefined) return;
      const place = this.#places.push(() => siteOfNode({ sites }, node)) - 1;
      wrap(deferred, `(__tickproof_chain(${place}),`, ")");
    };
    return rewriteCode(code, ["AwaitExpression", "CallExpression"], visit, this.hooks);
  }

  /** Call it before each event. */
  reset(): void {
    this.#steps.clear();
    this.#sinceMs = this.#stopped = undefined;
  }

  #step(place: number): void {
    if (this.#stopped !== undefined) throw this.#stopped;
    const steps = (this.#steps.get(place) ?? 0) + 1;
    this.#steps.set(place, steps);
    if (steps % STEPS_PER_CHECK !== 0) return;
    this.#sinceMs ??= this.#clock.nowMs();
    if (steps < MAX_STEPS && this.#clock.nowMs() - this.#sinceMs < this.#limitMs) return;
    this.#stopped = new EndlessLoop(this.#places[place]?.() ?? null);
    this.#stopped.message = "this chain of promises or callbacks does not end, so no timer or socket gets a turn.";
    this.#onEndless(this.#stopped);
    throw this.#stopped;
  }
}

/** What a node awaits, or the callback that it queues. */
function deferredBy(node: AnyNode): Node | undefined {
  if (node.type === "AwaitExpression") return node.argument;
  if (node.type !== "CallExpression") return undefined;
  const [first] = node.arguments;
  const callee = node.callee.type === "MemberExpression" ? node.callee.property : node.callee;
  return callee.type === "Identifier" && DEFERRING.has(callee.name) && first?.type !== "SpreadElement"
    ? first
    : undefined;
}
