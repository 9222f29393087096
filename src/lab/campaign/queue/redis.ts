import { isIP } from "node:net";
import type * as BullMq from "bullmq";
import type { Redis } from "ioredis";
import { UsageError } from "../../../node/usage-error.js";
import { shellWord } from "../../plan/reproduce.js";

/** Keeps a password out of the command line, which other users of a machine can read. */
const PASSWORD_VARIABLE = "TICKPROOF_QUEUE_PASSWORD";
const CONNECT_MS = 5000;
const RETRY_MS = { first: 100, longest: 2000 };

/** An open connection, which reconnects by itself. While it is down, commands wait. */
export interface RedisConnection {
  readonly bullmq: typeof BullMq;
  readonly redis: Redis;
  /** The host and port, for messages. */
  readonly place: string;
  /** How to start a worker on the same queue, as words to follow "With tickproof VERSION,". It holds no password. */
  readonly workerHint: string;
  /** An error's message, with no password in it. */
  describe(error: unknown): string;
}

/** Connects to a queue's Redis. Whatever keeps that from working at first is thrown as one UsageError. */
export async function connectRedis(
  given: string,
  onNotice: ((text: string) => void) | undefined,
): Promise<RedisConnection> {
  const url = parseUrl(given);
  const [bullmq, ioredis] = await loadPeers();
  const password = unescaped(url.password) || process.env[PASSWORD_VARIABLE] || undefined;
  const port = Number(url.port || 6379);
  const place = `${url.hostname}:${port}`;
  const describe = (error: unknown): string => {
    const { message, code } = error as NodeJS.ErrnoException;
    const text = String(message || code || error).replace(/\.$/, "");
    return password === undefined ? text : text.replaceAll(password, "***");
  };
  const host = url.hostname.replace(/^\[|\]$/g, "");
  // Node sends no server name unless it is given one, and TLS allows no IP address there.
  const tls = url.protocol === "rediss:" ? { servername: isIP(host) === 0 ? host : undefined } : undefined;
  let hasConnected = false;
  const redis = new ioredis.Redis({
    host,
    port,
    db: Number(url.pathname.slice(1)),
    username: unescaped(url.username) || undefined,
    password,
    tls,
    lazyConnect: true,
    connectTimeout: CONNECT_MS,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => (hasConnected ? Math.min(RETRY_MS.longest, RETRY_MS.first * tries) : null),
  });
  let firstError: unknown;
  redis.on("error", (error) => (firstError ??= error));
  const timer = setTimeout(() => {
    firstError ??= new Error(`no answer in ${CONNECT_MS / 1000} s`);
    redis.disconnect();
  }, CONNECT_MS);
  try {
    await redis.connect();
    await redis.ping();
    if (firstError !== undefined) throw firstError;
  } catch (error) {
    redis.disconnect();
    const why = describe(firstError ?? error);
    const fix = /NOAUTH|WRONGPASS|password/i.test(why)
      ? `Give its password in the URL, or in ${PASSWORD_VARIABLE}.`
      : "Start it, or correct --queue.";
    throw new UsageError(`Cannot use the Redis at ${place} (${why}). ${fix}`);
  } finally {
    clearTimeout(timer);
  }
  hasConnected = true;
  let isDown = false;
  redis.on("reconnecting", () => {
    if (!isDown) onNotice?.(`Lost the Redis at ${place}. Trying again until it is back.`);
    isDown = true;
  });
  redis.on("ready", () => {
    if (isDown) onNotice?.(`The Redis at ${place} is back.`);
    isDown = false;
  });
  return { bullmq, redis, place, describe, workerHint: workerHint(url, password !== undefined) };
}

function workerHint(url: URL, hasPassword: boolean): string {
  const shown = new URL(url);
  shown.password = "";
  const command = `run: tickproof worker --queue ${shellWord(shown.href)}`;
  return hasPassword ? `put the password in ${PASSWORD_VARIABLE} and ${command}` : command;
}

/** Parses the URL of a queue. The error never quotes it, because a mistyped URL may still hold a password. */
export function parseUrl(given: string): URL {
  const url = typeof given === "string" && URL.canParse(given) ? new URL(given) : undefined;
  const isRedis = url !== undefined && /^rediss?:$/.test(url.protocol) && url.hostname !== "";
  if (isRedis && /^(\/\d*)?$/.test(url.pathname) && url.search + url.hash === "") return url;
  throw new UsageError(
    "--queue takes a URL like redis://host:6379, or rediss://user:password@host:6379/0 for TLS. " +
      `Percent-encode a password, or put it in ${PASSWORD_VARIABLE}.`,
  );
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

async function loadPeers(): Promise<[typeof BullMq, { Redis: typeof Redis }]> {
  try {
    return await Promise.all([import("bullmq"), import("ioredis")]);
  } catch (error) {
    if (!/MODULE_NOT_FOUND$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
    throw new UsageError("--queue needs two packages that tickproof does not install. Run: npm install bullmq ioredis");
  }
}
