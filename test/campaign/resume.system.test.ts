import { existsSync, readdirSync, readFileSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { balance, check } from "tickproof/lab";
import { expect, onTestFinished, test, vi } from "vitest";
import { createRandom } from "../../src/math/random.js";
import { rangeFiles } from "../balance/support.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { CHECK, essence, flagsOf, quickProject, savedIn, start, until } from "./support.js";

test.each([
  ["check", check, { ...CHECK, matches: 60 }],
  ["balance", balance, { lineup: "2xfair,weak+fair", seconds: 3, qualifying: 10, workers: 1 }],
])(
  "a %s that is killed at seeded points and resumed gives the report of one that never was",
  async (command, run, options) => {
    const project = quickProject(
      command === "check" ? {} : { config: `qualifies: ({ events }) => events.hit % 2 === 0,` },
    );
    const out = join(project, "a campaign");
    const whole = await run({ ...options, project });
    const total = whole.attempts ?? whole.matches;
    const random = createRandom(7);
    for (const signal of ["SIGKILL", "SIGINT", "SIGKILL"]) {
      const point = savedIn(out) + 2 + Math.floor((random() * total) / 8);
      const process = start([command, project, ...flagsOf({ ...options, workers: 2, out })]);
      await until(() => savedIn(out) >= point);
      process.child.kill(signal);
      expect(await process.ended).toEqual([null, signal]);
      if (signal === "SIGINT")
        expect(process.stderr).toMatch(/^Stopped with \d+ match(es)? saved.* --out '.*a campaign'\n$/);
    }

    const saved = savedIn(out);
    const early = JSON.parse((await callCli(["report", out, "--json"])).stdout);
    expect(early).toMatchObject({
      verdict: command === "check" ? "fail" : "invalid",
      campaign: { finished: false, resumedMatches: saved },
    });
    const resumed = await run({ ...options, project, out });
    expect(resumed.campaign).toEqual({ finished: true, resumedMatches: saved, shard: null });
    expect(essence(resumed)).toEqual(essence(whole));
    expect(readdirSync(out).filter((name) => name.startsWith(".lock"))).toEqual([]);
  },
);

test("a larger --matches extends a campaign, and a smaller one reports on its start", async () => {
  const project = quickProject();
  const out = join(project, "out");
  const few = await check({ ...CHECK, project, out, matches: 4 });
  const more = await check({ ...CHECK, project, out });
  expect(more.campaign.resumedMatches).toBe(8);
  expect(essence(more)).toEqual(essence(await check({ ...CHECK, project, workers: 2 })));
  expect(essence(await check({ ...CHECK, project, out, matches: 4 }))).toEqual(essence(few));
  expect(savedIn(out)).toBe(40);
});

test("a torn or damaged record is played again, and no other", async () => {
  const project = quickProject();
  const out = join(project, "out");
  const whole = await check({ ...CHECK, project, out });
  const [torn, spoilt] = [join(out, "results/0.0.bin"), join(out, "results/1.0.bin")];
  truncateSync(torn, statSync(torn).size - 5);
  const bytes = readFileSync(spoilt);
  // The header of the first record, and the end of the last.
  for (const at of [5, bytes.length - 20]) bytes[at] ^= 1;
  writeFileSync(spoilt, bytes);
  // As an editor on Windows would leave it.
  writeFileSync(
    join(out, "campaign.json"),
    `\ufeff${readFileSync(join(out, "campaign.json"), "utf8").replaceAll("\n", "\r\n")}`,
  );
  for (const resumedMatches of [37, 40]) {
    const again = await check({ ...CHECK, project, out });
    expect([again.campaign.resumedMatches, essence(again)]).toEqual([resumedMatches, essence(whole)]);
  }
});

test("other rules or settings are refused by name, and nothing is lost", async () => {
  const project = quickProject();
  const options = { ...CHECK, matches: 1, project, out: join(project, "out") };
  await check(options);
  const before = ["campaign.json", "report.json"].map((name) => readFileSync(join(options.out, name), "utf8"));
  await expect(check({ ...options, seed: 2, settings: { wind: 3 } })).rejects.toThrow(
    "--seed was 1, and is now 2; the setting wind was 0, and is now 3. Name another folder",
  );
  await expect(check({ ...options, without: "loss" })).rejects.toThrow("--without was not given, and is now loss");
  await expect(balance({ project, out: options.out })).rejects.toThrow("the command was check, and is now balance");
  await expect(check({ project, out: options.out, live: true })).rejects.toThrow("which a live run cannot join");
  await expect(check({ ...options, project: quickProject({ points: 11 }) })).rejects.toThrow(
    "code differs in tickproof.config.ts",
  );
  expect(["campaign.json", "report.json"].map((name) => readFileSync(join(options.out, name), "utf8"))).toEqual(before);
  // Where the project lies is no difference.
  expect((await check({ ...options, project: quickProject() })).campaign.resumedMatches).toBe(2);
});

test.each([
  [{ "results/mine.txt": "x" }, "results, which is not tickproof's"],
  [{ "project.json": "{}" }, "project.json, which is not tickproof's"],
  [{ "1-threw.tpr": "x" }, "1-threw.tpr, which is not tickproof's"],
  [{ "campaign.json": '{ "ads": 3 }' }, "campaign.json is not tickproof's"],
  [
    { "campaign.json": '{ "kind": "campaign", "format": 2 }' },
    "has format 2, and this version reads 1. Update tickproof.",
  ],
  [{ "campaign.json": '{ "kind": "campaign", "format": 1 }' }, "is damaged: it has no valid command"],
])("a folder that holds %j is left as it is", async (files, message) => {
  const out = writeProject(files);
  await expect(check({ ...CHECK, project: quickProject(), out })).rejects.toThrow(message);
  expect(readdirSync(out)).toHaveLength(1);
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(out, name), "utf8")).toBe(text);
});

