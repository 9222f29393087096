import type { Redis } from "ioredis";
import type { ProjectCode } from "../../../project/bundle.js";
import { outlineOf } from "../../../project/config/outline.js";
import { openBundle } from "../../../project/load.js";
import { MatchPool } from "../../threads/pool.js";
import { hashOfProject, projectKey } from "./protocol.js";

/** A project's threads are ended when no batch has used them for this long. */
const IDLE_MS = 30_000;

interface OpenProject {
  readonly pool: Promise<MatchPool | undefined>;
  users: number;
  timer?: NodeJS.Timeout;
}

/** The projects that a worker has fetched, each with its threads. */
export class Projects {
  readonly #redis: Redis;
  readonly #workers: number;
  readonly #onLoaded: (game: string, hash: string) => void;
  readonly #byHash = new Map<string, OpenProject>();

  constructor(redis: Redis, workers: number, onLoaded: (game: string, hash: string) => void) {
    this.#redis = redis;
    this.#workers = workers;
    this.#onLoaded = onLoaded;
  }

  /** Calls `work` with a project's pool. If Redis does not have the project at the moment, `work` is not called. */
  async use(hash: string, work: (pool: MatchPool) => Promise<unknown>): Promise<void> {
    const entry = this.#byHash.get(hash) ?? { pool: this.#fetch(hash), users: 0 };
    this.#byHash.set(hash, entry);
    clearTimeout(entry.timer);
    entry.users++;
    let pool: MatchPool | undefined;
    try {
      pool = await entry.pool;
      if (pool !== undefined) await work(pool);
    } finally {
      if (--entry.users === 0 && pool === undefined) this.#byHash.delete(hash);
      else if (entry.users === 0) entry.timer = setTimeout(() => void this.#drop(hash), IDLE_MS).unref();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byHash.keys()].map((hash) => this.#drop(hash)));
  }

  async #fetch(hash: string): Promise<MatchPool | undefined> {
    const json = await this.#redis.get(projectKey(hash));
    if (json === null) return undefined;
    if (hashOfProject(json) !== hash) throw new Error("The project in Redis does not match its hash.");
    const { bundle, config } = await openBundle(JSON.parse(json) as ProjectCode);
    this.#onLoaded(outlineOf(config).name, bundle.hash);
    return new MatchPool(bundle, this.#workers);
  }

  async #drop(hash: string): Promise<void> {
    const entry = this.#byHash.get(hash);
    this.#byHash.delete(hash);
    await (await entry?.pool.catch(() => undefined))?.close();
  }
}
