import type { ProjectCode } from "../../project/bundle.js";
import { InseparableError } from "../../project/source/slice.js";
import { describeThrown } from "../../simulate/call.js";
import type { InspectionSet } from "../results/inspection.js";
import { MatchPool } from "../threads/pool.js";
import { Lost } from "../threads/watched-thread.js";
import type { Excerpt } from "./excerpt.js";
import { rendererScript } from "./script.js";
import type { Inspected, InspectWork } from "./work.js";

/** The watchdog ends what hangs. This ends what crawls. */
const TASK_LIMIT_MS = 60_000;
/** The game's code may take at most this part of the page. */
const SCRIPT_SHARE = 0.4;
/** Left for links and for sentences on what was left out. */
const SPARE_SHARE = 0.02;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Fills an `InspectionSet` from one project, within a size. Close it. */
export class InspectionBuilder {
  readonly set: InspectionSet;
  readonly #bundle: ProjectCode;
  readonly #maxBytes: number;
  readonly #isFull: boolean;
  readonly #script: Promise<string | Error>;
  #pool: MatchPool;
  #hasRenderer = false;

  constructor(set: InspectionSet, bundle: ProjectCode, maxBytes: number, isFull = false) {
    this.set = set;
    this.#isFull = isFull;
    this.#bundle = bundle;
    this.#maxBytes = maxBytes;
    this.#pool = new MatchPool(bundle, 1);
    // Building it takes longer than a short match does.
    const building = /\brenderer\b/.test(bundle.code)
      ? rendererScript(bundle, isFull)
      : Promise.reject(new Error("it names no renderer"));
    this.#script = building.then(
      (script) =>
        bytesOf(script) <= SCRIPT_SHARE * maxBytes ? script : new Error("its code is too large for the page"),
      (error) =>
        new Error(
          error instanceof InseparableError
            ? "its code cannot be told from the rest, because the config is made by a function or is used whole. Write it as a plain object, or use tickproof report --full-page"
            : `its code cannot be built for a browser (${describeThrown(error).split("\n")[0]})`,
        ),
    );
  }

  /** An even share of the room that is left, for the next of `count` pieces of work. */
  async share(count: number): Promise<number> {
    const script = await this.#script;
    const takenBytes = bytesOf(this.set) + (typeof script === "string" ? bytesOf(script) : 0);
    return (this.#maxBytes * (1 - SPARE_SHARE) - takenBytes) / count;
  }

  /** A recording whose corrections today's rules hang or throw at is shown without their causes. */
  async ofFile(file: string, maxBytes: number): Promise<Inspected> {
    const result = await this.run({ file, maxBytes, runsRules: true });
    return "problem" in result && !result.isFilesFault ? this.run({ file, maxBytes, runsRules: false }) : result;
  }

  async run(work: InspectWork): Promise<Inspected> {
    const pool = this.#pool;
    let problem: string | undefined;
    const timer = setTimeout(() => {
      problem = `It took over ${TASK_LIMIT_MS / 1000} s.`;
      this.#pool = new MatchPool(this.#bundle, 1);
      void pool.close();
    }, TASK_LIMIT_MS);
    const result = await pool
      .run<Inspected>("inspect", { ...work, isFull: this.#isFull })
      .then((outcome) => (outcome instanceof Lost ? { problem: outcome.message } : outcome))
      .catch((error): Inspected => ({ problem: problem ?? describeThrown(error) }));
    clearTimeout(timer);
    this.#hasRenderer ||= "cuts" in result && result.hasRenderer;
    return result;
  }

  /** Returns its route. */
  add(title: string, { inspection }: Excerpt): string {
    const id = String(this.set.inspections.length + 1);
    this.set.inspections.push({ id, title, ...inspection });
    return `#/inspect/${id}`;
  }

  async close(): Promise<void> {
    const [script] = await Promise.all([this.#script, this.#pool.close()]);
    if (!this.#hasRenderer) return;
    if (typeof script === "string") this.set.script = script;
    else this.set.leftOut.push(`The inspector lacks the game's renderer: ${script.message}.`);
  }
}
