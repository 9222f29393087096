import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSaved } from "../../src/lab/saved/read-saved.js";
import { callCli } from "../support/call-cli.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";
import { dataIn, useRuns } from "./support.js";

const runs = useRuns();
const pageOf = (stdout: string) => dataIn(readFileSync(/^Page: +(.*)\n$/m.exec(stdout)![1], "utf8"));

test("check writes a page, report makes one of its recording, and a stranger's file costs no verdict", async () => {
  const files = tagFiles();
  files["game.ts"] = files["game.ts"].replace("player.x = inArena(", "player.x = inArena(Math.random() + ");
  const cwd = writeProject(files);
  const args = "check --network wifi --matches 1 --seconds 2 --shrink-sec 0 --workers 1 --out out".split(" ");
  const first = await callCli(args, { cwd });
  const [finding] = pageOf(first.stdout).findings;
  expect(finding).toMatchObject({ kind: "ambient-random", inspect: expect.stringMatching(/^#\/inspect\//) });

  writeFileSync(join(cwd, "out/report.html"), "mine");
  const [again, recording] = [await callCli(args, { cwd }), await callCli(["report", finding.recording], { cwd })];
  expect(again).toMatchObject({ status: 1, stderr: expect.stringMatching(/No page was written.*not tickproof's/) });
  expect(readFileSync(join(cwd, "out/report.html"), "utf8")).toBe("mine");
  expect(recording.status).toBe(0);
  expect(pageOf(recording.stdout).inspections.inspections).toHaveLength(1);
});

test("report takes a folder, or JSON as Windows saves it, and compare writes a page", async () => {
  const json = `\ufeff${JSON.stringify(runs.balance, null, 1).replaceAll("\n", "\r\n")}`;
  const cwd = writeProject({ "my run.json": Buffer.from(json, "utf16le") });
  const file = await callCli(["report", "my run.json"], { cwd });
  const folder = await callCli(["report", runs.balance.out, "--html", "new folder/page.html"], { cwd });
  const compared = await callCli(["compare", runs.balance.out, "my run.json"], { cwd });
  expect(pageOf(file.stdout).balance).toEqual(pageOf(folder.stdout).balance);
  expect(["my run.html", "new folder/page.html"].filter((name) => !existsSync(join(cwd, name)))).toEqual([]);
  const { command, balance } = pageOf(compared.stdout);
  expect([command, balance.metrics[0].spreads.length]).toEqual(["compare", 6]);
});

test("--html never overwrites another kind of file", async () => {
  const cwd = writeProject({ "notes.html": "<!doctype html>mine" });
  const result = await runCli(["report", runs.check.out, "--html", "notes.html"], { cwd });
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("would overwrite") });
  expect(readFileSync(join(cwd, "notes.html"), "utf8")).toBe("<!doctype html>mine");
});

test.each([
  [() => "{", /is not JSON/],
  [() => "[]", /is not a report/],
  [() => JSON.stringify({ ...runs.check, format: 99 }), /Update tickproof/],
  [() => JSON.stringify({ ...runs.check, cells: [{ mode: 3 }] }), /damaged: it has no valid cells\.0\.mode/],
  [() => JSON.stringify({ ...runs.balance, margins: null }), /damaged: it has no valid margins/],
])("a wrong file gets its cause (%#)", async (make, message) => {
  await expect(readSaved(join(writeProject({ "a.json": make() }), "a.json"))).rejects.toThrow(message);
});
