import { describe, expect, test } from "vitest";
import { type Reading, SeatProgress, type Symptom } from "../../src/lab/judge/playable/seat-progress.js";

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
