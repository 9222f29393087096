import { join } from "node:path";
import type { InspectOptions } from "../lab/inspect/index.js";
import type { BalanceReport, Measured } from "../lab/results/balance-report.js";
import type { Report } from "../lab/results/check-report.js";
import { UsageError } from "../node/usage-error.js";
import type { Subject } from "../report/html/subject.js";
import { type Print, printNotice, terminalOptions } from "./output.js";

/** The inspector's share of a page that also has a report. */
const MAX_INSPECTION_BYTES = 2_200_000;

/** How a page is made. */
export type PageOptions = Omit<InspectOptions, "maxBytes" | "onNotice">;

/** The flag of the commands that open a folder which someone may have sent. */
export const TRUST_FLAG = ["--trust-code", "run the copy of the project that a campaign's folder holds"] as const;

/** Writes the page of a report or a comparison. `folder` may have its campaign and its recordings. */
export async function writePage(path: string, subject: Subject, folder: string, options: PageOptions): Promise<void> {
  const { makePage, noInspections } = await import("../report/html/make-page.js");
  const { maskSubject, serverOnlyOf } = await import("../report/html/mask-subject.js");
  const { savePage } = await import("../report/html/page-file.js");
  const { report } = subject;
  const inspections =
    report === undefined
      ? noInspections()
      : await import("../lab/inspect/index.js")
          .then(({ inspectReport }) =>
            inspectReport(report, folder, { ...options, maxBytes: MAX_INSPECTION_BYTES, onNotice: printNotice }),
          )
          .catch((error: unknown) => noInspections(`The inspector could not be made: ${reasonOf(error)}`));
  const shown = options.fullPage
    ? subject
    : maskSubject(subject, await serverOnlyOf(report ?? subject.comparison, folder));
  await savePage(path, makePage(shown, inspections, terminalOptions().launcher));
}

/** Throws unless a project that was named is there, so that a mistyped name is not passed over. */
export async function requireProject(project: string | undefined): Promise<void> {
  if (project !== undefined) await (await import("../project/locate.js")).locateProject(project);
}

/** The options for the page of a run that has just ended, whose folder holds the user's own code. */
export function ownRun(project: string): PageOptions {
  return { project, trustCode: true };
}

/** The last line of a command's output. */
export async function pageLine(path: string): Promise<string> {
  const { Screen } = await import("../report/terminal/screen.js");
  const screen = new Screen(terminalOptions());
  screen.line(path, { label: "Page:   ", labelStyle: "dim" });
  return screen.toString();
}

/** Turns a failure to write a page into a warning, so that the verdict stands. Returns whether the page was written. */
export function warningIfNot(writing: Promise<void>): Promise<boolean> {
  return writing.then(
    () => true,
    (error: unknown) => {
      printNotice(
        `warning: No page was written. ${error instanceof UsageError ? error.message : `${reasonOf(error)}.`}`,
      );
      return false;
    },
  );
}

/** Writes report.html beside a run's report.json, and prints its path unless `print` is null. */
export async function addPage(
  report: Report | BalanceReport,
  print: Print | null,
  { before, ...options }: PageOptions & { before?: Measured },
): Promise<void> {
  if (report.out === null) return;
  const path = join(report.out, "report.html");
  if (await warningIfNot(writePage(path, { report, before }, report.out, options))) print?.(await pageLine(path));
}

function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
