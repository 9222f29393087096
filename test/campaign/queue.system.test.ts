import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { check } from "tickproof/lab";
import { expect, onTestFinished, test } from "vitest";
import { tryBatch } from "../../src/lab/campaign/queue/work.js";
import { CLI_ARGS, runCli } from "../support/project.js";
import { freePort, startRedis } from "../support/redis.js";
import { CHECK, essence, flagsOf, quickProject, savedIn, start, until } from "./support.js";

const PASSWORD = "p@ss/hunter2";
const OPTIONS = { ...CHECK, matches: 120 };

async function startWorker(port) {
  const worker = start(["worker", "--queue", `redis://127.0.0.1:${port}`, "--workers", "1"], {
    TICKPROOF_QUEUE_PASSWORD: PASSWORD,
  });
  await until(() => worker.stderr.includes("Taking batches"));
  return worker;
}

function startCheck(project, port) {
  const out = join(project, "out");
  const queue = `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
  return Object.assign(start(["check", project, "--json", ...flagsOf({ ...OPTIONS, out, queue })]), { out });
}

test("two workers, of which one is killed midway, give the report of one machine", async () => {
  const [project, port] = [quickProject(), await freePort()];
  await startRedis(port, PASSWORD);
  const [doomed, other] = await Promise.all([startWorker(port), startWorker(port)]);
  const run = startCheck(project, port);
  await until(() => savedIn(run.out) >= 40 && doomed.stderr.includes("Playing range"));
  doomed.child.kill("SIGKILL");
  expect(savedIn(run.out)).toBeLessThan(200);
  const whole = await check({ ...OPTIONS, project });
  expect(await run.ended).toEqual([1, null]);
  expect(essence(JSON.parse(run.stdout))).toEqual(essence(whole));
  other.child.kill("SIGTERM");
  expect(await other.ended).toEqual([0, null]);
});

test("a run waits for a worker, and both outlive a Redis that comes back empty", async () => {
  const [project, port] = [quickProject(), await freePort()];
  const kill = await startRedis(port, PASSWORD);
  const run = startCheck(project, port);
  const whole = await check({ ...OPTIONS, project });
  await until(() => run.stderr.includes("Waiting for a worker"));
  const worker = await startWorker(port);
  await until(() => savedIn(run.out) >= 40);
  await kill();
  await until(() => [run, worker].every(({ stderr }) => stderr.includes(`Lost the Redis at 127.0.0.1:${port}`)));
  await startRedis(port, PASSWORD);
  await run.ended;
  expect(essence(JSON.parse(run.stdout))).toEqual(essence(whole));
  expect(run.stderr + worker.stderr).not.toMatch(/hunter2|^\s+at /m);
});

test("a batch is given up once three workers in turn never finished it, and only that batch", async () => {
  const port = await freePort();
  await startRedis(port, PASSWORD);
  const redis = new Redis({ host: "127.0.0.1", port, password: PASSWORD });
  onTestFinished(() => redis.disconnect());
  const batch = { run: "run", number: 4, project: "", specs: [{ seed: 7 }, { seed: 8 }] };
  const die = () => new Promise((begun) => tryBatch(redis, batch, () => new Promise(begun)));
  const finish = (which) => tryBatch(redis, which, async () => {});
  for (const _ of [1, 2]) await die();
  await finish(batch);
  for (const _ of [1, 2, 3]) await die();
  await expect(finish(batch)).rejects.toThrow("3 workers in turn died during the matches of seeds 7, 8.");
  await finish({ ...batch, number: 5 });
  await finish({ ...batch, run: "next" });
});

test("a Redis that is missing or refuses, and a URL in the wrong place, each get one line with no password", async () => {
  const [project, port, closed] = [quickProject(), await freePort(), await freePort()];
  await startRedis(port, "another");
  const cases = [
    [["check", project, "--queue", `redis://:hunter2@127.0.0.1:${closed}`], "ECONNREFUSED"],
    [["worker", "--queue", `redis://:hunter2@127.0.0.1:${port}`], "WRONGPASS"],
    [["worker", "--queue", `redis://127.0.0.1:${port}`], "Give its password"],
    [["worker", "--queue", `redis://:hunter2#@127.0.0.1:${port}`], "Percent-encode"],
    [["check", `redis://:hunter2@127.0.0.1:${port}`], "***@"],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = await runCli(args);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: (?!.*hunter2).*\n$/)]);
    expect(stderr).toContain(message);
  }
});

test("a full disk stops a run with one message, and the same command goes on once there is room", async () => {
  const project = quickProject();
  const disk = join(project, "disk");
  mkdirSync(disk);
  const script = `mount -t tmpfs -o size=96k none "$0" && { "$@"; echo "status $?" >&2; mount -o remount,size=9m "$0"; "$@"; }`;
  const command = [
    process.execPath,
    ...CLI_ARGS,
    "check",
    project,
    "--json",
    ...flagsOf({ ...OPTIONS, matches: 60, out: join(disk, "out") }),
  ];
  const { stdout, stderr } = spawnSync("unshare", ["-m", "sh", "-c", script, disk, ...command], { encoding: "utf8" });
  expect(stderr).toMatch(/^error: The disk of .* is full\. .* run the same command again\.\nstatus 2\n$/);
  const report = JSON.parse(stdout);
  expect(report.campaign.resumedMatches).toBeGreaterThan(5);
  expect(essence(report)).toEqual(essence(await check({ ...OPTIONS, matches: 60, project })));
});
