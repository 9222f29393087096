import { expect, test } from "vitest";
import { checkDuel } from "./duel-game.js";

const STEP_ALL = "for (const input of player.queue.splice(0, 3)) apply(player, input);";
const FLOAT32 = "{ ...player.fighter, x: Math.fround(player.fighter.x) }";

test.each([
  ["authority", { tick: `${STEP_ALL}\n if (ticks % 50 === 1) player.fighter.x += 100.1;` }],
  ["input-evicted", { tick: `if (ticks % 50 === 1) player.queue.shift();\n ${STEP_ALL}` }],
])("a wire that rounds hides no correction by %s", async (cause, parts) => {
  const exact = await checkDuel(parts, { network: "slow" });
  const rounded = await checkDuel({ ...parts, shown: FLOAT32 }, { network: "slow" });
  expect(exact.corrections.byCause[cause]).toBeGreaterThan(5);
  expect(rounded.corrections.byCause[cause]).toBe(exact.corrections.byCause[cause]);
  expect(rounded.corrections.byCause.wire).toBeGreaterThan(50);
  expect(rounded.findings.map(({ kind }) => kind)).not.toContain("unexplained");
});

test("what both sides write just before the step is neither unexplained nor an old snapshot", async () => {
  const call = "(fighter.timer = ((fighter.timer ?? 0) + 1) % 50, rules.advance(fighter, input))";
  const report = await checkDuel({ call, shown: FLOAT32 }, { network: "slow" });
  expect(report.findings).toEqual([]);
  expect(report.corrections.byCause.wire).toBeGreaterThan(50);
});
