import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AllowEntry } from "../../project/config/allow.js";
import { type Case, mergeCases, toExistingFinding, toFinding } from "../faults/findings.js";
import type { Plan } from "../plan/options.js";
import type { CampaignFigures, Finding, Report } from "../results/check-report.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { MatchPool } from "../threads/pool.js";
import { isAllowed } from "./allow.js";

/** Shrinking's time is shared among the findings, and one alone takes at most this part of it. */
const MAX_SHARE = 0.25;

/** Turns a run's cases into findings: shrinks each, finds its line, and saves its recording in `out`. With no pool, each stays as its match showed it. */
export async function conclude(
  cases: readonly Case[],
  pool: MatchPool | undefined,
  plan: Pick<Plan, "shrinkSec" | "workers" | "isExisting"> & { /** Of all cells. */ readonly matches: number },
  reproduce: (spec: MatchSpec) => string,
  out: string,
  allow?: readonly AllowEntry[],
): Promise<Finding[]> {
  const open = cases.filter(({ fault }) => !isAllowed(fault, allow));
  const budgetMs = 1000 * plan.shrinkSec * Math.min(MAX_SHARE, plan.workers / open.length);
  const investigated = await Promise.all(
    cases.map(async (one) => {
      if (pool === undefined || !open.includes(one)) return { ...one, recording: null };
      const { spec, fault } = one;
      return { ...one, ...(await pool.investigate({ spec, fault }, { budgetMs, oneIn: plan.matches / one.count })) };
    }),
  );
  return saveFindings(
    investigated,
    out,
    ({ spec }) => reproduce(spec),
    allow,
    plan.isExisting ? toExistingFinding : toFinding,
  );
}

/** Merges the cases that share an origin, and saves in `out` the recording of each that `allow` does not accept. */
export function saveFindings<One extends Case & { readonly recording: Uint8Array | null }>(
  cases: readonly One[],
  out: string,
  reproduce: (one: One, path: string) => string,
  allow?: readonly AllowEntry[],
  describe = toFinding,
): Promise<Finding[]> {
  return Promise.all(
    mergeCases(cases).map(async (one, index) => {
      const path = join(out, `${index + 1}-${one.fault.kind}.tpr`);
      if (isAllowed(one.fault, allow)) return describe(one, reproduce(one, path), null);
      // A folder that was sent may have a link of that name, which must not be followed.
      if (one.recording !== null)
        await rm(path, { force: true }).then(() => writeFile(path, one.recording as Uint8Array));
      return describe(one, reproduce(one, path), one.recording && path);
    }),
  );
}

/**
 * `isBroken` is whether a gate is, and `isProven` whether all happened that had to. A shard can tell neither,
 * but it does know whether it gave up a cell.
 */
export function verdictOf(
  findings: readonly Finding[],
  campaign: CampaignFigures | null,
  {
    isBroken = false,
    isProven,
    isBarren,
  }: { readonly isBroken?: boolean; readonly isProven: boolean; readonly isBarren: boolean },
): Report["verdict"] {
  const isShard = campaign?.shard != null;
  if (findings.some(({ severity }) => severity === "error") || (isBroken && !isShard)) return "fail";
  return campaign?.finished !== false && !isBarren && (isProven || isShard) ? "pass" : "invalid";
}
