import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { balance, compare } from "tickproof/lab";
import { afterEach, expect, test, vi } from "vitest";
import { readReport } from "../../src/lab/balance/read-report.js";
import { prepareOut } from "../../src/lab/campaign/out-folder.js";
import { readSaved } from "../../src/lab/saved/read-saved.js";
import { ONE_CELL, rangeFiles } from "../balance/support.js";
import { writeProject } from "../support/project.js";

const REPORT = JSON.stringify({ format: 1, verdict: "pass", digest: "0", cells: [] });
const MANIFEST = JSON.parse(readFileSync(new URL("../formats/1/check/campaign.json", import.meta.url), "utf8"));
/** How many runs have ended, which gives each a later time. */
let ended = 0;

afterEach(() => {
  vi.restoreAllMocks();
});

/** Leaves what a run does. */
function finish(out: string, manifest: object = {}): string {
  const findings = [{ recording: join(out, "1-threw.tpr") }, { recording: null }];
  mkdirSync(join(out, "results"));
  for (const name of ["results/0.0.bin", "1-threw.tpr", "project.json", "report.html"])
    writeFileSync(join(out, name), "");
  writeFileSync(join(out, "campaign.json"), JSON.stringify({ ...MANIFEST, ...manifest }));
  writeFileSync(join(out, "report.json"), JSON.stringify({ ...JSON.parse(REPORT), out, findings }));
  return out;
}

async function finishRuns(root: string, count: number): Promise<string[]> {
  const runs = [];
  for (let i = 0; i < count; i++) {
    runs.push(finish(await prepareOut(root, undefined)));
    const endedAt = new Date(Date.now() + 1000 * ++ended);
    utimesSync(join(runs[i], "report.json"), endedAt, endedAt);
  }
  return runs;
}

test("the last five runs are kept, and whatever else is there", async () => {
  const root = writeProject({ ".tickproof/notes/a": "" });
  const runs = await finishRuns(root, 8);
  expect(runs.filter(existsSync)).toEqual(runs.slice(3));
  expect(readFileSync(join(root, ".tickproof/.gitignore"), "utf8")).toBe("*\n");
  expect(existsSync(join(root, ".tickproof/notes/a"))).toBe(true);
});

const refused = () => {};
test.each<[string, (out: string) => unknown]>([
  ["was killed before it saved anything", () => {}],
  ["was killed before its report", (out) => rmSync(join(finish(out), "report.json"))],
  ["is unfinished, and has a report", (out) => finish(out, { finished: false })],
  ["is a shard", (out) => finish(out, { shard: { number: 1, count: 2 } })],
  ["has a damaged manifest", (out) => finish(out, { wallSec: "long" })],
  ["was resumed with --out", async (out) => finish(await prepareOut("", out))],
  ["was named as a baseline", (out) => readReport(finish(out)).catch(refused)],
  ["was named by its report", (out) => readSaved(join(finish(out), "report.json")).catch(refused)],
  [
    "was named through a link",
    (out) => {
      symlinkSync(finish(out), join(out, "../../link"));
      return prepareOut("", join(out, "../../link"));
    },
  ],
  ["has no mark, as 0.1.0 left it", (out) => rmSync(join(finish(out), ".prunable"))],
  ["holds the user's notes", (out) => writeFileSync(join(finish(out), "notes.txt"), "")],
  ["holds the user's recording", (out) => writeFileSync(join(finish(out), "2-mine.tpr"), "")],
  ["holds a file among its results", (out) => writeFileSync(join(finish(out), "results/notes.txt"), "")],
  ["was copied from elsewhere", (out) => cpSync(finish(writeProject({})), out, { recursive: true })],
])("a run that %s is never pruned", async (_, leave) => {
  const root = writeProject({});
  const out = await prepareOut(root, undefined);
  await leave(out);
  const later = await finishRuns(root, 7);
  expect([out, ...later].filter(existsSync)).toEqual([out, ...later.slice(2)]);
});

test("a long run counts from its end", async () => {
  const root = writeProject({});
  const long = await prepareOut(root, undefined);
  await finishRuns(root, 6);
  const endedAt = new Date(Date.now() + 1000 * ++ended);
  utimesSync(join(finish(long), "report.json"), endedAt, endedAt);
  await finishRuns(root, 4);
  expect(existsSync(long)).toBe(true);
  await finishRuns(root, 1);
  expect(existsSync(long)).toBe(false);
});

test("a new run says when unfinished ones pile up", async () => {
  const root = writeProject({});
  const notices = [];
  for (let i = 0; i < 6; i++)
    finish(await prepareOut(root, undefined, (text) => notices.push(text)), { finished: false });
  expect(notices).toEqual([expect.stringMatching(/holds 5 unfinished runs.*--out/)]);
});

test("real runs are pruned, but for one that was compared", async () => {
  const project = writeProject(rangeFiles());
  const outs = [];
  for (let i = 0; i < 7; i++) {
    outs.push((await balance({ project, ...ONE_CELL, matches: 1, seconds: 0.2, workers: 1 })).out);
    if (i === 0) await compare(outs[0], outs[0]);
  }
  expect(outs.filter(existsSync)).toEqual(outs.toSpliced(1, 1));
});

test("runs at the same time each keep a folder of their own", async () => {
  const root = writeProject({});
  const runs = await Promise.all(Array.from({ length: 12 }, () => prepareOut(root, undefined)));
  expect(new Set(runs.filter(existsSync)).size).toBe(12);
  expect(new Set(runs.map(dirname))).toEqual(new Set([join(root, ".tickproof")]));
});

test("where the project cannot hold runs, the working directory does, and then the temporary one", async () => {
  const [blocked, free] = [writeProject({ ".tickproof": "a file" }), writeProject({})];
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(free);
  expect(dirname(await prepareOut(blocked, undefined))).toBe(join(free, ".tickproof"));
  cwd.mockReturnValue(blocked);
  const last = await prepareOut(blocked, undefined);
  expect(readdirSync(last)).toEqual([]);
  rmSync(last, { recursive: true });
});

test("a given folder is created or used again, but never at the cost of someone else's file", async () => {
  const root = writeProject({ "ours/report.json": REPORT, "theirs/report.json": '{ "format": 1 }', file: "" });
  expect(readdirSync(await prepareOut(root, join(root, "a/b")))).toEqual([]);
  expect(await prepareOut(root, join(root, "ours"))).toBe(join(root, "ours"));
  await expect(prepareOut(root, join(root, "theirs"))).rejects.toThrow("not a tickproof report");
  await expect(prepareOut(root, join(root, "file"))).rejects.toThrow("is a file");
  await expect(prepareOut(root, join(root, "file/below"))).rejects.toThrow("cannot be written");
  await expect(prepareOut(root, "")).rejects.toThrow("must name a folder");
});
