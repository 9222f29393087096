// How a pool's threads deal with what a project's code does to them.
import { expect, onTestFinished, test } from "vitest";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specAt } from "../../src/lab/plan/specs.js";
import { setThreadLimits } from "../../src/lab/threads/limits.js";
import { MatchPool } from "../../src/lab/threads/pool.js";
import { packError, unpackError } from "../../src/lab/threads/task.js";
import { UsageError } from "../../src/node/usage-error.js";
import { loadProject } from "../../src/project/load.js";
import { CHECK, quickProject } from "../campaign/support.js";

/** A pool of one thread. `top` runs at the top level of each instance of the project, in that thread only. */
async function poolOf({ step = "", top = "", seconds = 0.5 }, limits = {}) {
  const { bundle, config } = await loadProject(quickProject({ step, config: "" }));
  setThreadLimits(limits);
  const pool = new MatchPool({ ...bundle, code: `${bundle.code}\n${top}` }, 1);
  setThreadLimits({});
  onTestFinished(() => pool.close());
  const spec = specAt(makePlan({ ...CHECK, seconds }, config), 0);
  return { pool, spec, play: () => pool.play(spec) };
}

const NEXT_TURN = "await new Promise((resolve) => setTimeout(resolve, 1));";
const UNCAUGHT = `setImmediate(() => { throw new Error("stray"); }); Promise.reject(new Error("stray"));`;

test("a task's own listeners get its uncaught errors, and the task goes on", async () => {
  const top = `{
    const seen = [];
    const note = (error) => seen.push(error.message);
    const events = ["uncaughtException", "unhandledRejection"];
    if (events.some((event) => process.listenerCount(event) > 0)) process.exit(7);
    for (const event of events) process.on(event, note);
    ${UNCAUGHT}
    while (seen.length < 2) ${NEXT_TURN}
    for (const event of events) process.off(event, note);
  }`;
  const { play } = await poolOf({ top });
  for (const _ of [1, 2]) expect((await play()).faults).toEqual([]);
});

test.each([
  ["errors", UNCAUGHT],
  ["an exit", "setImmediate(() => process.exit(3));"],
  ["messages", 'for (const one of [null, { result: 1 }]) require("node:worker_threads").parentPort.postMessage(one);'],
])("%s that a match leaves behind cannot spoil the next match", async (_name, top) => {
  const { play } = await poolOf({ top });
  const first = await play();
  expect(first.faults).toEqual([]);
  // The pause lets the thread run what was left behind.
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect((await play()).faults).toEqual([]);
});

test("an exit in a rule is a fault at its tick", async () => {
  // The tick lies beyond the short match with which the audit warms up, which sends no heartbeat.
  const { play } = await poolOf({ step: "if (ctx.tick === 200) process.exit(3);", seconds: 20 });
  expect((await play()).faults).toMatchObject([
    { kind: "threw", tick: 200, message: expect.stringContaining("status 3") },
  ]);
});

test("what a task throws reaches the caller with its message and stack, and the thread goes on", async () => {
  const { pool, play } = await poolOf({});
  const error = await pool.play(null).catch((thrown) => thrown);
  expect(error).not.toBeInstanceOf(UsageError);
  expect(error).toMatchObject({ name: "TypeError", stack: expect.stringContaining("lab/worker.js") });
  expect((await play()).faults).toEqual([]);
});

test("a UsageError is still one after it has been sent between threads", () => {
  const received = unpackError(structuredClone(packError(new UsageError("Do this instead."))));
  expect(received).toBeInstanceOf(UsageError);
  expect(received.message).toBe("Do this instead.");
});

test("a thread that never loads its project is given up", async () => {
  const { play } = await poolOf({ top: "for (;;);" }, { startMs: 250 });
  await expect(play()).rejects.toThrow(
    new UsageError("A worker thread did not start in 0.25 s. Use fewer --workers, or install tickproof again."),
  );
});

test("the inspector's work is ended at its limit, although its ticks keep coming", async () => {
  const { pool, spec } = await poolOf({}, { inspectMs: 250 });
  const work = { options: { ...CHECK, seconds: 86_400 }, match: spec, ticks: [1e6], maxBytes: 1e6 };
  expect(await pool.run("inspect", work)).toMatchObject({ message: "It took over 0.25 s." });
});