test("a second run on a folder is refused while the first lives, and a report is not", async () => {
  const project = quickProject({ config: "" });
  const out = join(project, "out");
  const first = start(["check", project, ...flagsOf({ ...CHECK, matches: 100_000, out })]);
  await until(() => savedIn(out) > 0);
  await expect(check({ ...CHECK, project, out })).rejects.toThrow(
    `is in use by another run (process ${first.child.pid})`,
  );
  expect(await callCli(["report", out])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("matches are missing"),
  });
  first.child.kill("SIGKILL");
  await first.ended;

  const elsewhere = join(out, ".lock-00000000-1-00000000");
  writeFileSync(elsewhere, "");
  await expect(check({ ...CHECK, project, out })).rejects.toThrow("a run on another machine");
  utimesSync(elsewhere, 0, 0);
  expect((await check({ ...CHECK, matches: 2, project, out })).verdict).toBe("pass");
  expect(existsSync(elsewhere)).toBe(false);
});

test("--for ends by time, which a second run does not get again", async () => {
  const project = quickProject({ config: "" });
  const { matches, ...options } = { ...CHECK, project, out: join(project, "out"), for: "1h" };
  // Once each cell has played a few matches, the clock jumps to an hour after the test began.
  const realNow = performance.now.bind(performance);
  const endMs = realNow() + 3_600_000;
  let skippedMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => realNow() + skippedMs);
  onTestFinished(() => clock.mockRestore());
  const onProgress = (progress) => {
    if (progress.matches >= 10) skippedMs ||= endMs - realNow();
  };
  const first = await check({ ...options, onProgress });
  expect(first).toMatchObject({ verdict: "pass", campaign: { finished: true } });
  expect(first.wallSec).toBeGreaterThanOrEqual(3600);
  const second = await check(options);
  expect([second.digest, second.campaign.resumedMatches]).toEqual([first.digest, first.matches]);
  expect(JSON.parse((await callCli(["report", options.out, "--json"])).stdout)).toMatchObject({
    verdict: "pass",
    digest: first.digest,
  });
});

test.each([
  [{ for: "8" }, "--for takes a time with its unit"],
  [{ for: "31d" }, "up to 30d"],
  [{ shard: "0/8" }, "--shard takes a part from 1"],
  [{ shard: "9/8" }, "--shard takes a part from 1"],
  [{ shard: "1/1025" }, "up to 1024"],
  [{ for: "1h", live: true }, "which live ones are not"],
  [{ queue: "http://:hunter2@localhost" }, /^--queue takes a URL like redis:(?!.*hunter2)/],
])("%j is refused", async (options, message) => {
  await expect(check({ project: writeProject(rangeFiles()), ...options })).rejects.toThrow(message);
});
