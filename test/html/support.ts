import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { balance, check } from "tickproof/lab";
import { afterAll, beforeAll } from "vitest";
import { rangeFiles } from "../balance/support.js";
import { tagFiles } from "../support/project.js";

/** A small check and a small balance run, played once for a whole file. */
export function useRuns() {
  const runs: any = {};
  beforeAll(async () => {
    runs.root = mkdtempSync(join(tmpdir(), "tickproof-html-"));
    const projectOf = (files) => {
      const folder = mkdtempSync(join(runs.root, "project-"));
      for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(folder, name), text);
      return folder;
    };
    const checking = { network: ["wifi", "mobile"], matches: 1, seconds: 30, shrinkSec: 0, workers: 1 };
    [runs.check, runs.balance] = await Promise.all([
      check({ project: projectOf(tagFiles()), ...checking }),
      balance({ project: projectOf(rangeFiles()), players: [2], matches: 2, workers: 1 }),
    ]);
  });
  afterAll(() => rmSync(runs.root, { recursive: true, force: true }));
  return runs;
}

/** The data that a page holds. */
export function dataIn(html: string) {
  return JSON.parse(/id="tickproof-data">(.*?)<\/script>/s.exec(html)![1]);
}
