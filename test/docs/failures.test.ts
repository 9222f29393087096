import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ALL_CAUSES } from "../../src/explain/explanation.js";
import { FIXES } from "../../src/lab/faults/fixes.js";
import { TROUBLES } from "../../src/lab/plan/conditions.js";

const page = readFileSync(new URL("../../docs/failures.md", import.meta.url), "utf8");

test("the manual has one section for each kind and cause, for the terminal to link to", () => {
  const headings = [...page.matchAll(/^### ([a-z-]+)$/gm)].map(([, name]) => name);
  const onlyExisting = ["input-reordered", "input-dropped", "stale-snapshot", "standing-delay", "wire"];
  expect([...headings, ...onlyExisting].sort()).toEqual([...new Set([...Object.keys(FIXES), ...ALL_CAUSES])].sort());
  const stepPage = readFileSync(new URL("../../docs/existing-reference.md", import.meta.url), "utf8");
  expect(onlyExisting.filter((name) => !stepPage.includes(`| \`${name}\``))).toEqual([]);
});

test("the manual names every trouble", () => {
  expect(TROUBLES.filter((trouble) => !page.includes(`\`${trouble}\``))).toEqual([]);
});
