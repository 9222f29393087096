import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { CLI, tagFiles, writeProject } from "../support/project.js";
import { until } from "./support.js";

/** An input of the tag fixture. */
export const input = () => ({ dx: 1, dy: 0, dash: false });

/** Runs `tickproof serve` on the tag fixture, with `files` over its own, until it listens. */
export async function start(files, args, env = {}) {
  const cwd = writeProject({ ...tagFiles(), ...files });
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const run = { child, cwd, output: "", exit: once(child, "close") };
  onTestFinished(() => void child.kill("SIGKILL"));
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => Object.assign(run, { output: run.output + text }));
  run.url = await until(() => /Serving rooms on (\S+),/.exec(run.output)?.[1]);
  return run;
}
