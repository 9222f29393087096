import { TIMEOUT_MS } from "../../netcode/wire/protocol.js";
import type { Isolation } from "../results/check-report.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";

/** With fewer players, the one who remains after a disconnect has nobody to play with. */
const MIN_PLAYERS = 3;
/** When the player vanishes, from the start of the match. */
export const VANISH_SEC = 2;
/** How long the bystanders are watched from then: until the authority has given up on the link, and a second more. */
export const WATCH_SEC = TIMEOUT_MS / 1000 + 1;
/** A removal that is this much overdue scores nothing. */
export const OVERDUE_MS = 5000;
/** A gap that is this much longer than the control's scores nothing. */
const WORST_GAP_MS = 1000;
const WEIGHTS = { gap: 50, corrections: 30, removal: 20 };
/** The most that a cell can score if its leaver is overdue and never removed. */
export const UNREMOVED_SCORE = 100 - WEIGHTS.removal;
/** These troubles of `chaos` are left out, because their effects would be blamed on the player who vanishes. */
const OTHER_TROUBLES = ["uplink-outage", "downlink-outage", "pause", "reconnect", "leave", "late-join", "dips"];

/**
 * Plays a match in which the last seat's machine vanishes, and a control, and scores the bystanders.
 * Null below three players, and if either match crashed or was over before that moment.
 */
export async function measureIsolation(
  play: (spec: MatchSpec) => Promise<Pick<MatchResult, "bystanders">>,
  spec: MatchSpec,
  graceMs: number,
): Promise<Isolation | null> {
  if (spec.players < MIN_PLAYERS) return null;
  const calm = { ...spec, isSampled: true, without: [...new Set([...spec.without, ...OTHER_TROUBLES])] };
  const [{ bystanders: seen }, { bystanders: control }] = await Promise.all([
    play({ ...calm, isolation: "vanish" }),
    play({ ...calm, isolation: "control" }),
  ]);
  if (seen === undefined || control === undefined) return null;

  const seat = spec.players - 1;
  const removalDueMs = TIMEOUT_MS + graceMs;
  const { longestGapMs, corrections, removedAfterMs, waitedMs, watchedSec } = seen;
  // The two matches part ways, so a few corrections more or fewer are chance.
  const slack = (spec.players - 1) * watchedSec;
  const parts: [weight: number, share: number][] = [
    [WEIGHTS.gap, 1 - (longestGapMs - control.longestGapMs) / WORST_GAP_MS],
    [WEIGHTS.corrections, (control.corrections + slack) / (corrections + slack)],
  ];
  if (removedAfterMs !== null || waitedMs > removalDueMs)
    parts.push([WEIGHTS.removal, 1 - ((removedAfterMs ?? waitedMs) - removalDueMs) / OVERDUE_MS]);
  const earned = parts.reduce((sum, [weight, share]) => sum + weight * Math.min(1, Math.max(0, share)), 0);
  return {
    score: Math.round((100 * earned) / parts.reduce((sum, [weight]) => sum + weight, 0)),
    seed: spec.seed,
    seat,
    longestGapMs,
    corrections,
    control: { longestGapMs: control.longestGapMs, corrections: control.corrections },
    removedAfterMs,
    removalDueMs,
  };
}
