import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CAUSES } from "../../src/explain/explanation.js";
import { FIXES } from "../../src/lab/faults/fixes.js";
import { TROUBLES } from "../../src/lab/plan/conditions.js";

const page = readFileSync(new URL("../../docs/failures.md", import.meta.url), "utf8");

test("the manual has one section for each kind and cause, for the terminal to link to", () => {
  const headings = [...page.matchAll(/^### ([a-z-]+)$/gm)].map(([, name]) => name);
  expect(headings.sort()).toEqual([...new Set([...Object.keys(FIXES), ...CAUSES])].sort());
});

test("the manual names every trouble", () => {
  expect(TROUBLES.filter((trouble) => !page.includes(`\`${trouble}\``))).toEqual([]);
});
