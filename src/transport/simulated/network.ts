import { createRandom, deriveSeed } from "../../math/random.js";
import { isStructLike } from "../../schema/struct.js";
import { describe } from "../../text/describe.js";
import { didYouMean } from "../../text/nearest.js";

/** The conditions on a simulated link. Each direction has them on its own, except that a stall stops both. */
export interface Network {
  /** The mean round trip, half in each direction. Stalls and retransmissions come on top. */
  readonly rttMs: number;
  /** Round trips lie within `rttMs ± jitterMs`: each direction is spread evenly over `± jitterMs / 2`. */
  readonly jitterMs?: number;
  /** The share of packets lost in each direction, from 0 to 100. */
  readonly lossPct?: number;
  /** The mean length of a run of lost packets. By default, and at the least, losses are independent. */
  readonly burstPackets?: number;
  /** Whether jitter lets a packet overtake an earlier one. */
  readonly reorder?: boolean;
  /** The share of packets that arrive twice, from 0 to 100. */
  readonly duplicatePct?: number;
  /** How long a stall lasts. Packets sent during one set off when it ends. */
  readonly stallMs?: number;
  /** The mean time from one stall's start to the next. Each gap is within half of this. */
  readonly stallEverySec?: number;
  /** A stream, like TCP: a loss holds up all that follows until a retransmission. No drops, and no size limit. */
  readonly ordered?: boolean;
}

const LIMITS: Record<keyof Network, readonly [min: number, max: number] | "boolean"> = {
  rttMs: [0, 10_000],
  jitterMs: [0, 10_000],
  lossPct: [0, 100],
  burstPackets: [1, 1000],
  reorder: "boolean",
  duplicatePct: [0, 100],
  stallMs: [0, 60_000],
  stallEverySec: [0.1, 3600],
  ordered: "boolean",
};

/** The built-in networks with fixed conditions. */
export const NETWORKS: Readonly<Record<"perfect" | "broadband" | "wifi" | "mobile" | "websocket", Network>> = {
  perfect: { rttMs: 0 },
  broadband: { rttMs: 40, jitterMs: 4, lossPct: 0.2 },
  wifi: { rttMs: 80, jitterMs: 20, lossPct: 2, burstPackets: 3, reorder: true },
  mobile: {
    rttMs: 160,
    jitterMs: 50,
    lossPct: 5,
    burstPackets: 4,
    reorder: true,
    duplicatePct: 1,
    stallMs: 300,
    stallEverySec: 20,
  },
  websocket: { rttMs: 80, jitterMs: 20, lossPct: 1, ordered: true },
};

/** The conditions of one `chaos` match: up to 400 ± 100 ms and 30% loss, with bursts, reordering and duplicates. */
export function drawChaosNetwork(seed: number): Network {
  const random = createRandom(deriveSeed(seed, "chaos network"));
  const upTo = (max: number): number => Math.floor(random() * (max + 1));
  const rttMs = upTo(400);
  return {
    rttMs,
    jitterMs: upTo(Math.min(rttMs, 100)),
    lossPct: upTo(300) / 10,
    burstPackets: 1 + upTo(7),
    reorder: true,
    duplicatePct: upTo(50) / 10,
  };
}

function settingProblem(key: string, value: unknown): string | null {
  if (!Object.hasOwn(LIMITS, key)) {
    const known = Object.keys(LIMITS);
    return `${describe(key)} is not a setting.${didYouMean(key, known)} The settings are ${known.join(", ")}.`;
  }
  if (value === undefined) return null;
  const limit = LIMITS[key as keyof Network];
  if (limit === "boolean") {
    return typeof value === "boolean" ? null : `${key} must be true or false; got ${describe(value)}.`;
  }
  if (typeof value === "number" && value >= limit[0] && value <= limit[1]) return null;
  return `${key} must be a number from ${limit[0]} to ${limit[1]}; got ${describe(value)}.`;
}

function combinationProblem(network: Partial<Network>): string | null {
  const { rttMs, jitterMs = 0, stallMs = 0, stallEverySec } = network;
  if (rttMs === undefined) return "rttMs is missing. Add the mean round trip, such as rttMs: 80.";
  if (jitterMs > rttMs) {
    return `jitterMs (${jitterMs}) must be at most rttMs (${rttMs}), since round trips lie within rttMs ± jitterMs.`;
  }
  if (stallEverySec === undefined) {
    if (stallMs > 0) return "stallMs needs stallEverySec. Add how often it stalls, such as stallEverySec: 20.";
  } else if (network.stallMs === undefined) {
    return "stallEverySec needs stallMs. Add how long a stall lasts, such as stallMs: 300.";
  } else if (stallMs > stallEverySec * 500) {
    return `stallMs (${stallMs}) must be at most half of stallEverySec (${stallEverySec} s), or stalls would overlap.`;
  }
  if (network.ordered && (network.reorder || network.duplicatePct)) {
    return `an ordered stream neither reorders nor duplicates. Remove ${network.reorder ? "reorder" : "duplicatePct"}.`;
  }
  return null;
}

/** Returns a checked copy of a user's network, or throws one message that names it, the cause and the fix. */
export function checkNetwork(name: string, value: unknown): Network {
  const refuse = (problem: string): Error => new Error(`Network ${describe(name)}: ${problem}`);
  if (!isStructLike(value)) {
    throw refuse(`it must be an object, such as { rttMs: 80, lossPct: 2 }; got ${describe(value)}.`);
  }
  const network: Partial<Network> = { ...value };
  for (const [key, setting] of Object.entries(network)) {
    const problem = settingProblem(key, setting);
    if (problem !== null) throw refuse(problem);
  }
  const problem = combinationProblem(network);
  if (problem !== null) throw refuse(problem);
  return network as Network;
}
