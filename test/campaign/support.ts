import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { findRecords } from "../../src/lab/campaign/records.js";
import { rangeFiles } from "../balance/support.js";
import { CLI_ARGS, writeProject } from "../support/project.js";

/** A game whose matches take milliseconds. One in a few breaks an invariant, so a report has findings to get right. */
export function quickProject(parts = {}) {
  const config = `invariants: { calm: (_, { previous, events }) => events.filter(({ name }) => name === "hit").length < 3 },`;
  return writeProject(rangeFiles({ config, ...parts }));
}

export const CHECK = { network: "wifi,chaos", players: 3, seconds: 2, shrinkSec: 0, matches: 20, workers: 1 };

export const flagsOf = (options) =>
  Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`,
    String(value),
  ]);

/** A report without what depends on where and how it was made. */
export function essence({ wallSec, out, campaign, findings, ...rest }) {
  return { ...rest, findings: findings.map(({ recording, ...finding }) => finding) };
}

/** How many whole results of cells a folder has. */
export function savedIn(out) {
  try {
    const names = readdirSync(join(out, "results")).filter((name) => /^\d/.test(name));
    return names.reduce((sum, name) => sum + findRecords(readFileSync(join(out, "results", name))).extents.size, 0);
  } catch {
    return 0;
  }
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 5 });

/** Starts the built command, which is killed when the test ends. */
export function start(args, env = {}) {
  const child = spawn(process.execPath, [...CLI_ARGS, ...args], { env: { ...process.env, ...env } });
  const run = { child, stdout: "", stderr: "", ended: once(child, "close") };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (run[name] += text));
  onTestFinished(() => void child.kill("SIGKILL"));
  return run;
}
