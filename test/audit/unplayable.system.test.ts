import { describe, expect, test } from "vitest";
import { programOf } from "../../src/lab/machine/program.js";
import { Stage } from "../../src/lab/match/stage.js";
import type { CheckOptions } from "../../src/lab/plan/options.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { bundleProject } from "../../src/project/bundle.js";
import { writeProject } from "../support/project.js";
import { gameFiles, type Parts } from "./game.js";
import { acquit, expectOneScreen, findingsOf } from "./support.js";

const on = (network: string, parts: Parts, options: CheckOptions = {}) => ({
  ...parts,
  rules: `tickRate: 10, ${parts.rules ?? ""}`,
  config: `networks: { link: { rttMs: 80, ${network} } },`,
  options: { network: "link", players: 1, matches: 1, seconds: 12, ...options },
});
const randomBytes = (count: number) => `Uint8Array.from({ length: ${count} }, () => 256 * ctx.random())`;
const map = (size: number): Parts => ({ worldFields: `map: t.bytes(${size})`, world: `map: ${randomBytes(size)}` });
const noise = (size: number): Parts => ({ ...map(size), step: `world.map = ${randomBytes(size)};` });
const hits = (count: number): Parts => ({ step: `for (let n = 0; n < ${count}; n++) ctx.emit("hit", { power: 1 });` });
const flood: Parts = {
  top: "const blast = { text: 'x'.repeat(16_000) };",
  rules: "events: { blast: t.struct({ text: t.string(16_000) }) },",
  step: 'if (ctx.tick === 10) for (let n = 0; n < 620; n++) ctx.emit("blast", { ...blast });',
};
const heavyInput: Parts = { input: Array.from({ length: 40 }, (_, index) => `aim${index}: t.f64()`).join(", ") };

async function onlyFinding(game: ReturnType<typeof on>) {
  const findings = await findingsOf(game, game.options);
  expect(
    findings.map(({ kind }) => kind),
    JSON.stringify(findings),
  ).toEqual(["unplayable"]);
  expectOneScreen(findings[0]);
  return { ...findings[0], text: `${findings[0].message} ${findings[0].fix}` };
}

describe("a match that cannot be played", () => {
  test.each([
    [
      "a state that changes faster than the link carries",
      on("downBytesPerSec: 300", noise(1500), { seconds: 16 }),
      /stayed behind.*wants about \d\d\.?\d? kB\/s.*carries 300 B\/s.*world\.map \(99%\).*maxBytesPerSec/,
    ],
    [
      "more events than a stream carries",
      on("downBytesPerSec: 300, ordered: true", hits(60), { seconds: 4 }),
      /event hit \(\d\d%\).*fewer or smaller events/,
    ],
    [
      "a world that takes over a minute, in a match of two seconds",
      on("downBytesPerSec: 300", map(30_000), { seconds: 2, mode: "lockstep" }),
      /not in the match after 60 s.*whole state takes 30\S* kB.*world\.map \(100%\).*derived data/,
    ],
    [
      "datagrams that are too small",
      on("maxDatagramBytes: 500", map(3000), { seconds: 2 }),
      /not in the match.*largest datagram is 500 bytes.*1,200/,
    ],
    ["datagrams too small for a hello", on("maxDatagramBytes: 4", {}), /not in the match.*largest datagram is 4 bytes/],
    [
      "an uplink that is too slow for the inputs",
      on("upBytesPerSec: 100", heavyInput, { mode: "rollback", seconds: 20 }),
      /wants about .* from this player.*carries 100 B\/s/,
    ],
    [
      "more events at once than the server keeps",
      on("downBytesPerSec: 50_000", flood, { seconds: 3 }),
      /server ended its connection.*event blast \(100%\).*fewer or smaller events/,
    ],
    [
      "rules that end the match before anyone is in",
      on("downBytesPerSec: 2000", { ...map(12_000), step: "if (ctx.tick === 30) ctx.end();" }),
      /rules ended the match after 3.0 s with 0 inputs.*world\.map/,
    ],
  ])("is an error: %s", async (_name, game, says) => {
    expect(await onlyFinding(game)).toMatchObject({ severity: "error", text: expect.stringMatching(says) });
  });

  test("is a warning if the match was only too short for the download", async () => {
    expect(await onlyFinding(on("downBytesPerSec: 2000", map(12_000), { seconds: 3 }))).toMatchObject({
      severity: "warning",
      field: "world.map",
      fix: expect.stringContaining("--seconds"),
    });
  });

  test("shrinks to a match that shows it again", async () => {
    const game = on("maxDatagramBytes: 500, lossPct: 5", map(3000), { seconds: 2, players: 2, shrinkSec: 5 });
    const { reproduce, seed } = await onlyFinding(game);
    expect(reproduce).toMatch(/--network link --players 1 .*--without loss/);
    const seconds = Number(/--seconds (\S+)/.exec(reproduce)?.[1]);
    const without = /--without (\S+)/.exec(reproduce)?.[1].split(",");
    await onlyFinding({ ...game, options: { ...game.options, players: 1, shrinkSec: 0, seconds, seed, without } });
  });
});

acquit({
  "a big world that downloads and then plays": on("downBytesPerSec: 2000", map(20_000), { seconds: 16 }),
  "the same between peers": on("downBytesPerSec: 2000", map(20_000), { seconds: 16, mode: "rollback" }),
  "a client that is limited but current": on("downBytesPerSec: 3000", noise(600)),
  "long dips": on("dipBytesPerSec: 100, dipMs: 9000, dipEverySec: 12", noise(300)),
  "a match that is over at once": on("downBytesPerSec: 2000", map(12_000), { seconds: 0.5 }),
  "a network that loses everything": on("lossPct: 100", {}),
});

test("a connected peer that skips past an event is a desync, and one that has just connected is not", async () => {
  const program = await programOf(await bundleProject(writeProject(gameFiles(hits(1)))));
  const plan = makePlan({ network: "wifi", mode: "lockstep", players: 1 }, program.config);
  const faultsAfterSkip = async (hasRedialled: boolean) => {
    const stage = await Stage.create(program, specOf(plan, "wifi", 0));
    await stage.run(1000);
    const [watch] = stage.judge.clients;
    if (hasRedialled) watch.dialled();
    watch.listener.rebased(stage.judge.tick);
    return stage.judge.faults.all;
  };
  expect(await faultsAfterSkip(false)).toMatchObject([
    { kind: "desync", message: expect.stringContaining("never told") },
  ]);
  expect(await faultsAfterSkip(true)).toEqual([]);
});
