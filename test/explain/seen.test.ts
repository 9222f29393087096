import { scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { seenInReplay } from "../../src/explain/seen-changes.js";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { TextMask } from "../../src/lab/inspect/server-only.js";
import { mispredictionMessage } from "../../src/netcode/session/misprediction.js";
import { diff } from "../../src/schema/diff.js";
import { writeProject } from "../support/project.js";
import { SPELL, wandFiles } from "./games.js";

/** Casts when the server has set the flag and the client has yet to hear of it, or not at all. */
async function play(parts: typeof SPELL, casts = true) {
  const match: any = await scenario({ project: writeProject(wandFiles(parts)), network: { rttMs: 160 }, players: 1 });
  await match.runUntil((_state, tick) => tick === 60);
  if (casts) match.seat(0).press({ cast: true });
  await match.run(540);
  return { said: match.corrections.map(({ explanation }) => explanation), report: await match.end() };
}

const FLAG = "charged: predicted false, was true; step set charged at tick 60";

test.each([
  ["an enum", SPELL, "spell", "spell change from spark to storm"],
  [
    "a list",
    { fields: "hits: t.list(t.int(0, 9), 4)", spawn: "hits: []", cast: "p.hits = p.charged ? [5, 5] : [1]" },
    "hits",
    "hits change from [1] to [5,5]",
  ],
  [
    "an integer behind many fractional numbers",
    {
      fields: "a: t.f64(), b: t.f64(), c: t.f64(), hit: t.struct({ damage: t.int(0, 9) })",
      spawn: "a: 0, b: 0, c: 0, hit: { damage: 0 }",
      cast: "p.a = p.b = p.c = p.hit.damage = p.charged ? 9 : 1",
    },
    "hit.damage",
    "hit.damage change from 1 to 9, a from 1 to 9, b from 1 to 9, and 1 more field",
  ],
])("an explanation names %s that an unacknowledged input changed", async (_, parts, field, words) => {
  const { said, report } = await play(parts);
  expect(said).toEqual([`${FLAG}; the player saw ${words}`]);
  expect(report.corrections.patterns).toMatchObject([{ fields: ["charged"], evidence: { seen: [field] } }]);
  expect(report.verdict).toBe("pass");
});

test("a difference that merely lasts until the newest prediction is named once", async () => {
  expect((await play(SPELL, false)).said).toEqual([FLAG]);
});

const model = modelOf(
  defineGame({
    name: "cards",
    tickRate: 60,
    seats: { min: 1, max: 1 },
    input: t.struct({}),
    player: t.struct({
      hand: t.list(t.struct({ suit: t.int(0, 3), next: t.serverOnly(t.int(0, 99)) }), 4),
      notes: t.list(t.string(1000), 12),
    }),
    world: t.struct({}),
    setup: () => ({}),
    spawn: () => ({ hand: [], notes: [] }),
    move() {},
  }),
);
const holding = (...hand: object[]): any => ({ seat: 0, hand, notes: [] });

test("what a client says it saw neither quotes a server-only value nor tests a guess at one", () => {
  const changes = diff(model.playerSchema, holding(), holding({ suit: 1, next: 42 }), { predictedOnly: true });
  const told = (card: object) => seenInReplay(model, { seen: holding(), settled: holding(card) }, changes);
  expect([told({ suit: 1, next: 42 }), told({ suit: 1, next: 7 })]).toEqual([[], []]);
  expect(told({ suit: 2, next: 42 })).toMatchObject([{ path: "hand", after: [{ suit: 2, next: 0 }] }]);
});

test("a page that masks a cause still says what the player saw", () => {
  const call = { cause: "stale-view", tick: 5, rule: "move", text: "read 42", did: "read", events: [] };
  const correction: any = {
    cause: "stale-view",
    text: "read 42",
    changes: [["charged", "false", "true"]],
    seen: [["spell", "spark", "storm"]],
    calls: [{ ...call, fields: [["world.luck", "0", "42"]] }],
  };
  const masked = new TextMask(["world.luck"]).correction(correction);
  expect(masked.text).toContain("the player saw spell change from spark to storm");
  expect(JSON.stringify(masked)).not.toContain("42");
});

test("an account that what was shown would make too large is sent without that", () => {
  const noting = (letter: string) => ({ ...holding(), notes: new Array(12).fill(letter.repeat(1000)) });
  const claim = { seat: 0, fromTick: 1, toTick: 2, firstNumber: 1, inputs: [], predicted: noting("a") };
  const sent = mispredictionMessage(model, { ...claim, shown: { seen: noting("b"), settled: noting("c") } });
  expect(sent).toBeDefined();
  expect(sent).toEqual(mispredictionMessage(model, claim));
});
