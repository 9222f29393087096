import type { Command } from "commander";
import { JUNIT_FLAG } from "./junit-file.js";
import { type Print, printNotice } from "./output.js";
import { addPage, type PageOptions, TRUST_FLAG } from "./page.js";
import { wholeNumberFlag } from "./parse.js";
import { withProgress } from "./progress.js";
import { printReport, type ShowFlags } from "./show.js";
import { signalled } from "./signalled.js";

const STATUS_HELP = `
It runs only your own project, and without one it leaves out what needs the rules.

Exit status:
  0 pass, 1 fail, 2 a wrong call or folder, 3 invalid or unfinished
`;

const WORKER_HELP = `
A worker runs whatever code its queue holds, with your rights. Use only a Redis that you trust.
SIGTERM or Ctrl+C finishes the batches in hand. A second one stops at once.

Example:
  TICKPROOF_QUEUE_PASSWORD=secret tickproof worker --queue redis://10.0.0.5:6379`;

/** Adds the flags of a campaign to `check` or `balance`. */
export function addCampaignFlags(command: Command): Command {
  return command
    .option("--out <dir>", "the campaign's folder, resumed if it has one (default: a fresh one in .tickproof/)")
    .option("--for <time>", "play for this long in all, such as 45m or 8h")
    .option("--shard <n/count>", "play one part of the matches, such as 2/8, for tickproof merge")
    .option("--queue <url>", "hand the matches to tickproof worker, through the Redis at this URL");
}

/** Adds `tickproof merge`. */
export function addMerge(program: Command, print: Print): void {
  program
    .command("merge")
    .description("put the shards of a campaign together, and report on them")
    .argument("<folders...>", "the --out folder of each shard")
    .option("--out <dir>", "for the merged campaign (default: a fresh folder in .tickproof/)")
    .option(
      "--project <path>",
      "your copy of the game, for the findings' lines and recordings (default: the working directory)",
    )
    .option(...TRUST_FLAG)
    .option("--json", "print the report as JSON, and nothing else")
    .option(...JUNIT_FLAG)
    .addHelpText("after", `${STATUS_HELP}\nExample:\n  tickproof merge shards/* --out merged`)
    .action(async (folders: string[], flags: ShowFlags & PageOptions & { out?: string }) => {
      const rules = { project: flags.project, trustCode: flags.trustCode };
      const report = await printReport(print, flags, async () => {
        const { merge } = await import("../lab/saved/merge.js");
        return withProgress((listeners) => merge(folders, { out: flags.out, ...rules, ...listeners }));
      });
      await addPage(report, flags.json ? null : print, rules);
    });
}

/** Adds `tickproof worker`. */
export function addWorker(program: Command): void {
  program
    .command("worker")
    .description("play the matches that check and balance put on a queue")
    .requiredOption("--queue <url>", "the Redis, such as redis://host:6379")
    .option("--workers <n>", "threads (default: one for each core)", wholeNumberFlag("--workers"))
    .addHelpText("after", WORKER_HELP)
    .action(async (flags: { queue: string; workers?: number }) => {
      const { work } = await import("../lab/campaign/queue/work.js");
      const finish = await work({ ...flags, onNotice: printNotice });
      await signalled();
      printNotice("Finishing the batches in hand.");
      await Promise.race([finish(), signalled()]);
    });
}
