import type { BalanceReport, Comparison } from "../lab/results/balance-report.js";
import type { Report } from "../lab/results/check-report.js";
import { UsageError } from "../node/usage-error.js";
import { prepareJunit } from "./junit-file.js";
import { type Print, STATUS, terminalOptions } from "./output.js";

/** The flags that say how a report is given. */
export interface ShowFlags {
  json?: boolean | undefined;
  junit?: string | undefined;
  metric?: string[] | undefined;
}

/** Makes a report, and prints it as the flags ask. */
export async function printReport<Made extends Report | BalanceReport | Comparison>(
  print: Print,
  flags: ShowFlags,
  make: () => Promise<Made>,
): Promise<Made> {
  const writeJunit = await prepareJunit(flags.junit);
  const made = await make();
  const report: Report | BalanceReport | Comparison = made;
  const terminal = terminalOptions();
  process.exitCode = STATUS[report.verdict];
  // Help and a mistyped flag need not wait for the library that measures text to load.
  const { formatReport } = await import("../report/terminal/format-report.js");
  const { formatBalance } = await import("../report/terminal/format-balance.js");
  const { formatComparison } = await import("../report/terminal/format-comparison.js");
  const { junitOfCheck } = await import("../report/junit.js");
  // A balance report's thousands of matches would take a line for each number.
  if (flags.json) print(`${JSON.stringify(report, null, "setup" in report ? 0 : 2)}\n`);
  else if (!("kind" in report)) print(formatReport(report, terminal));
  else
    print(
      report.kind === "balance" ? formatBalance(report, flags.metric, terminal) : formatComparison(report, terminal),
    );
  if (!("kind" in report)) await writeJunit(junitOfCheck(report, terminal.launcher));
  else if (flags.junit !== undefined)
    throw new UsageError("--junit is for a check, and this is a balance run. Leave it out.");
  return made;
}
