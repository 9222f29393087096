import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { programOf } from "../../src/lab/machine/program.js";
import { record } from "../../src/lab/match/record.js";
import { playOut } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { bundleProject } from "../../src/project/bundle.js";
import { useChromium } from "../browser/chromium.js";
import { ENGINES, runOn, scriptFor } from "./run-on.js";

const REPLAY = new URL("./crawler-replay.ts", import.meta.url);
const openPage = useChromium();
let bytes: number[];
let recorded: object;

beforeAll(async () => {
  const program = await programOf(
    await bundleProject(fileURLToPath(new URL("../../examples/crawler", import.meta.url))),
  );
  const stage = await Stage.create(program, specOf(makePlan({ players: 4, seconds: 90 }, program.config), "wifi", 0));
  const { model } = stage.judge.host;
  const recording = record(stage.judge);
  let hash = 0;
  stage.judge.tickListeners.push(({ state }) => {
    hash = model.state.hash(state, hash);
  });
  const { ticks, events, faults } = await playOut(stage);
  expect([model.netcode.mode, faults]).toEqual(["lockstep", []]);
  expect(events.kill).toBeGreaterThan(10);
  bytes = [...recording()];
  recorded = { ticks, differingTicks: 0, hash };
});

test.each(Object.values(ENGINES))("a recorded crawler match replays to the same hash on $name", async (engine) => {
  expect(await runOn(engine, REPLAY, "replayCrawler", bytes)).toEqual(recorded);
});

test("a recorded crawler match replays to the same hash in Chromium", async () => {
  const page = await openPage("about:blank");
  const script = await scriptFor(REPLAY, "replayCrawler", bytes);
  const printed = await page.evaluate(`new Promise((resolve) => { globalThis.print = resolve; ${script} })`);
  expect(JSON.parse(printed as string)).toEqual(recorded);
});
