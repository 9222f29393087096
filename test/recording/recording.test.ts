import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { createRandom } from "../../src/math/random.js";
import { readMisprediction, writeMisprediction } from "../../src/netcode/session/misprediction.js";
import { joinChunks, makeChunk, RecordingError, splitChunks } from "../../src/recording/chunks.js";
import { Recorder } from "../../src/recording/recorder.js";
import { Recording } from "../../src/recording/recording.js";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { Tick } from "../../src/simulate/tick.js";
import { definition, match, model, play, read } from "./support.js";

const reframe = (chunks) => joinChunks(chunks.map(({ type, payload }) => makeChunk(type, payload)));
const ticksOf = (entries) => entries.filter((entry) => entry.kind === "tick");

describe("a recording", () => {
  test.each([1, 2, 3])("gives back every tick and correction of match %i, in order", (seed) => {
    const { recorder, entries } = play(seed, 700, { codeHash: "abc" });
    const bytes = recorder.finish({ origin: { note: "ünï😀" } });
    expect(read(bytes)).toEqual(entries);
    for (const list of ["leaves", "joins", "commands", "drops", "resyncs", "events"]) {
      expect(ticksOf(entries).some((tick) => tick[list].length > 0)).toBe(true);
    }
    expect(ticksOf(entries).at(-1).ended).toBe(true);
    const recording = new Recording(bytes);
    expect(recording.header).toMatchObject({ game: "märbles", codeHash: "abc", origin: { note: "ünï😀" } });
    expect(recording.setup(model)).toEqual(match);
    expect(recording.cutShort).toBe(false);
    expect(bytes.length / 700).toBeLessThan(16);
  });

  test("is the same however often it was finished on the way", () => {
    expect(play(1, 250, {}, (recorder) => recorder.finish()).recorder.finish()).toEqual(play(1, 250).recorder.finish());
  });

  test("holds what went into a tick that threw, even the first", () => {
    const unfinished = new Tick(model).begin(0);
    const recorder = new Recorder({ model, match });
    expect(read(recorder.finish({ unfinished }))).toMatchObject([{ kind: "unfinished", number: 0 }]);
    recorder.addTick(unfinished);
    unfinished.begin(1).joins.push({ seat: 2, data: { start: 7 } });
    unfinished.addMove(2, 5, { dx: 1, drop: true });
    expect(read(recorder.finish({ unfinished }))[1]).toMatchObject({
      kind: "unfinished",
      joins: [{ seat: 2, data: { start: 7 } }],
      moves: [{ seat: 2, number: 5, input: { dx: 1, drop: true } }],
    });
  });

  test("keeps at least the last keepSec seconds, and at most five more", () => {
    for (const ticks of [899, 900, 901, 950]) {
      const { recorder, entries } = play(4, ticks, { keepSec: 10 });
      const kept = read(recorder.finish());
      expect(kept).toEqual(entries.slice(-kept.length));
      expect(ticks - kept[0].number).toBeGreaterThanOrEqual(200);
      expect(ticks - kept[0].number).toBeLessThanOrEqual(300);
    }
  });

  test("drops its oldest ticks at the byte limit", () => {
    const { recorder, entries } = play(4, 5000, { maxBytes: 16_000 });
    const bytes = recorder.finish();
    expect(bytes.length).toBeGreaterThan(12_000);
    expect(bytes.length).toBeLessThan(19_000);
    expect(read(bytes)).toEqual(entries.slice(-read(bytes).length));
  });

  test("stays bounded under a flood of corrections", () => {
    const { recorder, entries } = play(4, 50, { maxBytes: 16_000 });
    const claim = entries.find((entry) => entry.predicted);
    for (let count = 0; count < 20_000; count++) recorder.addMisprediction(claim);
    expect(recorder.finish().length).toBeLessThan(16_000);
  });

  test("refuses a tick out of turn, and a keepSec that keeps nothing", () => {
    expect(() => play(1, 5).recorder.addTick(new Tick(model).begin(3))).toThrow("needs tick 6, not 3");
    expect(() => new Recorder({ model, match, keepSec: 0 })).toThrow("keepSec");
  });

  test("written in format 1 still opens", () => {
    const bytes = readFileSync(new URL("./format-1.tpr", import.meta.url));
    expect(new Recording(bytes).setup(model)).toEqual({ ...match, interpolatesPlatforms: true });
    const { entries } = play(7, 150);
    for (const entry of entries)
      if ("predicted" in entry) Object.assign(entry, { shown: undefined, worldHash: undefined });
    expect(read(bytes)).toEqual(entries);
  });
});

