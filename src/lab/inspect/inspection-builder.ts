import type { ProjectCode } from "../../project/bundle.js";
import { InseparableError } from "../../project/source/slice.js";
import { describeThrown } from "../../simulate/call.js";
import type { InspectionSet } from "../results/inspection.js";
import { LostJob } from "../threads/lost-job.js";
import { MatchPool } from "../threads/pool.js";
import type { Excerpt } from "./excerpt.js";
import { rendererScript } from "./script.js";
import type { Inspected, InspectWork } from "./work.js";

/** The game's code may take at most this part of the page. */
const SCRIPT_SHARE = 0.4;
/** The part of the page that is kept free for links and for sentences on what was left out. */
const SPARE_SHARE = 0.02;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Fills an `InspectionSet` from one project, within a size limit. The caller must close it. */
export class InspectionBuilder {
  readonly set: InspectionSet;
  readonly #maxBytes: number;
  readonly #isFull: boolean;
  readonly #script: Promise<string | Error>;
  readonly #pool: MatchPool;
  #hasRenderer = false;

  constructor(set: InspectionSet, bundle: ProjectCode, maxBytes: number, isFull = false) {
    this.set = set;
    this.#isFull = isFull;
    this.#maxBytes = maxBytes;
    this.#pool = new MatchPool(bundle, 1);
    // The script is built while the matches are played, because building it takes longer than a short match.
    const building =
      bundle.programs === undefined && /\brenderer\b/.test(bundle.code)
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

  /** Inspects a recording. If the current rules hang or throw on its corrections, it is shown without their causes. */
  async ofFile(file: string, maxBytes: number): Promise<Inspected> {
    const result = await this.run({ file, maxBytes, runsRules: true });
    return "problem" in result && !result.isFilesFault ? this.run({ file, maxBytes, runsRules: false }) : result;
  }

  async run(work: InspectWork): Promise<Inspected> {
    const result = await this.#pool
      .run<Inspected>("inspect", { ...work, isFull: this.#isFull })
      .then((outcome) => (outcome instanceof LostJob ? { problem: outcome.message } : outcome))
      .catch((error): Inspected => ({ problem: describeThrown(error) }));
    this.#hasRenderer ||= "excerpts" in result && result.hasRenderer;
    return result;
  }

  /** Adds an excerpt to the set, and returns its route in the page. */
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
