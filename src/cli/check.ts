import type { Command } from "commander";
import { LIVE_DEFAULTS } from "../lab/plan/live-modes.js";
import type { CheckOptions } from "../lab/plan/options.js";
import { DEFAULTS } from "../lab/plan/plan.js";
import { LIVE_MODES } from "../lab/results/check-report.js";
import { BUILT_IN_NETWORKS } from "../project/config/check-config.js";
import { addCampaignFlags } from "./campaign.js";
import { JUNIT_FLAG } from "./junit-file.js";
import type { Print } from "./output.js";
import { addPage, ownRun } from "./page.js";
import { decimal, json, repeated, wholeNumberFlag } from "./parse.js";
import { withProgress } from "./progress.js";
import { printReport, type ShowFlags } from "./show.js";

type CheckFlags = CheckOptions & ShowFlags;

const AFTER_HELP = `
Exit status:
  0 pass, 1 fail, 2 a wrong call or config, 3 invalid (mustHappen was not met, or nothing was played)

A game with its own netcode (existing in the config) takes every flag but --mode, --live and --churn.

Example:
  tickproof check my-game --network wifi,mobile --matches 100 --seed 7
  tickproof check my-game --for 8h --out nightly`;

/** Adds `tickproof check`. */
export function addCheck(program: Command, print: Print): void {
  const command = program
    .command("check")
    .description("play a game with bots over bad networks, and explain what goes wrong")
    .argument("[project]", "a folder with tickproof.config.ts, or that file", ".")
    .option("--mode <a,b>", "server, lockstep or rollback (default: the game's own)", repeated)
    .option(
      "--live [over]",
      `play in real time: ${LIVE_MODES.join(", ")} (default: websocket, or datagrams between peers, and ${LIVE_DEFAULTS.matches} matches of ${LIVE_DEFAULTS.seconds} s)`,
    )
    .option("--network <a,b>", `${BUILT_IN_NETWORKS.join(", ")}, or the project's own (default: all)`, repeated)
    .option("--without <a,b>", "network faults and incidents (troubles) to leave out, such as loss or pause", repeated)
    .option("--churn", "late joins, outages, reconnects and leaves in every match (default: in a few)")
    .option(
      "--players <n>",
      "in each match (default: the game's fewest, 2 if it seats 2, and more in a few matches)",
      wholeNumberFlag("--players"),
    )
    .option("--profiles <a,b>", "a profile for each seat (default: each draws one)")
    .option("--matches <n>", `for each mode and network (default: ${DEFAULTS.matches})`, wholeNumberFlag("--matches"))
    .option(
      "--seconds <s>",
      `a match's longest (default: ${DEFAULTS.seconds}, and longer for a few)`,
      decimal("--seconds"),
    )
    .option("--seed <n>", `decides the whole run (default: ${DEFAULTS.seed})`, wholeNumberFlag("--seed"))
    .option("--settings <json>", "the game's settings, over the config's", json("--settings"))
    .option("--workers <n>", "threads, or live matches at once (default: by the cores)", wholeNumberFlag("--workers"))
    .option(
      "--shrink-sec <s>",
      `time for making findings simpler (default: ${DEFAULTS.shrinkSec})`,
      decimal("--shrink-sec"),
    );
  addCampaignFlags(command)
    .option("--json", "print the report as JSON, and nothing else")
    .option(...JUNIT_FLAG)
    .addHelpText("after", AFTER_HELP)
    .action(async (project: string, { json: asJson, junit, ...options }: CheckFlags) => {
      const report = await printReport(print, { json: asJson, junit }, async () => {
        // Help and a mistyped flag need not wait for the bundler and the workers to load.
        const { check } = await import("../lab/check/check.js");
        return withProgress((listeners) => check({ ...options, project, ...listeners }), !options.live);
      });
      await addPage(report, asJson ? null : print, ownRun(project));
    });
}
