import { createRandom, deriveSeed } from "../../math/random.js";
import { isStructLike } from "../../schema/struct.js";
import { describe } from "../../text/describe.js";
import { didYouMean } from "../../text/nearest.js";

/** The conditions on a simulated link. Each direction has them on its own, except for stalls and dips. */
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
  /** The payload that the link carries from the server to the client. Headers do not count. By default, no limit. */
  readonly downBytesPerSec?: number;
  /** Likewise, from the client to the server. */
  readonly upBytesPerSec?: number;
  /** What may wait at a limited rate: further datagrams are dropped, and a stream backs up. By default, a second's worth. */
  readonly queueBytes?: number;
  /** Larger datagrams are dropped. By default 1,200, and for an existing game no limit. */
  readonly maxDatagramBytes?: number;
  /** The rate to which both directions fall during a dip. */
  readonly dipBytesPerSec?: number;
  /** How long a dip lasts. */
  readonly dipMs?: number;
  /** Each period of this length has one dip, at a random place. */
  readonly dipEverySec?: number;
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
  downBytesPerSec: [100, 1e10],
  upBytesPerSec: [100, 1e10],
  queueBytes: [0, 1e9],
  maxDatagramBytes: [1, 65_535],
  dipBytesPerSec: [100, 1e10],
  dipMs: [0, 60_000],
  dipEverySec: [0.1, 3600],
};

/** The name of a built-in network. */
export type NetworkName = "perfect" | "broadband" | "wifi" | "mobile" | "websocket" | "slow" | "chaos";

/** The built-in networks with fixed conditions. */
export const NETWORKS: Readonly<Record<Exclude<NetworkName, "chaos">, Network>> = {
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
  slow: { rttMs: 120, jitterMs: 20, lossPct: 1, burstPackets: 2, downBytesPerSec: 16_000, upBytesPerSec: 8000 },
};

/** The conditions of one `chaos` match: up to 400 ± 100 ms and 30% loss, with bursts, reordering, duplicates and dips. */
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
    dipBytesPerSec: 2000 + 1000 * upTo(14),
    dipMs: 1000 + 100 * upTo(30),
    dipEverySec: 30,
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
  return dipProblem(network);
}

function dipProblem({ dipBytesPerSec, dipMs, dipEverySec }: Partial<Network>): string | null {
  if (dipBytesPerSec === undefined && dipEverySec === undefined && !dipMs) return null;
  if (dipBytesPerSec === undefined || dipMs === undefined || dipEverySec === undefined) {
    return "a dip needs three settings. Give them all, such as dipBytesPerSec: 4000, dipMs: 3000, dipEverySec: 30.";
  }
  if (dipMs <= dipEverySec * 1000) return null;
  return `dipMs (${dipMs}) must be at most dipEverySec (${dipEverySec} s), or dips would overlap.`;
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

/** The conditions that a user means by a built-in network's name or by an object. The seed decides those of `chaos`. */
export function resolveNetwork(network: Network | NetworkName, seed: number): Network {
  if (typeof network !== "string") return checkNetwork("network", network);
  if (network === "chaos") return drawChaosNetwork(seed);
  if (Object.hasOwn(NETWORKS, network)) return NETWORKS[network];
  const names = [...Object.keys(NETWORKS), "chaos"];
  throw new Error(
    `There is no built-in network ${describe(network)}.${didYouMean(network, names)} Use one of ${names.join(", ")}, or an object such as { rttMs: 80, lossPct: 2 }.`,
  );
}
