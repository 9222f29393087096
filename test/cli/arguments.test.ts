import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { CLI, runCli } from "../support/project.js";

test("--version is the package's", async () => {
  expect(await runCli(["--version"])).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" });
});

test.each(["--help", "check --help"])("%s has an example", async (args) => {
  const { status, stdout } = await runCli(args.split(" "));
  expect([status, stdout]).toEqual([0, expect.stringContaining("Example:\n  tickproof check")]);
});

test.each([
  ["--matches", "1O"],
  ["--matches", ""],
  ["--players", "1.5"],
  ["--workers", "1,000"],
  ["--seed", "9007199254740993"],
  ["--seconds", "1,5"],
  ["--settings", "{a:1}"],
])("%s %j is refused in one line that names the flag", async (flag, value) => {
  const stderr = expect.stringMatching(new RegExp(`^error: ${flag} .*\n$`));
  expect(await runCli(["check", flag, value])).toEqual({ status: 2, stdout: "", stderr });
});

test.each([
  ["chek", "Did you mean check?"],
  ["check --netwrok wifi", "Did you mean --network?"],
  ["check a b", "too many arguments"],
  ["", "Usage:"],
])("the call %j has status 2", async (args, message) => {
  const stderr = expect.stringContaining(message);
  expect(await runCli(args.split(" ").filter(Boolean))).toEqual({ status: 2, stdout: "", stderr });
});

test("a reader that has gone is no error", async () => {
  const child = spawn(process.execPath, [CLI, "--help"]);
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  expect([status, stderr.join("")]).toEqual([0, ""]);
});
