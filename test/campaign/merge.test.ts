import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { balance, check } from "tickproof/lab";
import { expect, test } from "vitest";
import { callCli } from "../support/call-cli.js";
import { runCli } from "../support/project.js";
import { CHECK, essence, quickProject } from "./support.js";

async function shardsOf(run, options, count) {
  const folders = Array.from({ length: count }, (_, index) => join(options.project, `shard ${index + 1}`));
  const reports = [];
  for (const [index, out] of folders.entries())
    reports.push(await run({ ...options, out, shard: `${index + 1}/${count}` }));
  return { folders, reports };
}

test("merged shards of a check give the report of one run, in any order, and a missing one is named and can be made up", async () => {
  const options = { ...CHECK, project: quickProject() };
  const whole = await check(options);
  const { folders, reports } = await shardsOf(check, options, 3);
  expect(reports.map(({ matches }) => matches)).toEqual([13, 14, 13]);
  const merged = await callCli(["merge", folders[2], ...folders, "--json", "--out", join(options.project, "all")], {
    cwd: options.project,
  });
  expect([merged.status, merged.stderr]).toEqual([1, ""]);
  expect(essence(JSON.parse(merged.stdout))).toEqual(essence(whole));

  const out = join(options.project, "some");
  const some = await callCli(["merge", folders[0], folders[2], "--json", "--out", out, "--project", options.project]);
  expect(some.stderr).toBe("No folder was given for shard 2/3.\n");
  expect(JSON.parse(some.stdout)).toMatchObject({ matches: 26, campaign: { finished: false } });
  expect(essence(await check({ ...options, out }))).toEqual(essence(whole));
});

test("a shard leaves mustHappen and budgets to the merge, which has the same figures and rows as one run", async () => {
  const config = `budgets: { metrics: { "range.accuracyPct": { min: 99 } } },`;
  const options = { project: quickProject({ config }), lineup: "2xfair,weak+fair", matches: 3, workers: 1 };
  const whole = await balance(options);
  const { folders, reports } = await shardsOf(balance, options, 2);
  expect([whole, ...reports].map(({ verdict }) => verdict)).toEqual(["fail", "pass", "pass"]);
  const merged = JSON.parse((await callCli(["merge", ...folders, "--json"], { cwd: options.project })).stdout);
  expect(essence(merged)).toEqual(essence(whole));
  expect(readFileSync(join(merged.out, "matches.csv"), "utf8")).toBe(
    readFileSync(join(whole.out, "matches.csv"), "utf8"),
  );

  const never = { ...CHECK, matches: 1, project: quickProject({ config: `mustHappen: ["hit"],` }), seconds: 0.05 };
  const parts = await shardsOf(check, never, 2);
  expect(parts.reports.map(({ verdict }) => verdict)).toEqual(["pass", "pass"]);
  expect(await callCli(["merge", ...parts.folders], { cwd: never.project })).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("hit must happen"),
  });
});

test("unlike shards, a folder that is no campaign and a shard as the target are refused", async () => {
  const project = quickProject();
  const [a, b] = [join(project, "a"), join(project, "b")];
  await check({ ...CHECK, matches: 1, project, out: a, shard: "1/2" });
  await check({ ...CHECK, matches: 1, project, out: b, shard: "2/2", seed: 5 });
  for (const [args, message] of [
    [[a, b], "cannot be merged: --seed is 1, and in the second 5."],
    [[a, project], "campaign.json does not exist. Name the --out folder"],
    [[a, "--out", a], "--out names one of the shards"],
  ]) {
    expect(await runCli(["merge", ...args], { cwd: project })).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  }
});

test("a shard that was killed before its disconnect scenario is unfinished, and one with a barren cell does not pass", async () => {
  const project = quickProject({ config: `networks: { dead: { rttMs: 10, lossPct: 100 } },` });
  const options = { ...CHECK, project, network: "wifi", matches: 1, shrinkSec: 1, seconds: 0.1 };
  const { out, verdict } = await check({ ...options, shard: "1/1" });
  rmSync(join(out, "results", "isolation0.0.bin"));
  const merged = JSON.parse((await callCli(["merge", out, "--json"], { cwd: project })).stdout);
  const barren = await check({ ...options, network: "dead", matches: 20, shard: "1/2" });
  expect([verdict, merged.verdict, merged.campaign.finished, barren.verdict]).toEqual([
    "pass",
    "invalid",
    false,
    "invalid",
  ]);
});
