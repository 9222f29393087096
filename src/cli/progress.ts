import type { CheckOptions, Progress } from "../lab/plan/options.js";
import { shellWord } from "../lab/plan/reproduce.js";
import { keepSpareThreads } from "../lab/threads/spare-threads.js";
import { ProgressBar } from "../report/terminal/progress-bar.js";
import { counted } from "../text/figures.js";
import { printNotice } from "./output.js";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Runs a job under a progress bar, which is gone however the job ends. `resumes` is whether it saves as it goes. */
export async function withProgress<Result>(
  job: (listeners: Pick<CheckOptions, "onProgress" | "onNotice">) => Promise<Result>,
  resumes = false,
): Promise<Result> {
  // A page follows each such job, and its inspector plays the same project again.
  keepSpareThreads(1);
  const { stderr, env } = process;
  const bar = new ProgressBar(env.TERM === "dumb" ? { write: (text) => stderr.write(text) } : stderr);
  let latest: Progress | undefined;
  const finish = (): void => {
    bar.clear();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  };
  // Dying of the signal itself, and not with a status, is what stops a shell's loop.
  const interrupt = (signal: NodeJS.Signals): void => {
    bar.clear();
    if (resumes && latest !== undefined) {
      const saved = counted(latest.matches, "match", "matches");
      printNotice(`Stopped with ${saved} saved. To go on, run the same command with --out ${shellWord(latest.out)}`);
    }
    // The listener stays until after the notice, because under npx the signal comes twice and the second would end the
    // process.
    finish();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await job({
      onProgress(progress) {
        latest = progress;
        bar.update(progress);
      },
      onNotice(text) {
        bar.clear();
        printNotice(text);
      },
    });
  } finally {
    finish();
  }
}
