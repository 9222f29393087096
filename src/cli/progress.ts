import type { Progress } from "../lab/options.js";
import { ProgressBar } from "../report/progress-bar.js";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Runs a job under a progress bar, which is gone however the job ends. */
export async function withProgress<Result>(
  job: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return job(() => {});
  const bar = new ProgressBar(process.stderr);
  const finish = (): void => {
    bar.clear();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  };
  // Dying of the signal itself, and not with a status, is what stops a shell's loop.
  const interrupt = (signal: NodeJS.Signals): void => {
    finish();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await job((progress) => bar.update(progress));
  } finally {
    finish();
  }
}
