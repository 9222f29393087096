import { isDeepStrictEqual } from "node:util";
import type { Project } from "../../project/load.js";
import type { Campaign } from "../campaign/campaign.js";
import { Findings } from "../faults/findings.js";
import type { Plan } from "../plan/options.js";
import { reproduceCommand } from "../plan/reproduce.js";
import type { Finding } from "../results/check-report.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { conclude } from "../tally/conclude.js";
import { RunTally } from "../tally/run-tally.js";
import type { CellRun } from "./cell-run.js";
import type { BalanceOptions } from "./plan.js";

/** Plays every cell in simulated time, until the campaign is done or reaches a limit. */
export async function playSimulated(campaign: Campaign, runs: readonly CellRun[]): Promise<Finding[]> {
  await campaign.play(runs);
  // A disconnect's effect on the other players depends on the network and on their number, and not on their skill.
  const kinds = runs.map(({ cell }) => `${cell.mode} ${cell.network} ${cell.profiles.length}`);
  await Promise.all(
    runs.map(async (run, index) => {
      run.tally.isBarren = campaign.isBarren(index);
      if (!run.cell.plan.isExisting && kinds.indexOf(kinds[index] as string) === index)
        run.tally.isolation = await campaign.isolate(index, run.specAt(0));
    }),
  );

  const { plan } = (runs[0] as CellRun).cell;
  const planOf = ({ settings }: MatchSpec): Plan =>
    runs.find(({ cell }) => isDeepStrictEqual(cell.plan.settings, settings))?.cell.plan ?? plan;
  const reproduce = (spec: MatchSpec): string => reproduceCommand(campaign.configFile, planOf(spec), spec);
  const { cases } = Findings.of(runs.map(({ tally }) => tally.findings));
  return conclude(cases, campaign.pool, plan, reproduce, campaign.out, campaign.description.allow);
}

/** Plays the one cell in real time, as a live check that also keeps each match. */
export async function playLiveCell(
  { bundle, config }: Project,
  run: CellRun,
  out: string,
  onProgress: BalanceOptions["onProgress"],
): Promise<Finding[]> {
  const { plan } = run.cell;
  const tally = new (class extends RunTally {
    override add(spec: MatchSpec, result: MatchResult): void {
      run.add(spec, result, this.matches);
      super.add(spec, result);
    }
    // The balance report applies `allow` itself.
  })(plan, { ...config, allow: [] });
  // The server and its sockets are loaded only for a run that needs them.
  const { checkLive } = await import("../live/check-live.js");
  const job = { bundle, plan, tally, out, onProgress, startMs: performance.now() };
  return (await checkLive(job, plan.live as NonNullable<typeof plan.live>)).findings;
}