describe("reading", () => {
  const { recorder, entries } = play(5, 320);
  const bytes = recorder.finish();
  const chunks = splitChunks(bytes);

  test("skips chunks of an unknown type", () => {
    const extended = [...chunks.slice(0, 3), { type: "PKTS", payload: Uint8Array.of(1, 2) }, ...chunks.slice(3, -1)];
    expect(read(reframe([...extended, { type: "DONE", payload: Uint8Array.of(extended.length) }]))).toEqual(entries);
  });

  test("refuses, with the cause, what is not a recording that it can read", () => {
    const newer = bytes.slice();
    newer.set([3, 0, 0xfc, 0xff], 8);
    const other = (changes) => () => new Recording(bytes).setup(modelOf(defineGame({ ...definition, ...changes })));
    expect(() => read(new Uint8Array())).toThrow("is empty");
    expect(() => read(Buffer.from('{"ticks": []}'))).toThrow("not a tickproof recording");
    expect(() => read(newer)).toThrow("format 3, which is newer");
    expect(() => read(Buffer.concat([bytes, Buffer.from("\n")]))).toThrow("past its end");
    expect(() => read(reframe(chunks.filter((_, index) => index !== chunks.length - 2)))).toThrow("missing");
    expect(other({ name: "chess" })).toThrow('records "märbles", not "chess"');
    expect(other({ join: t.struct({ start: t.int(0, 50) }) })).toThrow("schemas changed");
  });

  test("goes as far as a file that is cut short does, and says so", () => {
    const counts = new Set();
    for (let length = 1; length < bytes.length; length += 53) {
      const cut = bytes.subarray(0, length);
      if (length < chunks[2]!.offset) expect(() => read(cut)).toThrow("cut short");
      else {
        const kept = read(cut);
        expect(new Recording(cut).cutShort).toBe(true);
        expect(kept.at(-1)).toEqual(entries[kept.length - 1]);
        counts.add(kept.length);
      }
    }
    expect(counts.size).toBeGreaterThan(3);
  });

  test("notices a flipped bit in any byte", () => {
    for (let index = 0; index < bytes.length; index++) {
      const damaged = bytes.slice();
      damaged[index]! ^= 1 << (index % 8);
      expect(() => new Recording(damaged)).toThrow(index < 4 ? "not a tickproof recording" : "is corrupt");
    }
  });

  test("throws nothing but a RecordingError at nonsense with good checksums", () => {
    const random = createRandom(1);
    const below = (count: number) => Math.floor(random() * count);
    let refused = 0;
    for (let round = 0; round < 1500; round++) {
      const mutated = chunks.map(({ type, payload }) => ({ type, payload: payload.slice() }));
      const { payload } = mutated[below(mutated.length)]!;
      const at = below(round % 3 === 0 ? Math.min(6, payload.length) : payload.length);
      payload.fill(round % 2 === 0 ? below(256) : 255, at, at + 1 + below(6));
      try {
        const recording = new Recording(reframe(mutated));
        recording.setup(model);
        Array.from(recording.entries(model));
      } catch (error) {
        expect(error).toBeInstanceOf(RecordingError);
        refused++;
      }
    }
    expect(refused).toBeGreaterThan(1000);
  });

  test("refuses a correction with more inputs than a client keeps", () => {
    const claim = entries.find((entry) => entry.predicted);
    const [w, r] = [new BitWriter(), new BitReader()];
    writeMisprediction(w, model, { ...claim, inputs: new Array(5000).fill(model.input.create()) });
    r.reset(w.finish());
    expect(() => readMisprediction(r, model)).toThrow("more inputs");
  });
});
