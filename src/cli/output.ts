import { findLauncher } from "../report/launcher.js";
import type { FormatOptions } from "../report/terminal/screen.js";
import { escapeControls } from "../text/figures.js";

/** Writes to standard output. */
export type Print = (text: string) => void;

const writeOut = process.stdout.write.bind(process.stdout);
let outputFailed = false;

/**
 * Returns the only function that can still write to standard output. What a project writes there, in any thread, goes
 * to standard error.
 */
export function claimOutput(): Print {
  process.stdout.write = (...values: unknown[]): boolean => {
    Reflect.apply(process.stderr.write, process.stderr, values);
    return true;
  };
  // Each write's callback hears of its own error. Without a listener, the stream would throw it too.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return (text) => {
    writeOut(text, (error) => {
      // A reader that has seen enough, such as `head`, is no fault.
      if (!error || outputFailed || (error as NodeJS.ErrnoException).code === "EPIPE") return;
      outputFailed = true;
      printError(`Cannot write to standard output: ${error.message}`);
    });
  };
}

/** Writes one message, which may quote a user's text, to standard error. */
export function printNotice(message: string): void {
  // A queue's URL that was put in the wrong place is quoted like any other mistake.
  const safe = message.replace(/(rediss?:\/+)\S*@/gi, "$1***@");
  process.stderr.write(`${safe.replaceAll("\t", " ").split("\n").map(escapeControls).join("\n")}\n`);
}

/** Writes the error that ends a command to standard error. */
export function printError(message: string): void {
  printNotice(`error: ${message}`);
}

/** The exit status of each verdict. */
export const STATUS = { pass: 0, fail: 1, invalid: 3 } as const;

/** How to format a report for standard output. */
export function terminalOptions(): FormatOptions {
  return { color: wantsColor(), columns: process.stdout.columns, launcher: findLauncher() };
}

/** Whether standard output takes colour. NO_COLOR and FORCE_COLOR have their usual meanings. */
function wantsColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return process.stdout.isTTY === true && TERM !== "dumb";
}

/** Ends the process once a slow reader has everything. A timer that the project left running would keep it alive. */
export function exitWhenFlushed(status: number): void {
  writeOut("", () => process.stderr.write("", () => process.exit(outputFailed ? 2 : status)));
}
