// The audit, for state in maps, sets, records, unions, bytes and instances. Bugs that do not hide each other share a match.
import { expect, test } from "vitest";
import { gameFiles, markedLines, type Parts } from "./game.js";
import { findingsOf } from "./support.js";

const vec = (scale = "this.x *= by;") => `class Vec {
  constructor(x = 0, y = 0) { this.x = x; this.y = y; }
  scale(by) {
    ${scale}
  }
}`;

const RICH: Parts = {
  top: vec(),
  player: `items: t.map(t.string(8), t.struct({ n: count }), 3), seen: t.set(t.int(0, 9), 4), aim: t.instance(Vec, { x: real, y: real }),
    tally: t.record(t.string(8), real, 4), heat: t.map(t.seat(), real, 2), marks: t.bytes(4),
    job: t.union({ rest: t.struct({}), haul: t.struct({ load: t.int(0, 9), way: real }) }),`,
  spawned: `items: new Map([["a.b]", { n: 1 }]]), seen: new Set(), aim: new Vec(1, 1), tally: { won: 0 }, heat: new Map([[0, 0]]),
    marks: new Uint8Array(4), job: { kind: "haul", load: 0, way: 0 },`,
  rules: `settings: t.struct({ speed: t.int(1, 9), prices: t.map(t.int(0, 9), t.struct({ n: count }), 4) }),
    defaultSettings: { speed: 6, prices: new Map([[1, { n: 1 }]]) },`,
};

const marked = (...lines: string[]) => lines.map((line) => `${line} // <-`).join("\n");

/** The kind of finding, the game, and the field of each marked line in turn. */
const BUGS: [string, string, Parts, (string | null)[], number?][] = [
  [
    "bad-value",
    "each kind",
    {
      top: vec(marked("this.x *= by;")),
      move: `player.aim.scale(300);\n${marked(
        "player.heat.set(1, 500);",
        "for (const item of player.items.values()) item.n -= 2;",
        "player.seen.add(player.seen.size);",
        "player.tally.won = 0 / 0;",
        "player.job.load += 10;",
        "player.marks = new Uint8Array(5);",
      )}`,
    },
    ["aim.x", "heat[1]", 'items["a.b]"].n', "seen", 'tally["won"]', "job.load", "marks"],
  ],
  ["illegal-write", "Map.set", { move: marked("players[0].heat.set(0, 1);") }, ["heat[0]"]],
  ["illegal-write", "Set.add", { move: marked("players[0].seen.add(3);") }, ["seen[3]"]],
  ["illegal-write", "a byte", { move: marked("players[0].marks.subarray(1)[1] = 7;") }, ["marks[2]"]],
  ["illegal-write", "a Map of the settings", { move: marked("ctx.settings.prices.delete(1);") }, [null]],
  [
    "aliasing",
    "one object under two keys",
    { move: marked('player.items.set("c", player.items.get("a.b]"));') },
    ['items["c"]'],
  ],
  [
    "rounded-away",
    "a Map and a variant",
    { move: marked("player.heat.set(0, player.heat.get(0) + 0.001);", "player.job.way += 0.001;") },
    ["heat[0]", "job.way"],
    3,
  ],
  ["deferred-write", "a Map", { move: marked("setTimeout(() => player.heat.set(0, 9), 50);") }, ["heat"]],
  [
    "hidden-state",
    "a method",
    { top: `let turns = 0;\n${vec(marked("this.x = turns++ % 50;"))}`, move: "player.aim.scale(3);" },
    ["aim.x"],
  ],
];

const SHORT = { network: "perfect", matches: 1, players: 1 };

test.each(BUGS)("%s in %s is named, down to its line", async (kind, _name, bug, fields, seconds = 0.4) => {
  const parts = { ...RICH, ...bug };
  const findings = await findingsOf(parts, { ...SHORT, seconds });
  const expected = markedLines(gameFiles(parts)).map(
    (site, index) => `${kind} ${site} ${fields[index] && `players[0].${fields[index]}`}`,
  );
  expect(findings.map((one) => `${one.kind} ${one.site} ${one.field}`).sort()).toEqual(expected.sort());
});

test("collections of the state, a scratch WeakMap, a derived Map and instanceof are no fault", async () => {
  const top = `${vec()}\nconst table = derived((n) => new Map([[n, { n }]]));`;
  const move = `const sizes = new WeakMap();
    for (const item of player.items.values()) sizes.set(item, table(2).get(2).n + ctx.settings.prices.get(1).n);
    player.items.forEach((item) => { item.n += sizes.get(item); });
    player.marks = players[0].marks.slice();
    player.aim.scale(-1);
    if (!(player.aim instanceof Vec)) throw new Error("another class");`;
  expect(await findingsOf({ ...RICH, top, move }, { ...SHORT, players: 2, seconds: 0.5 })).toEqual([]);
});

test("a client joins though the world's bytes are many seconds of its budget", async () => {
  const rules = `netcode: { maxBytesPerSec: 6000 }, world: t.struct({ tiles: t.bytes(60_000) }), step() {},
    setup: (ctx) => ({ tiles: new Uint8Array(60_000).map(() => 256 * ctx.random()) }),`;
  expect(await findingsOf({ rules }, { ...SHORT, network: "mobile", players: 3, seconds: 3 })).toEqual([]);
});
