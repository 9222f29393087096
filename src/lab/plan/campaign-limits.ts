import { UsageError } from "../../node/usage-error.js";
import { show } from "../../node/values.js";

/** How a campaign is carried out. None of it changes the result of any match. */
export interface CampaignOptions {
  /** Plays for this long in all, such as "90s", "45m", "8h" or "1h30m". */
  readonly for?: string;
  /** Plays one part of the matches, such as "2/8", for `tickproof merge` to put together. */
  readonly shard?: string;
  /** The URL of a Redis, through which `tickproof worker` is handed the matches. */
  readonly queue?: string;
}

/** Part `number` of `count`, from 1. */
export interface Shard {
  readonly number: number;
  readonly count: number;
}

/** A checked `CampaignOptions`, but for its queue. */
export interface CampaignLimits {
  readonly forSec: number | null;
  readonly shard: Shard | null;
}

export const MAX_SHARDS = 1024;
const UNITS_SEC = { d: 86_400, h: 3600, m: 60, s: 1 } as const;
const MAX_DAYS = 30;

/** Checks the options that `check` and `balance` share. */
export function campaignLimitsOf(options: CampaignOptions & { readonly live?: unknown }): CampaignLimits {
  const given = (["for", "shard", "queue"] as const).find((name) => options[name] !== undefined);
  if (options.live && given !== undefined)
    throw new UsageError(
      `--${given} is for matches that a seed decides, which live ones are not. Leave out one of them.`,
    );
  return {
    forSec: options.for === undefined ? null : secondsIn(options.for),
    shard: options.shard === undefined ? null : shardIn(options.shard),
  };
}

/** Whether a match is a shard's to play. Cells are staggered, so that few matches in many cells still spread. */
export function isInShard(shard: Shard | null, cell: number, index: number): boolean {
  return shard === null || (cell + index) % shard.count === shard.number - 1;
}

function secondsIn(text: string): number {
  const parts =
    typeof text === "string" && /^(?:\d+(?:\.\d+)?[dhms])+$/.test(text) ? text.match(/[\d.]+[dhms]/g) : null;
  const seconds = (parts ?? []).reduce((sum, part) => sum + parseFloat(part) * UNITS_SEC[part.at(-1) as "s"], 0);
  if (seconds > 0 && seconds <= MAX_DAYS * UNITS_SEC.d) return seconds;
  throw new UsageError(
    `--for takes a time with its unit, such as 90s, 45m or 8h, up to ${MAX_DAYS}d, not ${show(text)}.`,
  );
}

function shardIn(text: string): Shard {
  const [number = 0, count = 0] =
    typeof text === "string" && /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (number >= 1 && number <= count && count <= MAX_SHARDS) return { number, count };
  throw new UsageError(`--shard takes a part from 1 and a count up to ${MAX_SHARDS}, such as 2/8, not ${show(text)}.`);
}
