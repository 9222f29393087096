import type { Redis } from "ioredis";
import { type Batch, KEY_LIFE_SEC, triesKey } from "./protocol.js";

/** A machine may go down by chance, but hardly three under one batch. */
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
