import type { ProjectCode } from "../../project/bundle.js";
import { isInShard } from "../plan/campaign-limits.js";
import { measureIsolation } from "../plan/isolation.js";
import type { CheckOptions } from "../plan/options.js";
import type { CampaignFigures, Isolation } from "../results/check-report.js";
import type { Description } from "../results/description.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { MatchRunner } from "../results/playable.js";
import { MatchPool } from "../threads/pool.js";
import type { FolderLock } from "./lock.js";
import { type DescribedManifest, readBundle, writeManifest } from "./manifest.js";
import { Results } from "./results.js";
import { type CellPlan, Schedule } from "./schedule.js";

/**
 * How often results are flushed to disk, which bounds what a power cut loses. A kill loses only the running matches.
 */
const SYNC_MS = 2000;
/** Progress counts no more distinct faults than this. */
const MAX_COUNTED_FAULTS = 1000;

/** How a campaign is opened. */
export interface CampaignSetup {
  readonly out: string;
  /** The code that plays its matches. Without it, no code runs. */
  readonly bundle: ProjectCode | undefined;
  /** The project that its commands name. */
  readonly configFile: string;
  readonly manifest: DescribedManifest;
  readonly workers: number;
  /** The folder's lock. Without one, nothing is written but the report. */
  readonly lock?: FolderLock;
  /** "threads" plays on this machine. With none, only what is saved counts. */
  readonly runner?: MatchRunner | "threads";
  readonly onProgress?: CheckOptions["onProgress"];
}

/** An open campaign folder: it plays the matches that are not saved there yet, and saves them. */
export class Campaign {
  readonly out: string;
  readonly configFile: string;
  readonly description: Description;
  readonly results: Results;
  /** This machine's threads, which start when they are first needed. Undefined where no code may run. */
  readonly pool: MatchPool | undefined;
  readonly #setup: CampaignSetup;
  readonly #startMs = performance.now();
  #schedule: Schedule | undefined;
  #finished: boolean;
  #resumed = 0;
  #saving: Promise<void> = Promise.resolve();
  #failure: { readonly error: unknown } | undefined;
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(setup: CampaignSetup) {
    this.#setup = setup;
    this.out = setup.out;
    this.configFile = setup.configFile;
    this.description = setup.manifest.description;
    this.results = new Results(setup.out);
    this.pool = setup.bundle && new MatchPool(setup.bundle, setup.workers);
    this.#finished = setup.manifest.finished;
    if (setup.runner !== undefined) this.#timer = setInterval(() => this.#checkpoint(), SYNC_MS).unref();
  }

  /** The wall-clock time of all the campaign's runs together. */
  get wallSec(): number {
    const ownMs = this.#setup.runner === undefined ? 0 : performance.now() - this.#startMs;
    return Math.round(1000 * this.#setup.manifest.wallSec + ownMs) / 1000;
  }

  /** The campaign's figures for its report. Read them after `play` and `isolate`. */
  get figures(): CampaignFigures {
    const { shard } = this.#setup.manifest;
    return {
      finished: this.#finished,
      resumedMatches: this.#resumed,
      shard: shard && `${shard.number}/${shard.count}`,
    };
  }

  /** The code that played its matches. It is for reading, and may be run only through `pool`. */
  async code(): Promise<ProjectCode> {
    return this.#setup.bundle ?? readBundle(this.out, this.#setup.manifest);
  }

  /** Gives each cell its results: the saved ones, and then those that it plays. */
  async play(cells: readonly CellPlan[]): Promise<void> {
    const { manifest, runner, onProgress } = this.#setup;
    const { forSec, shard } = manifest;
    const deadlineMs = this.#startMs + 1000 * ((forSec ?? Number.POSITIVE_INFINITY) - manifest.wallSec);
    const faults = new Set<string>();
    let [matches, ticks] = [0, 0];
    const onAdded = (result: MatchResult, wasSaved: boolean): void => {
      matches++;
      ticks += result.ticks;
      if (wasSaved) this.#resumed++;
      for (const { key, origin } of result.faults)
        if (origin === undefined && faults.size < MAX_COUNTED_FAULTS) faults.add(key);
      onProgress?.({
        matches,
        totalMatches: matches + schedule.remaining,
        resumedMatches: this.#resumed,
        simulatedSec: ticks / this.description.game.tickRate,
        findings: faults.size,
        timeLeftSec: forSec === null ? null : Math.max(0, deadlineMs - performance.now()) / 1000,
        out: this.out,
      });
    };
    const schedule = new Schedule(cells, {
      results: this.results,
      shard,
      deadlineMs,
      onAdded,
      runner: runner === "threads" ? this.pool : runner,
      save: (...record) => this.#save(...record),
    });
    this.#schedule = schedule;
    await schedule.run();
    this.#finished = schedule.isComplete || runner !== undefined || (forSec !== null && manifest.finished);
  }

  /** Whether a cell was given up, for matches that kept hanging or never began. */
  isBarren(cell: number): boolean {
    return this.#schedule?.isBarren(cell) ?? false;
  }

  /** A cell's disconnect scenario, from its first match. It is saved like any other. */
  isolate(cell: number, first: MatchSpec): Promise<Isolation | null> {
    const { runner, manifest } = this.#setup;
    const isOwed = isInShard(manifest.shard, cell, 0) && !this.isBarren(cell);
    const play = async (spec: MatchSpec): Promise<Pick<MatchResult, "bystanders">> => {
      const [series, index] = [`isolation${cell}`, spec.isolation === "vanish" ? 0 : 1];
      const saved = this.results.read(series, index, () => spec.seed);
      if (saved !== undefined || !isOwed) return saved ?? {};
      if (runner === undefined || this.pool === undefined) {
        this.#finished = false;
        return {};
      }
      const result = await this.pool.play(spec);
      this.#save(series, index, spec.seed, result);
      return result;
    };
    return measureIsolation(play, first, this.description.graceMs);
  }

  /** Stops its threads, and notes how far it came. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.pool?.close();
    this.#checkpoint();
    await this.#saving;
  }

  #save(series: string, index: number, seed: number, result: MatchResult): void {
    if (this.#failure !== undefined) throw this.#failure.error;
    this.#setup.lock?.confirm();
    this.results.write(series, index, seed, result);
  }

  /** A failure here ends the run at its next result. */
  #checkpoint(): void {
    const { lock, manifest } = this.#setup;
    if (lock === undefined) return;
    const write = async (): Promise<void> => {
      lock.confirm();
      await this.results.sync();
      await writeManifest(this.out, { ...manifest, wallSec: this.wallSec, finished: this.#finished });
    };
    this.#saving = this.#saving.then(write).catch((error: unknown) => {
      this.#failure ??= { error };
    });
  }
}
