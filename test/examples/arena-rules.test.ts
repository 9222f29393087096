import { expect, test } from "vitest";
import { game } from "../../examples/arena/game.js";
import { BODY, RIFLE, ROCKET, SIGHT, SIZE } from "../../examples/arena/tuning.js";
import { fits, wallsOf } from "../../examples/arena/walls.js";
import { Sightlines } from "../../src/simulate/visibility/sightlines.js";
import { Table } from "../support/table.js";

/** The top row of tiles is open in every arena. */
const open = (x: number) => ({ x, y: 0.5 });

/** Players with no shields, at the places that `placesBy` picks by one of the blocks. */
function tableWith(placesBy: (block) => object[], settings = {}) {
  const places = (seed) => placesBy(wallsOf(seed).blocks[20]);
  const table = new Table(game, places(0).length, { settings });
  for (const [seat, place] of places(table.state.world.seed).entries())
    Object.assign(table.state.players[seat], place, { shieldTicks: 0 });
  return table;
}

const astride = ({ x, y, width, height }) => [x - 0.5, x + width + 0.5].map((x) => ({ x, y: y + height / 2 }));
const healthOf = ({ state }) => state.players.map(({ hp }) => hp);

function run(table, ticks: number, inputs = {}) {
  for (let tick = 0; tick < ticks; tick++) table.tick(inputs);
  expect(table.faults).toEqual([]);
  return table;
}

test("every open tile can be reached from the middle", () => {
  for (const seed of [0, 1, 999_999]) {
    const walls = wallsOf(seed);
    const reached = new Set([(SIZE / 2) * SIZE + SIZE / 2]);
    for (const tile of reached) {
      const [x, y] = [tile % SIZE, Math.floor(tile / SIZE)];
      for (const [dx, dy] of [
        [1, 0],
        [-1, 0],
        [0, 1],
        [0, -1],
      ])
        if (fits(walls, x + dx + 0.5, y + dy + 0.5)) reached.add(tile + dy * SIZE + dx);
    }
    expect(reached.size).toBe(walls.solid.filter((isSolid) => !isSolid).length);
  }
});

test("a shot hurts the first player in line, within its range", () => {
  const near = tableWith(() => [open(1), open(6), open(4)]).tick({ 0: { fire: true } });
  expect(healthOf(near)).toEqual([100, 100, 100 - RIFLE.damage]);
  const far = tableWith(() => [open(1), open(2 + RIFLE.range)]).tick({ 0: { fire: true } });
  expect(healthOf(far)).toEqual([100, 100]);
});

test("a wall stops a walk, a shot and a rocket", () => {
  const table = tableWith(astride);
  const { x } = table.state.players[0];
  run(table, 60, { 0: { dx: 1, fire: true } });
  run(table, 60, { 0: { launch: true } });
  expect(table.state.players[0].x).toBeLessThan(x + 0.11);
  expect(new Set(table.events.map(({ name }) => name))).toEqual(new Set(["shot", "launch", "blast"]));
  expect(healthOf(table)).toEqual([100, 100]);
});

test("a rocket takes time to arrive, hurts less further from its blast, and spares its owner", () => {
  const table = tableWith(() => [open(1), open(2.5), open(3.5), open(6)]).tick({ 0: { launch: true } });
  expect(healthOf(table)).toEqual([100, 100, 100, 100]);
  const [owner, struck, near, far] = healthOf(run(table, 10));
  expect([owner, far, table.state.players[0].rockets]).toEqual([100, 100, ROCKET.carried - 1]);
  expect(struck).toBeLessThan(near);
  expect(near).toBeLessThan(100);
  expect(table.state.world.rockets).toEqual([]);
});

test("a kill scores, and the fallen return behind a shield that a shot of their own drops", () => {
  const table = run(
    tableWith(() => [open(1), open(4)]),
    3 * RIFLE.cooldownTicks + 1,
    { 0: { fire: true } },
  );
  expect(table.state.world.scores).toMatchObject([
    { kills: 1, deaths: 0 },
    { kills: 0, deaths: 1 },
  ]);
  run(table, BODY.downTicks);
  Object.assign(table.state.players[1], open(4));
  expect(healthOf(table.tick({ 0: { fire: true } }))).toEqual([100, 100]);
  expect(table.tick({ 1: { fire: true } }).state.players[1].shieldTicks).toBe(0);
});

test("the kill limit ends the match", () => {
  const table = tableWith(() => [{ ...open(4), hp: 1 }, open(1)], { killLimit: 1 }).tick({ 1: { fire: true } });
  expect(table.outcome).toEqual({ winner: 1 });
});

test("a seat is sent all the scores, nobody who is far or behind a wall, and no stranger's rockets", () => {
  const seenBy = ({ model, state }) => new Sightlines(model).seenBy(0, state);
  const seen = seenBy(tableWith(() => [open(1), open(SIGHT), open(SIGHT + 2)]));
  expect(seen.players).toMatchObject([
    { seat: 0, rockets: ROCKET.carried },
    { seat: 1, rockets: 0 },
  ]);
  expect(seen.world.scores).toHaveLength(3);
  expect(seenBy(tableWith(astride)).players).toHaveLength(1);
});

test("every event that holds a place has a rule", () => {
  const { model } = new Table(game, 2);
  const placed = Object.keys(game.events).filter((name) => "x" in model.events.of(name).ops.create());
  expect(Object.keys(game.visibility.events).sort()).toEqual(placed.sort());
});
