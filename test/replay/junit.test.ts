import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { junitOfCheck } from "../../src/report/junit.js";
import { cell, finding, report } from "../report/sample.js";
import { callCli } from "../support/call-cli.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";

const SHORT = ["check", "--network", "perfect", "--matches", "1", "--seconds", "0.1", "--workers", "1"];

test("each cell and each finding is a case, and errors and unmet events are the failures", () => {
  const unmet = { ...cell("wifi", 9), mustHappen: [{ event: "parry", matches: 0, matchesPct: null, met: false }] };
  const findings = [finding, { ...finding, severity: "warning", kind: "engine-math" }];
  const xml = junitOfCheck(report({ cells: [cell("perfect", 0), unmet], findings }), "npx tickproof");
  expect(xml).toContain('tests="4" failures="2"');
  expect(xml.match(/<testcase /g)).toHaveLength(4);
  expect(xml.match(/(?<=<failure type=")[\w-]+/g)).toEqual(["invalid", "ambient-random"]);
  expect(xml).toContain('file="game.ts" line="41"');
  expect(xml).toContain("replay: npx tickproof replay");
});

test("users' text adds no markup, and no character that XML forbids", () => {
  const xmlWith = (text: string) => {
    const findings = [{ ...finding, message: text, field: text, site: `${text}:1`, source: text, recording: text }];
    return junitOfCheck(report({ game: text, cells: [cell(text, 0)], findings }));
  };
  const xml = xmlWith('"/><b>&amp ]]> \0\x1b\n\ud800 \uffff 😀');
  const markup = (text: string) => text.replace(/&#\d+;/g, "").match(/[<>&"\n]/g);
  expect(markup(xml)).toEqual(markup(xmlWith("plain")));
  expect(xml).toMatch(/^[\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
  expect(xml).toContain("😀");
});

test("check writes the file in a new folder, and a run with no verdict leaves no stale one", async () => {
  const cwd = writeProject(tagFiles());
  expect((await callCli([...SHORT, "--junit", "ci/out.xml"], { cwd })).status).toBe(3);
  expect(readFileSync(join(cwd, "ci/out.xml"), "utf8")).toContain('<failure type="invalid" message="tagged must');
  expect((await runCli(["check", "nowhere", "--junit", "ci/out.xml"], { cwd })).status).toBe(2);
  expect(existsSync(join(cwd, "ci/out.xml"))).toBe(false);
});

test.each([
  ["game.ts/out.xml", "cannot be written"],
  ["game.ts", "not a JUnit report"],
  [".", "not a file"],
])("--junit %s is refused before any match runs", async (path, cause) => {
  const cwd = writeProject(tagFiles());
  expect(await runCli([...SHORT, "--junit", path], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(existsSync(join(cwd, ".tickproof"))).toBe(false);
  expect(readFileSync(join(cwd, "game.ts"), "utf8")).toBe(tagFiles()["game.ts"]);
});
