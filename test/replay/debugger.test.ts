import { expect, test } from "vitest";
import { replay } from "../../src/lab/index.js";
import { breakAt } from "./breakpoints.js";
import { FREEZE, record, tagProject } from "./support.js";

test("a breakpoint on a line of the user's TypeScript stops the replay there, in the recorded tick", async () => {
  const project = tagProject();
  const { file, states } = await record(project);
  const stops = breakAt(project, { "game.ts": FREEZE }, "[ctx.tick, caught.frozenTicks, world.it === caught.seat]");

  expect((await replay(file, { project })).verdict).toBe("pass");
  const tick = states.findIndex((state) => state.players.some((player) => player.frozenTicks === 45));
  // The line before has run, and this one has not.
  expect(stops).toContainEqual([tick, 0, true]);
});
