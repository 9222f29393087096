import fc from "fast-check";
import { expect, test } from "vitest";
import { Bulk, Copier, lend } from "../../src/lab/existing/step/state-copy.js";
import { applyChange, changesBetween, isSame } from "../../src/lab/existing/step/state-diff.js";

const copier = () => new Copier((prototype) => prototype);
const key = fc.constantFrom("a", "b", "c", "toString", "d e");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(0, 1, Number.NaN, "x", true, null),
    fc.record({ bytes: fc.uint8Array({ maxLength: 3, max: 2 }) }, { noNullPrototype: true }),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    fc.dictionary(key, tie("value")).map((fields) => new Map(Object.entries(fields))),
    fc.array(fc.nat(3)).map((items) => new Set(items)),
  ),
}));
const state = fc.dictionary(key, value, { noNullPrototype: true });

test("a copy equals its original, and the changes between two states lead from the one to the other", () => {
  const holds = fc.property(state, state, (first, second) => {
    const [before, after] = [copier().state(first), copier().state(second)];
    expect(lend(before)).toEqual(first);
    const changes = changesBetween(before, after);
    expect(changes.length === 0).toBe(isSame(before, after));
    expect(changes.reduce(applyChange, lend(before))).toEqual(second);
    expect(before).toEqual(first);
  });
  fc.assert(holds, { seed: 19, numRuns: 500 });
});

test("a part may name its owner, while the world around a player is copied once and not compared", () => {
  const player: any = { x: 1, body: {}, world: { players: [] } };
  player.body.owner = player;
  player.world.players.push(player);
  const one = copier();
  const [first, second]: any[] = [one.state(player), one.state(player)];
  expect(first.body.owner).toBe(first);
  expect(first.world).toBeInstanceOf(Bulk);
  expect(second.world).toBe(first.world);
  expect(isSame(first, second)).toBe(true);
  const lent: any = lend(first);
  expect(lent.body.owner).toBe(lent);
});

test("a value that is too deep is refused", () => {
  let chain = {};
  for (let depth = 0; depth < 300; depth++) chain = { chain };
  expect(() => copier().argument(chain)).toThrow(/200 levels/);
});
