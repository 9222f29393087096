// Values as JSON: in settings, in a tick log and its patches, and masked for a page.
import { expect, test } from "vitest";
import { Redactor } from "../../src/explain/redactor.js";
import { readJson, toJson } from "../../src/game/json-form.js";
import { resolveJsonSettings } from "../../src/game/json-settings.js";
import { modelOf } from "../../src/game/model.js";
import { createRandom, defineGame, t } from "../../src/index.js";
import { TextMask } from "../../src/lab/inspect/server-only.js";
import { logged, patched, patchOf } from "../../src/lab/results/patch.js";
import { compareFields } from "../../src/overlay/ghost.js";
import { compile } from "../../src/schema/compile.js";
import { diff } from "../../src/schema/diff.js";
import { nodeOf } from "../../src/schema/node.js";
import { sample } from "../../src/schema/sample.js";
import { Journal } from "../../src/simulate/journal.js";
import { jsonWithSettings } from "../../src/transport/admission.js";

class Vec {
  x = 0;
}

const vec = t.instance(Vec, { x: t.int(0, 9) });
const all = t.struct({
  byNumber: t.map(t.int(-5, 5), t.optional(vec), 4),
  flags: t.map(t.bool(), t.set(t.string(3), 3), 2),
  named: t.record(t.enum(["length", "constructor", "hex"]), t.bytes(150), 3),
  jobs: t.entities(t.union({ a: t.struct({ of: t.list(vec, 2) }), b: t.struct({ of: vec, n: t.f32() }) }), 3),
});

const gameOf = (parts: object) =>
  defineGame({
    ...{ name: "g", tickRate: 20, seats: { min: 1, max: 2 }, input: t.struct({}), player: t.struct({}) },
    ...{ world: t.struct({}), setup: () => ({}), spawn: () => ({}), move() {} },
    ...parts,
  });
const sent = (json: unknown) => JSON.parse(JSON.stringify(json));

test("any value comes back from its JSON, and from a chain of patches", () => {
  const random = createRandom(1);
  let log: unknown;
  for (let round = 0; round < 100; round++) {
    const value = sample(all, random);
    expect(compile(all).equal(readJson(nodeOf(all), sent(toJson(value))) as typeof value, value)).toBe(true);
    expect(JSON.parse(jsonWithSettings(value))).toEqual(sent(toJson(value)));
    log = patched(log, sent([patchOf(log, logged(value))])[0]);
    expect(readJson(nodeOf(all), log)).toEqual(value);
  }
});

test("settings are read from JSON, and wrong JSON is refused with its cause", () => {
  const model = modelOf(gameOf({ settings: all }));
  const read = (json: unknown) => resolveJsonSettings(model, json);
  expect(read({ byNumber: { "-2": { x: 1 } }, flags: { true: ["a"] } })).toMatchObject({
    byNumber: new Map([[-2, Object.assign(new Vec(), { x: 1 })]]),
    flags: new Map([[true, new Set(["a"])]]),
  });
  expect(() => read({ named: { hex: [256] } })).toThrow("from 0 to 255, not 256");
  expect(() => read({ byNumber: [1] })).toThrow("an array of pairs");
  expect(() => read({ byNumber: { six: null } })).toThrow('"six"');
  for (const junk of [null, 1, "a", [], {}, [[]], [[1, 2]], { hex: ["zz"] }, [{ kind: "b", of: [] }]])
    for (const name of ["byNumber", "flags", "named", "jobs"])
      try {
        expect(read({ [name]: junk })).toHaveProperty(name);
      } catch (error) {
        expect((error as Error).message).toMatch(/^(settings\.|A t\.)/);
      }
});

test("a page is not told the keys of a server-only collection", () => {
  const mask = new TextMask(["players.hand", "world.notes.pin"]);
  expect(mask.path('players[1].hand["ace]"]')).toBe("players[1].hand[*]");
  expect(mask.path('world.notes["a"].pin')).toBe('world.notes["a"].pin');
  expect(mask.covers('world.notes["a].b"].pin')).toBe(true);
});

test("an explanation hides a server-only field that another variant has in the open", () => {
  const variant = (pin) => t.struct({ of: t.optional(t.struct({ pin })) });
  const job = t.union({ open: variant(t.int(0, 99)), shut: variant(t.serverOnly(t.int(0, 99))) });
  const model = modelOf(gameOf({ player: t.struct({ job }) }));
  const [before, after] = [null, { pin: 42 }].map((of) => ({ seat: 0, job: { kind: "shut", of } }));
  const changes = diff(model.playerSchema, before, after, { predictedOnly: true });
  const censored = new Redactor(model, new Journal(model, 4)).censor({ changes, reasons: [] } as never);
  expect(censored.changes).toMatchObject([{ path: "job.of", after: "masked" }]);
});

test("the overlay compares the entries of collections", () => {
  const player = (n: number) => ({ bag: new Map([["axe", n]]), seen: new Set([n]), marks: Uint8Array.of(n) });
  const { rows } = compareFields(player(1), player(2));
  expect(rows.filter(({ differs }) => differs).map(({ path }) => path)).toEqual([
    'bag["axe"]',
    "seen[1]",
    "seen[2]",
    "marks",
  ]);
});
