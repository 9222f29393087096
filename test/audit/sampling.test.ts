import { writeFileSync } from "node:fs";
import { replay } from "tickproof/lab";
import { describe, expect, test } from "vitest";
import { playableGame } from "../../src/lab/diagnose/playable-game.js";
import { investigate } from "../../src/lab/diagnose/shrink.js";
import { Sampling } from "../../src/lab/judge/sampling.js";
import { programOf } from "../../src/lab/machine/program.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { bundleProject } from "../../src/project/bundle.js";
import { writeProject } from "../support/project.js";
import { gameFiles, markedLines, type Parts } from "./game.js";

/** A game, and the first match of a check that is sampled. */
async function sampled(parts: Parts, options = {}) {
  const project = writeProject(gameFiles(parts));
  const program = await programOf(await bundleProject(project));
  const plan = makePlan({ network: "wifi", seconds: 8, ...options }, program.config);
  const spec = specOf(plan, "wifi", 2);
  expect([specOf(plan, "wifi", 1).isSampled, spec.isSampled]).toEqual([undefined, true]);
  return { game: playableGame(program), project, spec };
}

const once = (code: string) => `if (ctx.tick === 173) {\n${code} // <-\n}`;

test.each<[string, string, Parts]>([
  ["hidden-state", "a counter in a module", { top: "let calls = 0;", step: once("world.round = ++calls;") }],
  ["ambient-random", "chance", { step: once("world.round = Math.floor(1000 * Math.random());") }],
  ["aliasing", "a shared object", { step: once("world.ball = world.goal;") }],
  ["bad-value", "an instance", { top: "class Vec { x = 1; y = 2; }", step: once("world.ball = new Vec();") }],
  [
    "illegal-write",
    "a write to the view",
    { step: "world.round = ctx.tick;", move: "if (world.round === 172) {\nworld.ball.x = 5; // <-\n}" },
  ],
])(
  "a sampled match finds %s from %s in a branch that runs once, and its recording shows it",
  async (kind, _name, parts) => {
    const { game, project, spec } = await sampled(parts);
    expect(new Sampling({ ticksIn: () => 9 } as never, spec).covers(173)).toBe(false);
    const { faults } = await game.play(spec);
    expect(faults[0]).toMatchObject({ kind, tick: 173 });
    const { fault, recording } = await investigate(game, { spec, fault: faults[0] }, { budgetMs: 0, oneIn: 1 });
    expect(fault.site?.site).toBe(markedLines(gameFiles(parts))[0]);
    writeFileSync(`${project}/bug.tpr`, recording as Uint8Array);
    expect((await replay(`${project}/bug.tpr`, { project })).findings).toMatchObject([
      { kind, site: fault.site?.site },
    ]);
  },
);

test("a sampled match finds a flag in a module that a rare branch sets", async () => {
  const step = "if (ctx.tick === 100) {\nisLate = true;\n}\nworld.round = isLate ? 1 : 0;";
  const { game, spec } = await sampled({ top: "let isLate = false;", step });
  expect((await game.play(spec)).faults).toMatchObject([{ kind: "hidden-state", field: "world.round" }]);
});

test("sampling changes no play", async () => {
  const { game, spec } = await sampled({});
  const [whole, some] = [await game.play({ ...spec, isSampled: false }), await game.play(spec)];
  expect(some).toEqual(whole);
});

describe("the sample", () => {
  const model = { ticksIn: (ms) => Math.round(ms * 0.06) };
  const samplingOf = (spec) => new Sampling(model as never, { isSampled: true, seed: 1, players: 2, ...spec });
  const ticks = Array.from({ length: 36_000 }, (_, tick) => tick);
  const covered = (spec) => {
    const sampling = samplingOf(spec);
    return ticks.filter((tick) => sampling.covers(tick));
  };

  test("has the opening and about one tick in 24, and follows from the seed", () => {
    expect(covered({}).slice(0, 36)).toEqual(ticks.slice(0, 36));
    expect(covered({}).length / ticks.length).toSatisfy((share) => share > 1 / 32 && share < 1 / 18);
    expect(covered({})).toEqual(covered({}));
    expect(covered({ seed: 2 })).not.toEqual(covered({}));
    expect(covered({ isSampled: false })).toEqual(ticks);
  });

  test("has 8 of 64 seats at a time, and each within 2.4 s", () => {
    const sampling = samplingOf({ players: 64, isSampled: false });
    const seats = ticks.slice(0, 64);
    const dueAt = (tick) => seats.filter((seat) => sampling.coversSeat(seat, tick));
    for (const start of [0, 144, 2880]) {
      const round = ticks.slice(start, start + 144).map(dueAt);
      expect(new Set(round.map(({ length }) => length))).toEqual(new Set([8]));
      expect(new Set(round.flat()).size).toBe(64);
    }
  });
});
