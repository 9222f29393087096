import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue } from "bullmq";
import { VERSION } from "../../../node/package.js";
import { UsageError } from "../../../node/usage-error.js";
import type { ProjectCode } from "../../../project/bundle.js";
import type { MatchResult } from "../../results/match-result.js";
import type { MatchSpec } from "../../results/match-spec.js";
import type { MatchRunner } from "../../results/playable.js";
import {
  type Answer,
  answersKey,
  type Batch,
  hashOfProject,
  KEY_LIFE_SEC,
  PREFIX,
  projectKey,
  QUEUE_NAME,
  runKey,
  triesKey,
} from "./protocol.js";
import { connectRedis, type RedisConnection } from "./redis.js";

const BATCH_MATCHES = 8;
/** Batches that wait in the queue, beyond one for each that is being played. */
const SPARE_BATCHES = 4;
const MAX_BATCHES = 4096;
const POLL_MS = 50;
const ANSWERS_AT_ONCE = 256;
/** How often the run puts back whatever Redis may have lost. */
const RENEW_MS = 2000;
const NO_WORKER_NOTICE_MS = 5000;
const CLOSE_MS = 2000;
/** BullMQ ignores a job whose id it has, so adding a batch again is safe. */
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true } as const;
/** The error codes of a Redis that is not ready yet. Any other refusal is permanent. */
const TEMPORARY_ERROR = /^(LOADING|BUSY|TRYAGAIN|MASTERDOWN|READONLY|NOSCRIPT)\b/;

interface PendingMatch {
  readonly spec: MatchSpec;
  readonly resolve: (result: MatchResult) => void;
  readonly reject: (error: unknown) => void;
}

/** Plays a run's matches on the workers of a queue. A batch may be played twice, and each of its matches counts once. */
export class Dispatcher implements MatchRunner {
  slots = SPARE_BATCHES * BATCH_MATCHES;
  onRoom: (() => void) | undefined;
  readonly #connection: RedisConnection;
  readonly #queue: Queue<Batch>;
  readonly #onNotice: ((text: string) => void) | undefined;
  readonly #run = randomBytes(8).toString("hex");
  readonly #project: string;
  readonly #hash: string;
  #unsent: PendingMatch[] = [];
  /** The batches that still lack an answer, by number. Each has its unanswered matches, by their place in the batch. */
  readonly #open = new Map<number, { readonly batch: Batch; readonly matches: Map<number, PendingMatch> }>();
  #batches = 0;
  #renewedAtMs = Number.NEGATIVE_INFINITY;
  #heardAtMs = performance.now();
  #failure: UsageError | undefined;
  #isClosed = false;

  static async open(
    url: string,
    bundle: ProjectCode,
    onNotice: ((text: string) => void) | undefined,
  ): Promise<Dispatcher> {
    const dispatcher = new Dispatcher(await connectRedis(url, onNotice), bundle, onNotice);
    void dispatcher.#loop();
    return dispatcher;
  }

  private constructor(
    connection: RedisConnection,
    bundle: ProjectCode,
    onNotice: ((text: string) => void) | undefined,
  ) {
    this.#connection = connection;
    this.#onNotice = onNotice;
    this.#project = JSON.stringify(bundle);
    this.#hash = hashOfProject(this.#project);
    this.#queue = new connection.bullmq.Queue(QUEUE_NAME, { connection: connection.redis, prefix: PREFIX });
    // The connection reports its own outages, and a command that fails rejects where it is awaited.
    this.#queue.on("error", () => {});
  }

