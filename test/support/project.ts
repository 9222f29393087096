import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { SHORT_LIVED } from "./node-flags.js";

/** The built command. */
export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
/** What Node is given to run it. */
export const CLI_ARGS = [...SHORT_LIVED, CLI];

/** Writes files, by relative path, into a temporary folder that is removed after the test. Call it inside a test. */
export function writeProject(files: Record<string, string | Uint8Array>): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tickproof-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents);
  }
  return root;
}

/** The files of the tag fixture, to hand to `writeProject` as they are or changed. */
export function tagFiles(): { "game.ts": string; "tickproof.config.ts": string } {
  const read = (name: string) => readFileSync(new URL(`../fixtures/tag/${name}`, import.meta.url), "utf8");
  return { "game.ts": read("game.ts"), "tickproof.config.ts": read("tickproof.config.ts") };
}

/** Runs the built command to its end. `status` is null if a signal ended it. */
export function runCli(
  args: readonly string[],
  options: { cwd?: string; env?: Record<string, string> } = {},
): Promise<{ status: number | null; stdout: string; stderr: string }> {
  const env = { ...process.env, FORCE_COLOR: undefined, ...options.env };
  const child = spawn(process.execPath, [...CLI_ARGS, ...args], {
    cwd: options.cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
  });
}
