import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { CLI_ARGS } from "../support/project.js";

/** The duel's folder. */
export const DUEL = fileURLToPath(new URL("../../examples/duel", import.meta.url));

/** Runs the built `tickproof play` on a free port until the test ends. `stop` resolves to its exit status. */
export async function startPlay(project: string, ...flags: string[]) {
  const child = spawn(process.execPath, [...CLI_ARGS, "play", project, "--port", "0", ...flags], { stdio: "pipe" });
  const exited = once(child, "close").then(([status]) => status);
  const stop = () => {
    child.kill("SIGINT");
    return exited;
  };
  onTestFinished(stop);
  const output = { stdout: "", stderr: "" };
  child.stderr.on("data", (text) => {
    output.stderr += text;
  });
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (text) => {
      output.stdout += text;
      const [found] = /http:\S+(?=\n)/.exec(output.stdout) ?? [];
      if (found !== undefined) resolve(found);
    });
    exited.then(() => reject(new Error(`tickproof play ended: ${output.stderr}`)));
  });
  return { url, output, stop };
}