  play(spec: MatchSpec): Promise<MatchResult> {
    if (this.#failure !== undefined) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => this.#unsent.push({ spec, resolve, reject }));
  }

  /** Removes the run's keys and queued batches, unless Redis takes too long to answer. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const { redis } = this.#connection;
    const tidy = async (): Promise<void> => {
      await redis.del(runKey(this.#run), answersKey(this.#run), triesKey(this.#run));
      await Promise.all([...this.#open.keys()].map((number) => this.#queue.remove(this.#jobId(number))));
      await this.#queue.close();
    };
    await Promise.race([tidy().catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
    redis.disconnect();
  }

  async #loop(): Promise<void> {
    while (!this.#isClosed) {
      try {
        const isBacklogged = await this.#collect();
        if (performance.now() - this.#renewedAtMs >= RENEW_MS && !isBacklogged) await this.#renew();
        await this.#send();
        if (isBacklogged) continue;
      } catch (error) {
        if (this.#isClosed) return;
        const why = this.#connection.describe(error);
        const isTemporary = TEMPORARY_ERROR.test(why) || this.#connection.redis.status !== "ready";
        if (!isTemporary) return this.#fail(`The Redis at ${this.#connection.place} refused the run (${why}).`);
      }
      await sleep(POLL_MS);
    }
  }

  /** Returns whether more answers are waiting. */
  async #collect(): Promise<boolean> {
    const texts = (await this.#connection.redis.lpop(answersKey(this.#run), ANSWERS_AT_ONCE)) ?? [];
    for (const text of texts) {
      const answer = JSON.parse(text) as Answer;
      const matches = this.#open.get(answer.batch)?.matches;
      if (matches === undefined) continue;
      if (!("result" in answer)) {
        this.#fail("refusal" in answer ? answer.refusal : `A worker cannot play this project: ${answer.error}`);
        return false;
      }
      matches.get(answer.place)?.resolve(answer.result);
      matches.delete(answer.place);
      if (matches.size === 0) this.#open.delete(answer.batch);
      this.#heardAtMs = performance.now();
    }
    return texts.length === ANSWERS_AT_ONCE;
  }

  async #send(): Promise<void> {
    const batches: Batch[] = [];
    // Matches end one by one, so it takes a moment to gather a batch. Workers that have nothing must not wait for one.
    const isShort = this.#open.size * BATCH_MATCHES < this.slots / 2;
    while (this.#unsent.length >= (isShort ? 1 : BATCH_MATCHES)) {
      const matches = this.#unsent.splice(0, BATCH_MATCHES);
      const batch = {
        run: this.#run,
        number: this.#batches++,
        project: this.#hash,
        specs: matches.map(({ spec }) => spec),
      };
      this.#open.set(batch.number, { batch, matches: new Map(matches.entries()) });
      batches.push(batch);
    }
    if (batches.length === 0) return;
    await this.#add(batches);
    await this.#resize();
  }

  async #renew(): Promise<void> {
    const { redis, workerHint } = this.#connection;
    await redis.set(runKey(this.#run), "", "EX", KEY_LIFE_SEC);
    await redis.expire(triesKey(this.#run), KEY_LIFE_SEC);
    if ((await redis.expire(projectKey(this.#hash), KEY_LIFE_SEC)) === 0)
      await redis.set(projectKey(this.#hash), this.#project, "EX", KEY_LIFE_SEC);
    await this.#add([...this.#open.values()].map(({ batch }) => batch));
    this.#renewedAtMs = performance.now();
    const active = await this.#resize();
    if (active > 0 || this.#open.size === 0) this.#heardAtMs = performance.now();
    else if (performance.now() - this.#heardAtMs > NO_WORKER_NOTICE_MS) {
      this.#heardAtMs = Number.POSITIVE_INFINITY;
      this.#onNotice?.(`Waiting for a worker. With tickproof ${VERSION}, ${workerHint}`);
    }
  }

  async #add(batches: readonly Batch[]): Promise<void> {
    const jobs = batches.map((data) => ({
      name: "batch",
      data,
      opts: { ...JOB_OPTIONS, jobId: this.#jobId(data.number) },
    }));
    if (jobs.length > 0) await this.#queue.addBulk(jobs);
  }

  /** Keeps as many batches waiting as are being played, however many workers come and go. Returns the number in play. */
  async #resize(): Promise<number> {
    const active = await this.#queue.getActiveCount();
    this.slots = BATCH_MATCHES * Math.min(MAX_BATCHES, 2 * active + SPARE_BATCHES);
    this.onRoom?.();
    return active;
  }

  #jobId(number: number): string {
    return `${this.#run}-${number}`;
  }

  #fail(message: string): void {
    this.#failure = new UsageError(message);
    const matches = [...this.#unsent, ...[...this.#open.values()].flatMap((open) => [...open.matches.values()])];
    for (const { reject } of matches) reject(this.#failure);
    this.#unsent = [];
  }
}
