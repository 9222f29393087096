import { describe, expect, test } from "vitest";
import { type Reading, SeatProgress, type Symptom } from "../../src/lab/judge/playable/seat-progress.js";
import type { CheckOptions } from "../../src/lab/plan/options.js";
import type { Parts } from "./game.js";
import { acquit, expectOneScreen, findingsOf } from "./support.js";

const on = (network: string, parts: Parts, options: CheckOptions = {}) => ({
  ...parts,
  config: `networks: { link: { rttMs: 80, ${network} } },`,
  options: { network: "link", players: 1, matches: 1, seconds: 12, ...options },
});
const randomBytes = (count: number) => `Uint8Array.from({ length: ${count} }, () => 256 * ctx.random())`;
const map = (size: number): Parts => ({ worldFields: `map: t.bytes(${size})`, world: `map: ${randomBytes(size)}` });
const noise = (size: number): Parts => ({ ...map(size), step: `world.map = ${randomBytes(size)};` });
const hits = (count: number): Parts => ({ step: `for (let n = 0; n < ${count}; n++) ctx.emit("hit", { power: 1 });` });
const heavyInput: Parts = { input: Array.from({ length: 12 }, (_, index) => `aim${index}: t.f64()`).join(", ") };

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
      on("downBytesPerSec: 500", noise(1500), { seconds: 16 }),
      /stayed behind.*wants about \d\d\.?\d? kB\/s.*carries 500 B\/s.*world\.map \(99%\).*maxBytesPerSec/,
    ],
    [
      "more events than a stream carries",
      on("downBytesPerSec: 1000, ordered: true", hits(20)),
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
      on("upBytesPerSec: 150", heavyInput, { mode: "rollback" }),
      /wants about .* from this player.*carries 150 B\/s/,
    ],
    [
      "rules that end the match before anyone is in",
      on("downBytesPerSec: 2000", { ...map(12_000), step: "if (ctx.tick === 90) ctx.end();" }),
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
  "a client that is limited but current": on("downBytesPerSec: 3000", noise(200)),
  "long dips": on("dipBytesPerSec: 100, dipMs: 9000, dipEverySec: 12", noise(100)),
  "a match that is over at once": on("downBytesPerSec: 2000", map(12_000), { seconds: 0.5 }),
  "a network that loses everything": on("lossPct: 100", {}),
});

describe("a seat's progress", () => {
  /** The first symptom in this many seconds, from what is read at each time. */
  function symptomOf(seconds: number, at: (sec: number) => Partial<Reading>): Symptom["name"] | undefined {
    const progress = new SeatProgress(100, 0);
    for (let sec = 0; sec < seconds; sec += 0.25) {
      const symptom = progress.read({ lagMs: 100, download: null, ticks: 8, applied: 8, ...at(sec) });
      if (symptom !== undefined) return symptom.name;
    }
    return undefined;
  }
  const loading = (sec: number, forSec: number) => ({
    lagMs: 1000 * sec,
    download: { receivedBytes: 1000 * sec, totalBytes: 1000 * forSec },
  });

  test.each<[string, Symptom["name"] | undefined, (sec: number) => Partial<Reading>]>([
    ["a new level every half minute", undefined, (sec) => (sec % 30 < 12 ? loading(sec % 30, 12) : {})],
    ["one download after another", "behind", (sec) => loading(sec % 8, 8)],
    ["a lag that is worked off", undefined, (sec) => ({ lagMs: Math.max(0, 20_000 - 500 * sec) })],
    ["a lag that is worked off too slowly", "behind", (sec) => ({ lagMs: 20_000 - 10 * sec })],
    ["a download that has stalled", "outside", () => ({ ...loading(1, 10), lagMs: null })],
    ["a gap of four seconds in every twelve", undefined, (sec) => ({ lagMs: sec % 12 < 4 ? 1000 * (sec % 12) : 100 })],
    ["one input in four", undefined, () => ({ applied: 2 })],
    ["one input a second", "unheard", (sec) => ({ applied: sec % 1 === 0 ? 1 : 0 })],
  ])("%s: %s", (_name, symptom, at) => expect(symptomOf(120, at)).toBe(symptom));
});
