import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { callCli } from "../support/call-cli.js";
import { runCli } from "../support/project.js";
import { counterProject, QUICK } from "./reports-support.js";

const BUGGY = { ...QUICK, settings: { bug: true } };
const jsonOf = async (args) => JSON.parse((await callCli([...args, "--json"])).stdout);

test("one seed gives one report: extended, in shards, on more workers and in another process", async () => {
  const project = counterProject();
  const options = { ...QUICK, project, network: ["wifi", "chaos"], matches: 4 };
  const [out, ...shards] = ["out", "1", "2"].map((name) => join(project, name));
  const { digest, cells } = await check(options);
  await check({ ...options, out, matches: 2 });
  expect(await check({ ...options, out, for: "1h" })).toMatchObject({ digest, cells, campaign: { resumedMatches: 4 } });
  for (const [index, out] of shards.entries()) await check({ ...options, out, shard: `${index + 1}/2` });
  expect(await jsonOf(["merge", ...shards, "--out", join(project, "merged")])).toMatchObject({ digest, cells });
  const flags = "--network wifi,chaos --matches 4 --seconds 2 --workers 3 --json".split(" ");
  expect(JSON.parse((await runCli(["check", project, ...flags])).stdout)).toMatchObject({ digest, cells });
});

test("a folder's findings get logs and recordings only from the code that played them", async () => {
  const project = counterProject();
  const out = join(project, "out");
  const { findings } = await check({ ...BUGGY, project, out });
  const remade = async (...args) => {
    rmSync(join(out, "report.json"));
    return (await jsonOf(["report", out, ...args])).findings;
  };
  const bare = [{ ...findings[0], logs: [], recording: null }];
  expect(await remade()).toEqual(bare);
  expect(await remade(project)).toEqual(findings);
  appendFileSync(join(project, "server.ts"), 'console.log("changed");\n');
  expect(await remade(project)).toEqual(bare);
  expect(await remade("--trust-code")).toEqual(findings);
  await expect(check({ ...BUGGY, project, out })).rejects.toThrow("the project's code differs in server.ts.");
});

test("a mistake that a match finds ends the run with one message, and leaves no campaign", async () => {
  const project = counterProject();
  const flags = ["--seconds", "2", "--workers", "2", "--settings", '{"port":9001}'];
  const { status, stdout, stderr } = await runCli(["check", project, ...flags]);
  expect([status, stdout, stderr.match(/^error: /gm)]).toEqual([2, "", ["error: "]]);
  expect(stderr).toContain("9001");
  expect(readdirSync(join(project, ".tickproof"))).toEqual([".gitignore"]);
  const out = join(project, "out");
  await expect(check({ ...QUICK, project, out, settings: { port: 9001 } })).rejects.toThrow("9001");
  expect((await check({ ...QUICK, project, out })).verdict).toBe("pass");
});
