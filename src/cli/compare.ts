import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { type Print, printNotice } from "./output.js";
import { pageLine, requireProject, TRUST_FLAG, warningIfNot, writePage } from "./page.js";
import { namedPage } from "./report.js";
import { printReport } from "./show.js";

const AFTER_HELP = `
It runs only your own project, and without one it leaves out what needs the rules.

Exit status:
  0 pass, 1 a budget or a guard of the second is broken, 2 a wrong call or unlike set-ups,
  3 a budget or guard lacks data, or matches are missing

Example:
  tickproof compare before after`;

type CompareFlags = { json?: boolean; html?: string; trustCode?: boolean };

/** Adds `tickproof compare`. */
export function addCompare(program: Command, print: Print): void {
  program
    .command("compare")
    .description("say which metrics moved between two runs of balance")
    .argument("<before>", "a balance report, or its folder")
    .argument("<after>", "another, of the same set-up")
    .argument("[project]", "your copy of the game, for the inspector (default: the working directory)")
    .option(...TRUST_FLAG)
    .option("--html <file>", "for the page (default: a folder in .tickproof/)")
    .option("--json", "print the comparison as JSON, and nothing else")
    .addHelpText("after", AFTER_HELP)
    .action(async (first: string, second: string, project: string | undefined, flags: CompareFlags) => {
      await requireProject(project);
      const named = flags.html === undefined ? undefined : await namedPage(flags.html);
      const { compareRuns } = await import("../lab/balance/compare.js");
      const { readReport } = await import("../lab/balance/read-report.js");
      const before = await readReport(first);
      const later = await readReport(second);
      const file = statSync(second).isDirectory() ? resolve(second, "report.json") : resolve(second);
      const { readSaved } = await import("../lab/saved/read-saved.js");
      const after = await readSaved(file).catch(() => undefined);
      // A page that is made from the comparison's JSON alone must know which settings to mask.
      const serverOnly = after !== undefined && "serverOnly" in after ? after.serverOnly : undefined;
      const comparison = await printReport(print, flags, async () => ({ ...compareRuns(before, later), serverOnly }));

      // The page gets no fresh run folder, because making one removes old runs, which may include these two.
      const name = createHash("sha256").update(JSON.stringify(comparison)).digest("hex").slice(0, 8);
      const page = named ?? resolve(".tickproof", `compare-${name}`, "report.html");
      const report = after !== undefined && "cells" in after ? after : undefined;
      const writing = writePage(page, { report, comparison, before }, dirname(file), {
        project,
        trustCode: flags.trustCode,
      });
      if (named !== undefined) await writing;
      else if (await warningIfNot(writing))
        await writeFile(join(page, "../../.gitignore"), "*\n", { flag: "wx" }).catch(() => {});
      else return;
      if (!flags.json) print(await pageLine(page));
      else if (named === undefined) printNotice(`Page: ${page}`);
    });
}
