import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { game } from "../../examples/crawler/game.js";
import { cellAt, distance, hasFlag, middleX, middleY, TILE } from "../../examples/crawler/grid.js";
import { invariants } from "../../examples/crawler/invariants.js";
import { fieldTo, levelAt } from "../../examples/crawler/level.js";
import { UNREACHED } from "../../examples/crawler/routes.js";
import { SEEDS } from "../../examples/crawler/schemas.js";
import { ARMS, BESTIARY, HEALING, MAX, MINE, POUCH, SPIKES, USE } from "../../examples/crawler/tuning.js";
import { Table } from "../support/table.js";

/** Within this, each player has had a turn to meet loot, traps and friends. */
const TURN_TICKS = 4;

/** A party in the middle of the first room, where nothing else is. Only the warden is left, asleep and far away. */
class Party extends Table {
  constructor(seats = 1, settings = {}, seed = 1) {
    super(game, seats, { settings, seed });
    Object.assign(this.state.world, { asleep: 1, unopened: 0 });
    for (let seat = 0; seat < seats; seat++) this.put(seat, this.level.start);
  }
  get level() {
    return levelAt(this.state.world.seed, this.state.world.depth);
  }
  get hero() {
    return this.state.players[0];
  }
  put(seat, { x, y }, fields = {}) {
    Object.assign(this.state.players[seat], { x, y }, fields);
    return this;
  }
  /** Adds an enemy to the right of the start. It rests for two seconds, unless told otherwise. */
  foe(ahead, fields = {}) {
    const { enemies } = this.state.world;
    const { x, y } = this.level.start;
    const body = { x: x + ahead, y, vx: 0, vy: 0, hp: 200, maxHp: 200, wokeAt: 0, warden: false, elite: false };
    enemies.push({
      id: enemies.length,
      kind: "ghoul",
      target: 0,
      phase: "recover",
      waitTicks: 120,
      ...body,
      ...fields,
    });
    return this;
  }
  hold(ticks, input = {}) {
    for (let tick = 0; tick < ticks; tick++) this.tick({ 0: input });
    return this;
  }
  said(name) {
    return this.events.filter((event) => event.name === name).map(({ data }) => data);
  }
}

