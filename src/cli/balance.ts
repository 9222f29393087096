import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import type { BalanceOptions } from "../lab/balance/plan.js";
import { formatBalance } from "../report/format-balance.js";
import { formatComparison } from "../report/format-comparison.js";
import { addCampaignFlags } from "./campaign.js";
import { type Print, printNotice, STATUS, terminalOptions } from "./output.js";
import { addPage, pageLine, warningIfNot, writePage } from "./page.js";
import { decimal, json, repeated, wholeNumber } from "./parse.js";
import { withProgress } from "./progress.js";
import { namedPage } from "./report.js";

const BALANCE_HELP = `
Exit status:
  0 pass, 1 a finding or a broken budget or guard, 2 a wrong call or config,
  3 no match qualified

Example:
  tickproof balance my-game --scan --out before
  tickproof balance my-game --scan --baseline before`;

const COMPARE_HELP = `
Exit status:
  0 pass, 1 a budget or a guard of the second is broken, 2 a wrong call or unlike set-ups

Example:
  tickproof compare before after`;

const inParts = (text: string): string[] => text.split(",").map((part) => part.trim());

/** Adds `tickproof balance`. */
export function addBalance(program: Command, print: Print): void {
  const command = program
    .command("balance")
    .description("measure a game across skills, settings and networks")
    .argument("[project]", "a folder with tickproof.config.ts, or that file", ".")
    .option("--scan", "a quick preset, for use before a merge")
    .option("--baseline <path>", "an earlier report, or its folder, to compare with")
    .option("--lineup <a,b>", "only these line-ups, such as 2xpro or casual+gamer", repeated)
    .option("--profile <a,b>", "only the line-ups that have one of these profiles", repeated)
    .option("--players <a,b>", "in place of the matrix's player counts", (text) =>
      inParts(text).map(wholeNumber("--players")),
    )
    .option("--settings <json>", "over the config's; also narrows what the matrix varies", json("--settings"))
    .option("--network <a,b>", "in place of the matrix's networks", repeated)
    .option("--mode <a,b>", "server, lockstep or rollback (default: the game's own)", repeated)
    .option("--matches <n>", "play exactly this many of each cell", wholeNumber("--matches"))
    .option("--qualifying <n>", "play each cell until this many qualify", wholeNumber("--qualifying"))
    .option("--attempts <n>", "the cap on that (default: five times as many)", wholeNumber("--attempts"))
    .option("--seconds <s>", "a match's longest", decimal("--seconds"))
    .option("--seed <n>", "decides the whole run (default: 1)", wholeNumber("--seed"))
    .option("--live [over]", "play one cell in real time: websocket, datagrams or browser")
    .option("--metric <a,b>", "the metrics to print for each cell", inParts)
    .option("--workers <n>", "threads (default: one for each core)", wholeNumber("--workers"));
  addCampaignFlags(command)
    .option("--json", "print the report as JSON, and nothing else")
    .addHelpText("after", BALANCE_HELP)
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
        const report = await withProgress(
          (listeners) => runBalance({ ...options, project, ...listeners }, metric ?? []),
          !options.live,
        );
        process.exitCode = STATUS[report.verdict];
        print(asJson ? `${JSON.stringify(report)}\n` : formatBalance(report, metric, terminalOptions()));
        await addPage(report, asJson ? null : print, { before, project });
      },
    );
}

/** Adds `tickproof compare`. */
export function addCompare(program: Command, print: Print): void {
  program
    .command("compare")
    .description("say which metrics moved between two runs of balance")
    .argument("<before>", "a balance report, or its folder")
    .argument("<after>", "another, of the same set-up")
    .option("--html <file>", "for the page (default: a folder in .tickproof/)")
    .option("--json", "print the comparison as JSON, and nothing else")
    .addHelpText("after", COMPARE_HELP)
    .action(async (first: string, second: string, flags: { json?: boolean; html?: string }) => {
      const named = flags.html === undefined ? undefined : await namedPage(flags.html);
      const { compareRuns } = await import("../lab/balance/compare.js");
      const { readReport } = await import("../lab/balance/read-report.js");
      const before = await readReport(first);
      const comparison = compareRuns(before, await readReport(second));
      process.exitCode = STATUS[comparison.verdict];
      print(flags.json ? `${JSON.stringify(comparison, null, 2)}\n` : formatComparison(comparison, terminalOptions()));

      // Not a run's fresh folder, whose making clears away old runs, such as these two.
      const name = createHash("sha256").update(JSON.stringify(comparison)).digest("hex").slice(0, 8);
      const page = named ?? resolve(".tickproof", `compare-${name}`, "report.html");
      const file = statSync(second).isDirectory() ? resolve(second, "report.json") : resolve(second);
      const { readSaved } = await import("../report/read-saved.js");
      const after = await readSaved(file).catch(() => undefined);
      const report = after !== undefined && "cells" in after ? after : undefined;
      const writing = writePage(page, { report, comparison, before }, dirname(file));
      if (named !== undefined) await writing;
      else if (await warningIfNot(writing))
        await writeFile(join(page, "../../.gitignore"), "*\n", { flag: "wx" }).catch(() => {});
      else return;
      if (!flags.json) print(pageLine(page));
      else if (named === undefined) printNotice(`Page: ${page}`);
    });
}
