import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { prepareOut } from "../../src/lab/out-folder.js";
import { writeProject } from "../support/project.js";

const REPORT = JSON.stringify({ format: 1, verdict: "pass", digest: "0", cells: [] });

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test("the last five runs are kept, and whatever else is there", async () => {
  const root = writeProject({ ".tickproof/notes/a": "" });
  vi.useFakeTimers({ toFake: ["Date"] });
  const runs = [];
  for (let i = 0; i < 8; i++) {
    vi.advanceTimersByTime(1000);
    runs.push(await prepareOut(root, undefined));
    writeFileSync(join(runs[i], "report.json"), REPORT);
  }
  expect(runs.filter(existsSync)).toEqual(runs.slice(3));
  expect(readFileSync(join(root, ".tickproof/.gitignore"), "utf8")).toBe("*\n");
  expect(existsSync(join(root, ".tickproof/notes/a"))).toBe(true);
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