test("in any level, everything can be reached without crossing spikes, and the start is quiet", () => {
  const property = fc.property(fc.nat(SEEDS - 1), fc.integer({ min: 1, max: MAX.depth }), (seed, depth) => {
    const { tiles, start, exit, sleepers, loot, mines, routeTiles } = levelAt(seed, depth);
    const field = fieldTo(seed, depth, cellAt(start.x, start.y), true);
    const isOpen = (tile) => tile === TILE.floor || tile === TILE.falseWall;
    expect(Array.from(tiles).every((tile, cell) => isOpen(tile) === (field[cell] !== UNREACHED))).toBe(true);
    expect([...sleepers, ...loot, ...mines].every(({ x, y }) => tiles[cellAt(x, y)] === TILE.floor)).toBe(true);
    expect(Math.min(...[...sleepers, ...mines].map((thing) => distance(thing, start)))).toBeGreaterThan(8);
    expect(routeTiles).toBeGreaterThanOrEqual(Math.floor(distance(start, exit)));
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

describe("weapons", () => {
  test.each([
    ["pistol", "bullets", [188, 200]],
    ["shotgun", "shells", [166, 177]],
    ["rail", "cells", [140, 140]],
  ])("the %s spends one of its %s, and leaves two enemies in a row with %j", (draw, ammo, left) => {
    const party = new Party().foe(1).foe(3).hold(ARMS[draw].cooldownTicks, { draw, fire: true });
    expect(party.state.world.enemies.map(({ hp }) => hp)).toEqual(left);
    expect(party.hero[ammo]).toBe(POUCH[ammo].start - 1);
    expect(party.said("hit")).toMatchObject([{ by: 0, weapon: draw, damage: 400 - left[0] - left[1] }]);
  });

  test("a shot the other way is no hit", () => {
    const party = new Party().foe(2).hold(1, { fire: true, aim: 3 });
    expect([party.said("shot").length, party.said("hit")]).toEqual([1, []]);
  });

  test("an empty gun gives way to a loaded one, and the last to the knife, whose kill is forced", () => {
    const party = new Party().foe(1, { hp: 70 });
    Object.assign(party.hero, { bullets: 0, shells: 0, cells: 1 });
    party.hold(ARMS.rail.cooldownTicks + 1, { fire: true });
    expect(party.said("shot").map(({ weapon }) => weapon)).toEqual(["rail", "knife"]);
    expect(party.said("kill")).toMatchObject([{ by: 0, weapon: "knife", forced: true, ticksSinceAggro: 57 }]);
  });

  test("of two shots in one tick, only the finishing one is a kill", () => {
    const party = new Party(2).foe(2, { hp: 20, elite: true });
    party.tick({ 0: { fire: true }, 1: { fire: true } });
    expect(party.said("kill")).toMatchObject([{ by: 1, forced: false, drop: party.state.world.drops[0].kind }]);
  });
});

describe("enemies", () => {
  test("one hunts the nearest player, and turns to another when that one falls", () => {
    const party = new Party(2).foe(3, { waitTicks: 1 });
    const { x, y } = party.level.start;
    party
      .put(0, { x: x - 3, y })
      .put(1, { x, y }, { hp: 1 })
      .hold(1);
    expect(party.state.world.enemies[0].target).toBe(1);
    party.hold(60);
    expect(party.said("death")).toEqual([{ victim: 1, source: "melee" }]);
    expect([party.state.world.enemies[0].target, party.outcome]).toEqual([0, undefined]);
  });

  test("a bolt hits a player who stands, and misses one who steps aside", () => {
    const duel = () => new Party().foe(3, { kind: "warlock", phase: "windup", waitTicks: 1 }).hold(1);
    expect(duel().hold(30).said("damage")).toMatchObject([{ victim: 0, source: "bolt" }]);
    expect(duel().hold(30, { dy: 1 }).said("damage")).toEqual([]);
  });

  test("a blow grows with the difficulty and with enemyDamagePct", () => {
    const blow = (settings) => 100 - new Party(1, settings).foe(1, { phase: "windup", waitTicks: 1 }).hold(1).hero.hp;
    expect(["easy", "normal", "hard"].map((difficulty) => blow({ difficulty }))).toEqual([8, 13, 21]);
    expect([0, 200].map((enemyDamagePct) => blow({ enemyDamagePct }))).toEqual([0, 2 * BESTIARY.ghoul.damage]);
  });

  test.each([1, 4, 41])("the warden finds its way across the level of seed %i, past every corner", (seed) => {
    const party = new Party(1, { enemyDamagePct: 0 }, seed);
    party.put(0, party.level.exit).hold(4).put(0, party.level.start).hold(3000);
    expect(party.said("aggro")).toMatchObject([{ elite: true, target: 0 }]);
    expect(distance(party.state.world.enemies[0], party.hero)).toBeLessThanOrEqual(BESTIARY.ghoul.reach);
  });
});

describe("the dungeon", () => {
  test("a mine goes off once under a player, and never after it is disarmed", () => {
    const [careless, careful] = [new Party(), new Party()];
    const mine = careless.level.mines[0]!;
    careless.put(0, mine).hold(5);
    expect([careless.said("mineTriggered").length, careless.hero.hp]).toEqual([1, 100 - MINE.damage]);
    careful
      .put(0, { x: mine.x + 1, y: mine.y })
      .hold(USE.disarm.ticks + TURN_TICKS, { use: true })
      .put(0, mine)
      .hold(5);
    expect([careful.said("mineDisarmed"), careful.said("mineTriggered")]).toEqual([[{ by: 0, ...mine }], []]);
  });

  test("spikes hurt only while they are up", () => {
    const party = new Party();
    const cell = Array.from(party.level.tiles).indexOf(TILE.spikes);
    party.state.world.ticks = SPIKES.upTicks;
    party.put(0, { x: middleX(cell), y: middleY(cell) }).hold(SPIKES.periodTicks - SPIKES.upTicks - 1);
    expect(party.said("damage")).toEqual([]);
    expect(party.hold(10).said("damage")).toMatchObject([{ source: "spikes", amount: SPIKES.damage }]);
  });

  test("ammunition goes to the whole party, and a medkit waits for someone who is hurt", () => {
    const party = new Party(2);
    party.state.world.drops.push(...["shells", "medkit"].map((kind, id) => ({ id, kind, ...party.level.start })));
    party.hold(TURN_TICKS);
    expect(party.state.players.map(({ shells }) => shells - POUCH.shells.start)).toEqual([3, 3]);
    party.state.players[1].hp = 90;
    expect(party.hold(TURN_TICKS).said("healing")).toEqual([{ who: 1, source: "medkit", amount: 10, hp: 100 }]);
  });

  test("a secret is found once, by walking into its false wall", () => {
    const party = new Party();
    const { left, top } = party.level.secrets[0]!.door;
    party
      .put(0, { x: left + 1, y: top - 0.5 })
      .hold(30, { dy: 1 })
      .hold(30, { dy: -1 });
    expect([party.said("secretFound").length, hasFlag(party.state.world.found, 0)]).toEqual([1, true]);
  });

  test("a friend revives a fallen player, and the match is lost when nobody stands", () => {
    const party = new Party(2);
    party.state.players[1].hp = 0;
    expect(party.hold(USE.revive.ticks + TURN_TICKS, { use: true }).state.players[1].hp).toBe(HEALING.revive);
    for (const hero of party.state.players) hero.hp = 0;
    expect(party.hold(1).outcome).toEqual({ result: "wiped", depth: 1, gold: 0 });
  });

  test("the stairs open when the warden dies, take the fallen too, and win on the last level", () => {
    const party = new Party(2, { levels: 2, enemyDamagePct: 0 });
    party.state.players[1].hp = 0;
    for (const depth of [1, 2]) {
      Object.assign(party.state.world, { asleep: 1, unopened: 0 });
      party.put(0, party.level.exit).hold(USE.stairs.ticks, { use: true });
      expect([party.state.world.depth, party.outcome]).toEqual([depth, undefined]);
      party.state.world.enemies[0].hp = 1;
      party.hold(1, { use: true, stab: true });
      if (depth === 1)
        expect(party.state.players.map((hero) => distance(hero, party.level.start) < 2)).toEqual([true, true]);
    }
    expect(party.said("healing")).toMatchObject([{ who: 1, source: "stairs" }]);
    expect(party.said("levelStart").map(({ depth }) => depth)).toEqual([1, 2]);
    expect(party.outcome).toMatchObject({ result: "cleared", depth: 2 });
  });

  test("a late joiner appears beside a living player", () => {
    const party = new Party(2).hold(4);
    party.state.players[0].hp = 0;
    party.put(1, party.level.exit).hold(4);
    party.run((tick) => tick.joins.push({ seat: 2, data: { name: "late" } }));
    expect(party.state.players[2]).toMatchObject({ ...party.level.exit, hp: 100 });
  });
});

test.each([
  ["nobody is in a wall", (state) => Object.assign(state.players[0], { x: 0.5 })],
  ["events account for health and ammunition", (state) => state.players[0].hp--],
  ["events account for health and ammunition", (state) => state.players[0].shells++],
  ["an enemy is asleep, awake or killed", (state) => state.world.enemies.pop()],
  ["enemies hunt the living", (state) => Object.assign(state.world.enemies[0], { target: 3 })],
  ["the exit is open once the warden is dead", (state) => Object.assign(state.world, { exitOpen: true })],
])("the invariant '%s' can fail", (name, spoil) => {
  const previous = new Party().foe(2).state;
  const state = structuredClone(previous);
  expect(invariants[name](state, { previous, events: [] })).toBe(true);
  spoil(state);
  expect(invariants[name](state, { previous, events: [] })).not.toBe(true);
});
