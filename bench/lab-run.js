// One run of the lab, in a process of its own: it starts cold, its peak memory is its own, and it can be held to a core.
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { VERSIONS } from "./release.js";

const SELF = fileURLToPath(import.meta.url);

/**
 * Calls `check` or `balance` on a project, and returns `{ seconds, speed, peakMb }`. A relative path is in `examples/`.
 * `root` is the version that runs. With `oneCore`, Node's compiler and collector share the core too, which takes Linux's
 * taskset.
 */
export async function runLab(command, example, options, { root = VERSIONS.ours, oneCore = false } = {}) {
  const out = await mkdtemp(join(tmpdir(), "tickproof-bench-"));
  const project = resolve(VERSIONS.ours, "examples", example);
  const node = [process.execPath, SELF, command, JSON.stringify({ ...options, project, out }), root];
  const [file, ...args] = oneCore && process.platform === "linux" ? ["taskset", "-c", "0", ...node] : node;
  try {
    return JSON.parse((await promisify(execFile)(file, args)).stdout);
  } finally {
    await rm(out, { recursive: true, force: true });
  }
}

if (process.argv[1] === SELF) {
  const lab = await import(pathToFileURL(join(process.argv[4], "dist/lab/index.js")));
  const startMs = performance.now();
  const { verdict, simulatedSec } = await lab[process.argv[2]](JSON.parse(process.argv[3]));
  const seconds = (performance.now() - startMs) / 1000;
  if (verdict !== "pass") throw new Error(`The verdict is ${verdict}, so the figures mean nothing.`);
  console.log(
    JSON.stringify({ seconds, speed: simulatedSec / seconds, peakMb: process.resourceUsage().maxRSS / 1024 }),
  );
}
