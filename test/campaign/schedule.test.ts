import { check } from "tickproof/lab";
import { expect, onTestFinished, test } from "vitest";
import { CellRun, MAX_KEPT_MATCHES } from "../../src/lab/balance/cell-run.js";
import { planBalance } from "../../src/lab/balance/plan.js";
import { Results } from "../../src/lab/campaign/results.js";
import { MAX_BARREN_MATCHES, Schedule } from "../../src/lab/campaign/schedule.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specAt } from "../../src/lab/plan/specs.js";
import { lostMatch } from "../../src/lab/results/match-result.js";
import { setThreadLimits } from "../../src/lab/threads/limits.js";
import { MatchPool } from "../../src/lab/threads/pool.js";
import { keepSpareThreads } from "../../src/lab/threads/spare-threads.js";
import { loadProject } from "../../src/project/load.js";
import { writeProject } from "../support/project.js";
import { CHECK, quickProject, until } from "./support.js";

const FINE = { ...lostMatch("threw", "", 5), faults: [] };

function scheduleOf(limits, play, folder = writeProject({})) {
  const results = new Results(folder);
  const added = limits.map(() => []);
  const cells = limits.map((limit, cell) => ({
    limit,
    wanted: Infinity,
    specAt: (seed) => ({ cell, seed }),
    add: (_spec, _result, index) => added[cell].push(index),
  }));
  const setup = { results, runner: { slots: 3, play }, shard: null, deadlineMs: Infinity, onAdded() {} };
  return { added, schedule: new Schedule(cells, { ...setup, save: (...record) => results.write(...record) }) };
}

test("while one cell is stuck the others finish, and then it is given up", async () => {
  let release;
  const stuck = new Promise((resolve) => (release = () => resolve(lostMatch("hung", "", 9))));
  const { added, schedule } = scheduleOf([500, 500, 500], async ({ cell }) => (cell === 0 ? stuck : FINE));
  const run = schedule.run();
  await until(() => added[1].length === 500 && added[2].length === 500);
  release();
  await run;
  expect([added[0].length, schedule.isBarren(0), schedule.isBarren(1)]).toEqual([MAX_BARREN_MATCHES, true, false]);
});

test("results that come out of turn are added in turn, across files, and are never played twice", async () => {
  const folder = writeProject({});
  const numbers = Array.from({ length: 2100 }, (_, index) => index);
  const played = [];
  const play = async ({ seed }) => {
    played.push(seed);
    if (seed % 7 === 0) await new Promise(setImmediate);
    return FINE;
  };
  for (const limit of [1030, 2100]) {
    const { added, schedule } = scheduleOf([limit], play, folder);
    await schedule.run();
    expect(added[0]).toEqual(numbers.slice(0, limit));
  }
  expect(played).toEqual(numbers);
});

test("a cell whose matches never begin is given up, and the rest are played", async () => {
  const project = quickProject({ config: `networks: { dead: { rttMs: 10, lossPct: 100 } },` });
  const { verdict, cells } = await check({ ...CHECK, project, network: "dead,wifi", matches: 14 });
  expect([verdict, ...cells.map(({ matches, barren }) => [matches, barren])]).toEqual([
    "invalid",
    [10, true],
    [14, false],
  ]);
});

async function poolOf(step, limits = {}) {
  const { bundle, config } = await loadProject(quickProject({ step, config: "" }));
  setThreadLimits(limits);
  const pool = new MatchPool(bundle, 1);
  setThreadLimits({});
  onTestFinished(() => pool.close());
  const play = (seconds) => pool.play(specAt(makePlan({ ...CHECK, seconds }, config), 0));
  return Object.assign(play, { close: () => pool.close() });
}

/** A rule that tells a word and its thread, by throwing them. */
const telling = (word) => `throw new Error("${word} " + require("node:worker_threads").threadId);`;

test.each([
  [{ tasks: 2 }, 2],
  [{ heapMb: 0 }, 4],
  [{}, 1],
])("under the limits %j, four matches meet %i threads", async (limits, count) => {
  const play = await poolOf(telling("thread"), limits);
  const messages = new Set();
  for (let turn = 0; turn < 4; turn++) messages.add((await play(1)).faults[0].message);
  expect(messages.size).toBe(count);
});

test("a thread goes on to the next pool, and plays its project, only if spares are kept and it is idle and sound", async () => {
  const threadOf = async (word, limits = {}) => {
    const play = await poolOf(telling(word), limits);
    const [told, thread] = (await play(1)).faults[0].message.split(" ").slice(-2);
    expect(told).toBe(word);
    await play.close();
    return thread;
  };
  const threads = [await threadOf("unkept")];
  keepSpareThreads(1);
  onTestFinished(() => keepSpareThreads(0));
  threads.push(await threadOf("kept"), await threadOf("worn", { heapMb: 0 }), await threadOf("fresh"));
  const busy = await poolOf("");
  const cutShort = expect(busy(86_400)).rejects.toThrow();
  await Promise.all([busy.close(), cutShort]);
  keepSpareThreads(0);
  threads.push(await threadOf("last"));
  expect(threads.map((thread) => threads.indexOf(thread))).toEqual([0, 1, 1, 3, 4]);
});

test("a match whose ticks keep coming, but too slowly, is ended, and its thread plays on", async () => {
  const play = await poolOf("", { matchMs: 1000, msPerTick: 0 });
  expect((await play(86_400)).faults).toMatchObject([{ kind: "slow", severity: "error" }]);
  expect((await play(0.1)).faults).toEqual([]);
});

test("a cell keeps its share of the rows, and reads the others back", async () => {
  const { config } = await loadProject(quickProject());
  const { cells, setup } = planBalance({ matches: 1000 }, config);
  const [run, results] = [new CellRun(cells[0], 0, setup, config), new Results(writeProject({}))];
  const specs = Array.from({ length: 300 }, (_, index) => run.specAt(index));
  for (const [index, spec] of specs.entries()) {
    results.write("0", index, spec.seed, FINE);
    run.add(spec, FINE, index);
  }
  expect(run.kept).toHaveLength(Math.floor(MAX_KEPT_MATCHES / 39));
  expect([...run.rows(results)].map(({ seed }) => seed)).toEqual(specs.map(({ seed }) => seed));
});
