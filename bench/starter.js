// The default check of a new project, from the command's start to its verdict. Each version checks its own starter.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { against, interleaved, RUNS } from "./measure.js";
import { VERSIONS } from "./release.js";

async function secondsOf(root) {
  const cwd = mkdtempSync(join(tmpdir(), "tickproof-bench-"));
  const command = join(root, "dist/cli/main.js");
  try {
    execFileSync(process.execPath, [command, "init", "."], { cwd });
    const startMs = performance.now();
    const { stdout } = spawn(process.execPath, [command, "check"], { cwd, stdio: ["ignore", "pipe", "ignore"] });
    let seconds;
    for await (const line of createInterface(stdout))
      if (line.startsWith("PASS")) seconds = (performance.now() - startMs) / 1000;
    if (seconds === undefined) throw new Error("The starter did not pass, so its time means nothing.");
    return seconds;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

export async function measure() {
  const measures = { ours: () => secondsOf(VERSIONS.ours), released: () => secondsOf(VERSIONS.released) };
  const seconds = await interleaved(measures, RUNS);
  return [{ name: "The starter's default check, on all cores", unit: "s", ...against(seconds) }];
}
