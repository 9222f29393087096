import { type Command, Option } from "commander";
import type { BalanceOptions } from "../lab/balance/plan.js";
import { UsageError } from "../node/usage-error.js";
import { addCampaignFlags } from "./campaign.js";
import type { Print } from "./output.js";
import { addPage, ownRun } from "./page.js";
import { decimal, json, repeated, wholeNumberFlag } from "./parse.js";
import { withProgress } from "./progress.js";
import { printReport } from "./show.js";

const AFTER_HELP = `
Exit status:
  0 pass, 1 a finding or a broken budget or guard, 2 a wrong call or config,
  3 no match qualified, or a budget or guard lacks data

Example:
  tickproof balance my-game --scan --out before
  tickproof balance my-game --scan --baseline before`;

const inParts = (text: string): string[] => text.split(",").map((part) => part.trim());

function refuseProfile(): never {
  throw new UsageError("balance has no --profile. To play only the line-ups that have a profile, use --lineups-with.");
}

/** Adds `tickproof balance`. */
export function addBalance(program: Command, print: Print): void {
  const command = program
    .command("balance")
    .description("measure a game across skills, settings and networks")
    .argument("[project]", "a folder with tickproof.config.ts, or that file", ".")
    .option("--scan", "a quick preset, for use before a merge")
    .option("--baseline <path>", "an earlier report, or its folder, to compare with")
    .option("--lineup <a,b>", "only these line-ups, such as 2xpro or casual+gamer", repeated)
    .option("--lineups-with <a,b>", "only the line-ups that have one of these profiles, such as pro", repeated)
    .addOption(new Option("--profile <a,b>").hideHelp().argParser(refuseProfile))
    .option("--players <a,b>", "in place of the matrix's player counts", (text) =>
      inParts(text).map(wholeNumberFlag("--players")),
    )
    .option("--settings <json>", "over the config's; also narrows what the matrix varies", json("--settings"))
    .option("--network <a,b>", "in place of the matrix's networks", repeated)
    .option("--mode <a,b>", "server, lockstep or rollback (default: the game's own)", repeated)
    .option("--matches <n>", "play exactly this many of each cell", wholeNumberFlag("--matches"))
    .option("--qualifying <n>", "play each cell until this many qualify", wholeNumberFlag("--qualifying"))
    .option("--attempts <n>", "the cap on that (default: five times as many)", wholeNumberFlag("--attempts"))
    .option("--seconds <s>", "a match's longest", decimal("--seconds"))
    .option("--seed <n>", "decides the whole run (default: 1)", wholeNumberFlag("--seed"))
    .option("--live [over]", "play one cell in real time: websocket, datagrams or browser")
    .option("--metric <a,b>", "the metrics to print for each cell", inParts)
    .option("--workers <n>", "threads (default: one for each core)", wholeNumberFlag("--workers"));
  addCampaignFlags(command)
    .option("--json", "print the report as JSON, and nothing else")
    .addHelpText("after", AFTER_HELP)
    .action(
      async (
        project: string,
        { json: asJson, metric, ...options }: BalanceOptions & { json?: boolean; metric?: string[] },
      ) => {
        // Help and a mistyped flag need not wait for the bundler and the workers to load.
        const { runBalance } = await import("../lab/balance/balance.js");
        const { readReport } = await import("../lab/balance/read-report.js");
        // The run may replace the baseline's file. It also says what is wrong with one.
        const before = options.baseline ? await readReport(options.baseline).catch(() => undefined) : undefined;
        const report = await printReport(print, { json: asJson, metric }, () =>
          withProgress((listeners) => runBalance({ ...options, project, ...listeners }, metric ?? []), !options.live),
        );
        await addPage(report, asJson ? null : print, { before, ...ownRun(project) });
      },
    );
}
