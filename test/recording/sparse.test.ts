import { expect, it } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { defineGame } from "../../src/index.js";
import { Recording } from "../../src/recording/recording.js";
import { Journal } from "../../src/simulate/journal.js";
import { definition, model, play, read } from "./support.js";

/** A recording does not keep `leaveEventsTo`, and a rebuilt tick has it. */
const results = (entries) => entries.map((entry) => ({ ...entry, leaveEventsTo: 0 }));

/** The runs of ticks of one kind, such as "0 20-30". */
function runsOf(entries: Iterable<any>, wanted = "tick") {
  const runs: number[][] = [];
  for (const { kind, tick } of entries) {
    if (kind !== wanted) continue;
    if (runs.at(-1)?.at(-1) === tick.number - 1) runs.at(-1)[1] = tick.number;
    else runs.push([tick.number]);
  }
  return runs.map((run) => run.join("-")).join(" ");
}
const fullIn = (bytes) => runsOf(new Recording(bytes).storedEntries(model));

it.each([{}, { keepSec: 4 }])("gives the ticks that a full recording does, with %j", (options) => {
  const full = play(5, 330, options).recorder.finish();
  const sparse = play(5, 330, { ...options, journalTicks: 20 }, (recorder, outputs, tick) => {
    if (tick === 105) outputs.keepEvidence("rule");
    if (tick === 210) recorder.finish();
  });
  expect(results(read(sparse.recorder.finish()))).toEqual(results(read(full)));
});

it("stores keyframes, the journal before a fault or a save, and three seconds after", () => {
  const { recorder } = play(1, 450, { journalTicks: 20 }, (_, outputs, tick) => {
    if (tick === 210) outputs.keepEvidence("rule");
  });
  expect(fullIn(recorder.finish())).toBe("0 100 192-270 300 400 431-450");
});

it("heeds a fault that keeps coming once a minute, and still heeds another kind", () => {
  const { recorder } = play(1, 1400, { journalTicks: 20 }, (_, outputs, tick) => {
    if (tick >= 30) outputs.keepEvidence("correction");
    if (tick === 530) outputs.keepEvidence("rule");
  });
  expect(fullIn(recorder.finish()).match(/\d+-\d+/g)).toEqual(["12-90", "512-590", "1212-1290", "1381-1400"]);
});

it("keeps to its byte limit", () => {
  const { recorder } = play(1, 3000, { journalTicks: 20, maxBytes: 16_000 }, (_, outputs) => outputs.complete());
  const bytes = recorder.finish();
  expect(bytes.length).toBeLessThan(20_000);
  expect(read(bytes).findLast(({ kind }) => kind === "tick").number).toBe(3000);
});

it.each([
  ["changes the state", ({ world }) => world.trail.splice(0, 4, 100, 0, 100)],
  ["only emits", (_state, ctx) => ctx.emit("came", {})],
  ["only ends the match", (_state, ctx) => ctx.end({ total: 0 })],
  ["throws", () => JSON.parse("")],
])("where a rule now %s, no state is given up to the next keyframe", (_name, change) => {
  const step = (state, ctx) => {
    definition.step(state, ctx);
    if (ctx.tick === 130) change(state, ctx);
  };
  const changed = modelOf(defineGame({ ...definition, step }));
  const recording = new Recording(play(1, 260, { journalTicks: 20 }).recorder.finish());
  const journal = new Journal(changed, 300);
  expect(runsOf(recording.entries(changed, journal), "hashed")).toBe("130-199");
  expect([129, 130, 199, 200].map((tick) => journal.at(tick)?.number)).toEqual([129, undefined, undefined, 200]);
});
