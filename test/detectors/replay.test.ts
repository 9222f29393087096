import { expect, test } from "vitest";
import { check, replay } from "../../src/lab/index.js";
import { editGame, record } from "../replay/support.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { walkerFiles } from "./support.js";

const WALL = "player.x = Math.min(player.x, 6);";

test("the replay of a room's recording finds who was stuck, and prints when", async () => {
  const project = writeProject(walkerFiles({ move: WALL }));
  const { file } = await record(project);
  const { verdict, anomalies } = await replay(file, { project });
  expect(verdict).toBe("pass");
  expect(anomalies).toMatchObject({ rotation: { count: 0, example: null }, skewGrowth: null });
  expect(anomalies.heldKey.count).toBeGreaterThanOrEqual(3);
  const { tick, seat } = anomalies.heldKey.example;
  expect((await callCli(["replay", file, project])).stdout).toContain(`first at tick ${tick} for seat ${seat}`);

  editGame(project, WALL, "", "tickproof.config.ts");
  expect((await replay(file, { project })).anomalies).toMatchObject({ stall: { count: 0 }, heldKey: { count: 0 } });
});

test("a reader that throws is a finding of the replay", async () => {
  const project = writeProject(walkerFiles());
  const { file } = await record(project);
  editGame(project, "position: (player) => player", "position: () => null", "tickproof.config.ts");
  expect((await replay(file, { project })).findings).toMatchObject([
    { kind: "threw", message: expect.stringContaining("detectors.position") },
  ]);
});

test("between peers, standing still is judged only while the recorded match can be played again", async () => {
  const project = writeProject(walkerFiles({ move: WALL, step: "if (world.ticks === 300) world.ticks = NaN;" }));
  const options = { mode: "lockstep", network: "broadband", players: 1, matches: 1, seconds: 20, shrinkSec: 0 };
  const [{ recording }] = (await check({ ...options, project, workers: 1 })).findings;
  const stuck = { heldKey: { count: 1 } };
  expect((await replay(recording, { project })).anomalies).toMatchObject({ ...stuck, stall: { count: 1 } });
  editGame(project, "= NaN", "= 0", "tickproof.config.ts");
  expect((await replay(recording, { project })).anomalies).toMatchObject({ ...stuck, stall: null, frozenDrain: null });
});
