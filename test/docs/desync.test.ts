// The README and docs/debugging.md show one finding. This follows that guide from the bug to its fix.
import { expect, test } from "vitest";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { EXAMPLES, FAULTY } from "./examples.js";
import { readPage } from "./pages.js";

const guide = readPage("docs/debugging.md");
const source = EXAMPLES.find(({ path }) => path === FAULTY).text;
/** The test plays fewer matches than the guide, so counts, ticks and values may differ. */
const withoutFigures = (text: string): string =>
  text
    .replace(/(?<![:\d])\d+/g, "N")
    .replace(/match(es)?/g, "match")
    .replace(/\s+/g, " ")
    .trim();

test("the finding in the README and in the guide is what a check prints", async () => {
  const { status, stdout } = await callCli([
    "check",
    writeProject({ "tickproof.config.ts": source }),
    "--network",
    "perfect",
    "--matches",
    "5",
  ]);
  expect(status).toBe(1);
  for (const { blocks } of [readPage("README.md"), guide]) {
    const shown = blocks.find(({ text }) => text.startsWith("error: ")).text;
    // An ellipsis stands for a path, or for what depends on how far shrinking got.
    for (const line of shown.split(/…|\n/)) expect(withoutFigures(stdout)).toContain(withoutFigures(line));
  }
});

test("the guide's changes fix it", async () => {
  const changes = [...guide.prose.matchAll(/^\| `(.+?)` +\| `(.+?)` +\|$/gm)];
  expect(changes).toHaveLength(3);
  const fixed = changes.reduce((text, [, from, to]) => text.replace(from, to), source.replace("let taken = 0;", ""));
  const { status, stdout } = await callCli(["check", writeProject({ "tickproof.config.ts": fixed }), "--matches", "5"]);
  expect({ status, stdout }).toMatchObject({ status: 0 });
});
