import { availableParallelism } from "node:os";
import type { Job } from "bullmq";
import type { Redis } from "ioredis";
import { VERSION } from "../../../node/package.js";
import { UsageError } from "../../../node/usage-error.js";
import { MAX_WORKERS, wholeNumber } from "../../plan/plan.js";
import { Projects } from "./projects.js";
import { type Answer, answersKey, type Batch, KEY_LIFE_SEC, PREFIX, QUEUE_NAME, runKey, triesKey } from "./protocol.js";
import { connectRedis } from "./redis.js";

/** How long a worker's lock on a batch lasts unless renewed. A dead worker's batch moves on within about twice this. */
const LOCK_MS = 5000;
const STALL_CHECK_MS = 1000;
/** A batch has several matches, so one batch for this many threads keeps them all busy. */
const THREADS_PER_BATCH = 4;

export interface WorkOptions {
  readonly queue: string;
  readonly workers?: number;
  readonly onNotice: (text: string) => void;
}

/** Plays the batches of a queue. Returns the function that finishes those in hand, and stops. */
export async function work({ queue, workers: given, onNotice }: WorkOptions): Promise<() => Promise<void>> {
  const workers = wholeNumber("--workers", given ?? Math.min(availableParallelism(), MAX_WORKERS), 1, MAX_WORKERS);
  const { bullmq, redis, place, describe } = await connectRedis(queue, onNotice);
  const projects = new Projects(redis, workers, (game, hash) => onNotice(`Playing ${game} (code ${hash}).`));

  // The run queues a batch again if any of its matches gets no answer.
  const play = async ({ data }: Job<Batch>): Promise<void> => {
    const { run, number: batch, project, specs } = data;
    const answer = (one: Answer): Promise<unknown> =>
      redis.multi().rpush(answersKey(run), JSON.stringify(one)).expire(answersKey(run), KEY_LIFE_SEC).exec();
    if ((await redis.exists(runKey(run))) === 0) return;
    const refusalOf = (error: unknown): Answer => {
      if (error instanceof UsageError) return { batch, refusal: error.message };
      throw error;
    };
    try {
      await tryBatch(redis, data, () =>
        projects.use(project, (pool) =>
          Promise.all(
            specs.map(async (spec, place) => {
              const one = await pool.play(spec).then((result) => ({ batch, place, result }), refusalOf);
              await answer(one).catch(() => {});
            }),
          ),
        ),
      );
    } catch (error) {
      onNotice(`Cannot play a batch: ${describe(error)}.`);
      await answer({ batch, error: `${describe(error)}.` });
    }
  };
  const worker = new bullmq.Worker(QUEUE_NAME, play, {
    connection: redis,
    prefix: PREFIX,
    concurrency: 1 + Math.ceil(workers / THREADS_PER_BATCH),
    lockDuration: LOCK_MS,
    stalledInterval: STALL_CHECK_MS,
  });
  // The connection reports its own outages. A lock that is lost in one only means that a batch is played twice.
  worker.on("error", () => {});
  await worker.waitUntilReady();
  onNotice(
    `Taking batches from ${place}, on ${workers} ${workers === 1 ? "thread" : "threads"}, as tickproof ${VERSION}.`,
  );

  return async () => {
    if (redis.status === "ready") await worker.close();
    await projects.close();
    redis.disconnect();
  };
}

/** How many workers may die during one batch before it is given up. One may die by chance, but hardly three. */
const MAX_TRIES = 3;

/** Runs `play`, and keeps count of the times that it never ended. Throws for a batch that has had all its tries. */
export async function tryBatch(redis: Redis, { run, number, specs }: Batch, play: () => Promise<void>): Promise<void> {
  const [key, field] = [triesKey(run), String(number)];
  const tries = await redis.hincrby(key, field, 1);
  await redis.expire(key, KEY_LIFE_SEC);
  if (tries > MAX_TRIES) {
    const seeds = [...new Set(specs.map(({ seed }) => seed))].join(", ");
    throw new Error(
      `${MAX_TRIES} workers in turn died during the matches of seeds ${seeds}. A crash in a native module or a lack ` +
        "of memory can do that. Remove the cause, and run the same command again",
    );
  }
  try {
    await play();
  } finally {
    await redis.hdel(key, field);
  }
}
