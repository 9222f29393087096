import { Piscina } from "piscina";
import type { MatchResult } from "./match/run-match.js";
import type { MatchSpec } from "./match/spec.js";
import type { Bundle } from "./project/bundle.js";

/** A worker cannot run TypeScript, so this names the built file, from src/ and dist/ alike. */
const WORKER = new URL("../../dist/lab/worker.js", import.meta.url);

/** Worker threads that play matches of one project. */
export class MatchPool {
  readonly #pool: Piscina;

  constructor(bundle: Bundle, workers: number) {
    this.#pool = new Piscina({
      filename: WORKER.href,
      workerData: bundle,
      minThreads: workers,
      maxThreads: workers,
      execArgv: [],
    });
  }

  play(spec: MatchSpec): Promise<MatchResult> {
    return this.#pool.run(spec);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
