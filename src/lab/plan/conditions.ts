import { createRandom, deriveSeed } from "../../math/random.js";
import type { AnyConfig } from "../../project/config/config.js";
import { outlineOf, type ProjectOutline } from "../../project/config/outline.js";
import { drawChaosNetwork, NETWORKS, type Network } from "../../transport/simulated/network.js";
import type { MatchSpec } from "../results/match-spec.js";
import { CHURN_TROUBLES, withChurn } from "./churn.js";

/** A disturbance of one machine at one time. `seat` is null for the server. */
export interface Incident {
  readonly kind: "uplink-outage" | "downlink-outage" | "pause" | "reconnect" | "leave";
  readonly seat: number | null;
  readonly atMs: number;
  /** Of a leave: how long until a new player takes the seat, or 0 if none does. */
  readonly durationMs: number;
}

/** The network of a match, and the disturbances of its machines. */
export interface Conditions {
  readonly network: Network;
  /** By seat: how fast its clock runs, and when it first connects. */
  readonly seats: readonly { readonly clockRate: number; readonly joinAtMs: number }[];
  readonly incidents: readonly Incident[];
}

/** For each kind of incident: the mean time between two on one machine, and the longest that one lasts. */
const CHAOS = {
  "uplink-outage": { everyMs: 45_000, maxMs: 3000 },
  "downlink-outage": { everyMs: 45_000, maxMs: 3000 },
  pause: { everyMs: 45_000, maxMs: 2000 },
  reconnect: { everyMs: 90_000, maxMs: 0 },
  leave: { everyMs: 180_000, maxMs: 0 },
} as const;
/** The most that a machine's clock runs fast or slow. At 1%, it is far worse than any real clock. */
const MAX_DRIFT = 0.01;
const LATE_JOIN_SHARE = 0.5;
const LATEST_JOIN_MS = 15_000;

/** What leaving out each trouble does to a network. The rest are machines' troubles, which only `chaos` and churn bring. */
const WITHOUT: Readonly<Record<string, { [Key in keyof Network]?: Network[Key] | undefined }>> = {
  loss: { lossPct: 0 },
  duplicates: { duplicatePct: 0 },
  stalls: { stallMs: 0 },
  dips: { dipMs: 0 },
  bandwidth: { downBytesPerSec: undefined, upBytesPerSec: undefined },
  reorder: { reorder: false },
  jitter: { jitterMs: 0 },
  latency: { rttMs: 0, jitterMs: 0 },
};

/** Every name that `--without` takes. */
export const TROUBLES: readonly string[] = [...Object.keys(CHAOS), "late-join", "drift", ...Object.keys(WITHOUT)];

/** The conditions of a match. Those of a shorter match with the same seed are the beginning of these. */
export function conditionsOf(spec: MatchSpec, config: AnyConfig): Conditions {
  const project = outlineOf(config);
  const own = allConditions(spec, project);
  const { network, seats, incidents } = spec.churn ? withChurn(own, spec, project.seats.min) : own;
  const has = (trouble: string): boolean => !spec.without.includes(trouble);
  return {
    network: Object.assign({}, network, ...spec.without.map((trouble) => WITHOUT[trouble])),
    seats: seats.map(({ clockRate, joinAtMs }) => ({
      clockRate: has("drift") ? clockRate : 1,
      joinAtMs: has("late-join") ? joinAtMs : 0,
    })),
    incidents: incidents
      .filter(({ kind }) => has(kind))
      .map((one) => (one.kind === "leave" && !has("late-join") ? { ...one, durationMs: 0 } : one)),
  };
}

/** The troubles that a match's network and its churn may bring, with some seed. */
export function troublesOf(spec: MatchSpec, config: AnyConfig): string[] {
  const { network } = conditionsOf(spec, config);
  const brings = (trouble: string): boolean =>
    (spec.churn === true && CHURN_TROUBLES.includes(trouble)) ||
    Object.keys(WITHOUT[trouble] ?? {}).some((key) => network[key as keyof Network]);
  return TROUBLES.filter((trouble) => !spec.without.includes(trouble) && (spec.network === "chaos" || brings(trouble)));
}

function allConditions(spec: MatchSpec, project: ProjectOutline): Conditions {
  if (spec.network === "chaos") return drawChaos(spec, project.seats.min);
  const network = project.networks[spec.network] ?? NETWORKS[spec.network as keyof typeof NETWORKS];
  return { network, seats: Array.from({ length: spec.players }, () => ({ clockRate: 1, joinAtMs: 0 })), incidents: [] };
}

function drawChaos({ seed, players, seconds }: MatchSpec, fewestSeats: number): Conditions {
  const incidents: Incident[] = [];
  const draw = (kind: Incident["kind"], seat: number | null): void => {
    const random = createRandom(deriveSeed(seed, `${kind} ${seat}`));
    const { everyMs, maxMs } = CHAOS[kind];
    for (let atMs = random() * 2 * everyMs; atMs < seconds * 1000; atMs += random() * 2 * everyMs) {
      incidents.push({ kind, seat, atMs: Math.round(atMs), durationMs: Math.round(random() * maxMs) });
    }
  };
  draw("pause", null);
  const seats = Array.from({ length: players }, (_, seat) => {
    const random = createRandom(deriveSeed(seed, `machine ${seat}`));
    // A game may count on the seats that it needs to start, so only the others come late or leave.
    const isExtra = seat >= fewestSeats;
    for (const kind of ["uplink-outage", "downlink-outage", "pause", "reconnect"] as const) draw(kind, seat);
    if (isExtra) draw("leave", seat);
    const clockRate = 1 + (2 * random() - 1) * MAX_DRIFT;
    return { clockRate, joinAtMs: isExtra && random() < LATE_JOIN_SHARE ? Math.ceil(random() * LATEST_JOIN_MS) : 0 };
  });
  return { network: drawChaosNetwork(seed), seats, incidents: incidents.sort((a, b) => a.atMs - b.atMs) };
}
