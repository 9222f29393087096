import { expect, test } from "vitest";
import { seatSamples } from "../../src/lab/balance/match-row.js";
import { programOf } from "../../src/lab/machine/program.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { SeatHealth } from "../../src/lab/results/seat-health.js";
import { bundleProject } from "../../src/project/bundle.js";
import { heavyFiles } from "../support/heavy.js";
import { writeProject } from "../support/project.js";

test("a seat's health has the time for which it was limited, and no trace of it if there was none", async () => {
  const files = heavyFiles(0, 200);
  const program = await programOf(await bundleProject(writeProject(files)));
  const seatOn = async (network: string) => {
    const plan = makePlan({ network, matches: 1, seconds: 6, players: 1 }, program.config);
    return (await runMatch(program, specOf(plan, plan.networks[0], 0))).seats[0];
  };
  expect(await seatOn("broadband")).not.toHaveProperty("limitedTicks");

  const data = await seatOn("narrow");
  const health = new SeatHealth();
  health.merge(data);
  health.merge(data);
  const [sum, weight] = seatSamples(data, 30)["netcodeHealth.limitedPct"];
  expect(sum / weight).toBeGreaterThan(50);
  expect(health.figures(30, false).limitedPct).toBeCloseTo(sum / weight);
  expect(health.figures(30, false, []).limitedPct).toBeNull();
});
