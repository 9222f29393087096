import { balance } from "tickproof/lab";
import { expect, test } from "vitest";
import { exampleFiles, wrap } from "../lab/support.js";
import { writeProject } from "../support/project.js";

test("doubling the enemies' damage fails the crawler's gate, and names the metric", async () => {
  const options = { scan: true, lineup: "2xcasual", settings: { difficulty: "easy" }, matches: 10, workers: 1 };
  const files = exampleFiles("crawler");
  const doubled = wrap(
    files,
    "tuning.ts",
    `const { easy } = original.DIFFICULTY;
    export const DIFFICULTY = { ...original.DIFFICULTY, easy: { ...easy, damage: 2 * easy.damage } };`,
  );
  const before = await balance({ ...options, project: writeProject(files) });
  const after = await balance({ ...options, project: writeProject(doubled), baseline: before.out });
  expect([before.verdict, after.verdict]).toEqual(["pass", "fail"]);
  expect(after.comparison.guards.filter(({ broken }) => broken)).toMatchObject([
    { metric: "danger.damageTakenPerMin" },
  ]);
});
