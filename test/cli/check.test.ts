import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, tagFiles, writeProject } from "../support/project.js";

const SHORT = ["check", "--network", "wifi", "--matches", "2", "--seconds", "10.5", "--workers", "1"];
const config = (keys, before = "") => ({
  ...tagFiles(),
  "tickproof.config.ts": `import { game } from "./game.js";\n${before}\nexport default { game, ${keys} };`,
});

test("a pass has status 0, and is plain when piped", async () => {
  const { status, stdout, stderr } = await runCli(SHORT, { cwd: writeProject(config("")) });
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^PASS {2}tag: 2 matches of 2 to 8 players on wifi/);
  expect(stdout).not.toContain("\x1b");
});

test("--json prints the report alone, whatever the project prints or leaves running", async () => {
  const cwd = writeProject(config("", 'console.log("one"); process.stdout.write("two"); setInterval(() => {}, 1e3);'));
  const { status, stdout, stderr } = await runCli([...SHORT, "--json", "--out", "here"], { cwd });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual(JSON.parse(readFileSync(join(cwd, "here/report.json"), "utf8")));
  expect(stderr).toMatch(/one\ntwo/);
});

test.each([
  [1, "FAIL", "invariants: { never: () => false }"],
  [3, "INVALID", 'mustHappen: ["tagged"], bot: () => () => ({ dx: 0, dy: 0, dash: false })'],
])("status %i goes with %s", async (expected, verdict, keys) => {
  const { status, stdout } = await runCli(SHORT, { cwd: writeProject(config(keys)) });
  expect([status, stdout.split(" ")[0]]).toEqual([expected, verdict]);
});

test("a broken project gets status 2 and its line, with no stack trace or control character", async () => {
  const cwd = writeProject(config("", 'throw new Error("no\\x1b[2J");'));
  const stderr = 'error: tickproof.config.ts:2: no\\u001b[2J\n    throw new Error("no\\x1b[2J");\n';
  expect(await runCli([...SHORT, "--json"], { cwd })).toEqual({ status: 2, stdout: "", stderr });
});
