import type { Command } from "commander";
import { JUNIT_FLAG, prepareJunit } from "./junit-file.js";
import { type Print, STATUS, terminalOptions } from "./output.js";
import { wholeNumberFlag } from "./parse.js";

const AFTER_HELP = `
Exit status:
  0 pass, 1 fail, 2 a wrong call, config or file

A game with its own netcode (existing in the config) is played again from its seed, in one thread,
so that breakpoints work. It takes no --tick.

Example:
  tickproof replay bug.tpr my-game --tick 412`;

/** Adds `tickproof replay`. */
export function addReplay(program: Command, print: Print): void {
  program
    .command("replay")
    .description("run a recorded match again through today's code, and explain it")
    .argument("<file>", "a recording (.tpr)")
    .argument("[project]", "a folder with tickproof.config.ts, or that file (default: the working directory)")
    .option("--tick <n>", "the tick to show (default: the first finding's, else the last)", wholeNumberFlag("--tick"))
    .option("--json", "print the result as JSON, and nothing else")
    .option(...JUNIT_FLAG)
    .addHelpText("after", AFTER_HELP)
    .action(
      async (file: string, project: string | undefined, options: { tick?: number; json?: boolean; junit?: string }) => {
        const writeJunit = await prepareJunit(options.junit);
        // Help and a mistyped flag need not wait for the bundler to load.
        const { replay } = await import("../lab/replay/replay.js");
        const report = await replay(file, { project, tick: options.tick });
        process.exitCode = STATUS[report.verdict];
        const { formatReplay } = await import("../report/terminal/format-replay.js");
        const { junitOfReplay } = await import("../report/junit.js");
        const terminal = terminalOptions();
        print(options.json ? `${JSON.stringify(report, null, 2)}\n` : formatReplay(report, terminal));
        await writeJunit(junitOfReplay(report, terminal.launcher));
      },
    );
}
