import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import type { Command } from "commander";
import type { BalanceReport, Comparison } from "../lab/results/balance-report.js";
import type { Report } from "../lab/results/check-report.js";
import { UsageError } from "../node/usage-error.js";
import { JUNIT_FLAG } from "./junit-file.js";
import type { Print } from "./output.js";
import { type PageOptions, pageLine, requireProject, TRUST_FLAG, warningIfNot, writePage } from "./page.js";
import { withProgress } from "./progress.js";
import { printReport, type ShowFlags } from "./show.js";

/** A recording has a page to itself. */
const MAX_RECORDING_BYTES = 4_500_000;

const AFTER_HELP = `
It runs only your own project, and without one it leaves out what needs the rules.

Exit status:
  0 pass or a recording, 1 fail, 2 a wrong call or file, 3 invalid or unfinished

Example:
  tickproof report nightly
  tickproof report bug.tpr my-game --html bug.html`;

type ReportFlags = ShowFlags & PageOptions & { html?: string };

/** Adds `tickproof report`. */
export function addReport(program: Command, print: Print): void {
  program
    .command("report")
    .description("make the HTML page of a campaign, a saved report or a recording")
    .argument("<path>", "a run's folder, finished or not, the JSON of a report, or a recording (.tpr)")
    .argument(
      "[project]",
      "your copy of the game: a folder with tickproof.config.ts, or that file (default: the working directory)",
    )
    .option(...TRUST_FLAG)
    .option("--full-page", "keep serverOnly values, and all code that the config imports, in the page")
    .option("--html <file>", "for the page (default: report.html in the folder, or beside the file)")
    .option("--json", "print the report as JSON, and nothing else")
    .option(...JUNIT_FLAG)
    .addHelpText("after", AFTER_HELP)
    .action(async (given: string, project: string | undefined, flags: ReportFlags) => {
      await requireProject(project);
      const options = { project, trustCode: flags.trustCode, fullPage: flags.fullPage };
      const path = resolve(given);
      await (await import("../lab/campaign/pruning.js")).keepNamed(path);
      const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
      const folder = isFolder ? path : dirname(path);
      const name = isFolder ? "report" : basename(path, extname(path));
      const page = flags.html === undefined ? join(folder, `${name}.html`) : await namedPage(flags.html);
      if (!isFolder && extname(path).toLowerCase() === ".tpr") {
        await reportRecording(path, project, page, flags);
        return print(await pageLine(page));
      }
      const saved = await printReport(print, flags, () => (isFolder ? readFolder(path, options) : readFile(path)));
      const subject = "kind" in saved && saved.kind === "comparison" ? { comparison: saved } : { report: saved };
      const writing = writePage(page, subject, folder, options);
      const isWritten = await (flags.html === undefined ? warningIfNot(writing) : writing.then(() => true));
      if (isWritten && !flags.json) print(await pageLine(page));
    });
}

/** The absolute path of `--html FILE`, once it is known that nothing would be lost there. */
export async function namedPage(file: string): Promise<string> {
  if (file === "") throw new UsageError("--html must name a file.");
  await (await import("../report/html/page-file.js")).requireRoomForPage(resolve(file));
  return resolve(file);
}

async function readFile(path: string): Promise<Report | BalanceReport | Comparison> {
  return (await import("../lab/saved/read-saved.js")).readSaved(path);
}

async function readFolder(folder: string, options: PageOptions): Promise<Report | BalanceReport | Comparison> {
  const { isCampaign, readManifest } = await import("../lab/campaign/manifest.js");
  const file = join(folder, "report.json");
  // A live run leaves a report and no campaign.
  if (!isCampaign(folder) && existsSync(file)) return readFile(file);
  const { finished } = await readManifest(folder);
  // A report that is missing or damaged is made again.
  const earlier = await readFile(file).then(
    (saved) => ("cells" in saved ? saved : undefined),
    () => undefined,
  );
  // A report is also made again if its folder has moved, or if it was made without the game's code.
  const isWhole = earlier?.out === folder && earlier.findings.every(({ recording }) => recording !== null);
  if (finished && isWhole && earlier.campaign?.finished) return earlier;
  const { reportCampaign } = await import("../lab/saved/reopen.js");
  const project = await (await import("../lab/campaign/trusted-code.js")).openPlayedProject(folder, options);
  return withProgress((listeners) => reportCampaign(folder, { project, earlier, ...listeners }));
}

async function reportRecording(
  file: string,
  project: string | undefined,
  page: string,
  flags: ReportFlags,
): Promise<void> {
  if (flags.json || flags.junit !== undefined)
    throw new UsageError("--json and --junit are for reports. For a recording, give them to tickproof replay.");
  const { inspectRecording } = await import("../lab/inspect/index.js");
  const { makePage } = await import("../report/html/make-page.js");
  const { savePage } = await import("../report/html/page-file.js");
  const inspections = await inspectRecording(file, project, { ...flags, maxBytes: MAX_RECORDING_BYTES });
  if (inspections.inspections.length === 0)
    throw new UsageError(inspections.leftOut.join(" ") || `${file} has no tick to show.`);
  await savePage(page, makePage({ recording: basename(file) }, inspections));
}
