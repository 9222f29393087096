import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { writeProject } from "../support/project.js";
import { checkFiles } from "./support.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** The examples of a page that open with their file's name. */
function examplesOf(page: string): Record<string, string> {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n\/\/ (\S+\.ts)\n(.*?)^```/gms);
  return Object.fromEntries([...blocks].map(([, name, source]) => [name, source]));
}

test("the README's game passes", async () => {
  expect(await checkFiles(examplesOf("README.md"), { seconds: 30 })).toMatchObject({ verdict: "pass", findings: [] });
});

test.each(["check.test.ts", "scenario.test.ts"])("the manual's %s passes on the manual's game", async (name) => {
  const files = { ...examplesOf("docs/games.md"), ...examplesOf("docs/lab.md") };
  const cwd = writeProject({ ...files, "run.mjs": transformSync(files[name], { loader: "ts" }).code });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/tickproof"), "junction");
  expect(await promisify(execFile)(process.execPath, ["run.mjs"], { cwd })).toEqual({ stdout: "", stderr: "" });
});
