import { scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { writeProject } from "../support/project.js";
import { probeFiles } from "./support.js";

test("the inputs with which a peer bridges a pause count as sent, so that none of its fates is below 0", async () => {
  const match: any = await scenario({
    project: writeProject(probeFiles({ hides: false })),
    mode: "lockstep",
    network: { rttMs: 100 },
  });
  await match.run(1000);
  // A press that is not acknowledged when the machine wakes keeps the ticks between from being skipped.
  match.seat(0).cut("up", 900);
  match.seat(0).press({ fire: true });
  await match.run(50);
  match.seat(0).pause(800);
  await match.run(2000);
  const { inputs } = (await match.end()).cells[0].netcodeHealth[0];
  expect(inputs.late).toBeGreaterThan(30);
  expect(inputs.pending).toBeGreaterThanOrEqual(0);
});
