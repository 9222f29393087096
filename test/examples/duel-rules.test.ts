import fc from "fast-check";
import { createRandom } from "tickproof";
import { describe, expect, test } from "vitest";
import { ARENA, BODY, MOTION, PLATFORMS } from "../../examples/duel/arena.js";
import { bot, PROFILES } from "../../examples/duel/bot.js";
import { ATTACKS, durationTicks, GUARD, MAX_HP, STUN_TICKS } from "../../examples/duel/frames.js";
import { game } from "../../examples/duel/game.js";
import { invariants } from "../../examples/duel/invariants.js";
import { Table } from "../support/table.js";

const IDLE = { dx: 0, down: false, guard: false, jump: false, light: false, heavy: false };
const LIGHT = { light: true };
const HEAVY = { heavy: true };
const GUARDING = { guard: true };
const { slash, heavy, massive } = ATTACKS;

/** Even seats stand at 460 facing right and odd seats at 500 facing left, unless told otherwise. */
function arrange(fighters = [{}, {}], settings = {}) {
  const table = new Table(game, fighters.length, { settings });
  for (const [seat, fields] of fighters.entries()) {
    Object.assign(table.state.players[seat], { x: 460 + 40 * (seat % 2), invulnerableTicks: 0 }, fields);
  }
  return table;
}

function hold(table, ticks, inputs = {}) {
  for (let tick = 0; tick < ticks; tick++) table.tick(inputs);
  return table.state.players;
}

const count = (table, name) => table.events.filter((event) => event.name === name).length;
const aboutToLand = (action) => ({ action, actionTicks: ATTACKS[action].startupTicks - 1 });

/** Runs one tick, and returns what an invariant is given. */
function observe(table, run) {
  const previous = structuredClone(table.state);
  const from = table.events.length;
  run();
  return { state: structuredClone(table.state), previous, events: table.events.slice(from) };
}

function broken({ state, previous, events }) {
  return Object.entries(invariants).flatMap(([name, holds]) => {
    const verdict = holds(state, { previous, events });
    return verdict === true ? [] : [`${name}: ${verdict}`];
  });
}

describe("movement", () => {
  test("a run gathers speed, and friction stops it dead", () => {
    const table = arrange();
    expect(hold(table, 1, { 0: { dx: -1 } })[0]).toMatchObject({ vx: -MOTION.groundAcceleration, facing: -1 });
    expect(hold(table, 20, { 0: { dx: -1 } })[0].vx).toBe(-MOTION.runSpeed);
    expect(hold(table, 9)[0].vx).toBe(0);
  });

  test("the walls hold fighters in", () => {
    const fighters = hold(arrange(), 200, { 0: { dx: -1 }, 1: { dx: 1 } });
    expect(fighters.map(({ x }) => x)).toEqual([BODY.halfWidth, ARENA.width - BODY.halfWidth]);
  });

  test("a jump passes up through a platform and lands on it, and down drops through", () => {
    const table = arrange([{ x: 200 }, {}]).tick({ 0: { jump: true } });
    expect(hold(table, 60)[0]).toMatchObject({ y: PLATFORMS[0].y, grounded: true });
    table.tick({ 0: { down: true } });
    expect(hold(table, 30)[0]).toMatchObject({ y: 0, grounded: true });
  });

  test("nobody jumps in mid-air", () => {
    const table = arrange().tick({ 0: { jump: true } });
    expect(hold(table, 1, { 0: { jump: true } })[0].vy).toBe(MOTION.jumpSpeed - 2 * MOTION.gravity);
  });
});

describe("combat", () => {
  test.each([
    ["slash", LIGHT, false],
    ["heavy", HEAVY, false],
    ["massive", LIGHT, true],
    ["massive", HEAVY, true],
  ])("a %s from %o lands once after its startup, then recovers", (action, press, massiveReady) => {
    const { startupTicks, damage, knockBack } = ATTACKS[action];
    const table = arrange([{ massiveReady }, {}]).tick({ 0: press });
    expect(table.state.players[0]).toMatchObject({ action, actionTicks: 0, massiveReady: false });
    expect(hold(table, startupTicks - 1)[1].hp).toBe(MAX_HP);
    expect(hold(table, 1)[1]).toMatchObject({ action: "hurt", hp: MAX_HP - damage, vx: knockBack });
    expect(hold(table, durationTicks(action) - startupTicks - 1, { 0: LIGHT })[0].action).toBe(action);
    expect(hold(table, 1)[0].action).toBe("free");
    expect([count(table, "hit"), count(table, "massive")]).toEqual([1, Number(massiveReady)]);
  });

  test.each([
    ["out of reach", { x: 600 }],
    ["behind", { x: 420 }],
    ["above", { y: 220 }],
    ["invulnerable", { invulnerableTicks: 30 }],
    ["dead", { action: "dead", hp: 0 }],
  ])("a slash misses a fighter who is %s", (_where, fields) => {
    const table = arrange([aboutToLand("slash"), fields]);
    hold(table, slash.activeTicks + 1);
    expect(count(table, "hit")).toBe(0);
  });

  test("a late guard blocks a slash, but not a heavy or a blow from behind", () => {
    const hpAfter = (action, facing) => {
      const table = arrange([aboutToLand(action), { action: "guard", actionTicks: GUARD.parryTicks - 1, facing }]);
      return hold(table, 1, { 1: GUARDING })[1].hp;
    };
    expect(hpAfter("slash", -1)).toBe(MAX_HP);
    expect(hpAfter("heavy", -1)).toBe(MAX_HP - heavy.damage);
    expect(hpAfter("slash", 1)).toBe(MAX_HP - slash.damage);
  });

  test("tapping guard does not reopen the parry window", () => {
    const table = arrange().tick({ 1: GUARDING }).tick().tick({ 0: LIGHT }).tick().tick({ 1: GUARDING });
    hold(table, slash.startupTicks);
    expect([count(table, "parry"), count(table, "block")]).toEqual([0, 1]);
  });

  test("a parry staggers the attacker, and changes only massiveReady in the defender", () => {
    const parried = arrange([aboutToLand("heavy"), {}]).tick({ 1: GUARDING });
    const alone = arrange().tick({ 1: GUARDING });
    expect(parried.events.at(-1)).toMatchObject({ name: "parry", data: { attacker: 0, defender: 1 } });
    expect(parried.state.players[0].action).toBe("staggered");
    expect(parried.state.players[1]).toEqual({ ...alone.state.players[1], massiveReady: true });

    // The riposte cancels the guard, and differs from what the defender predicts in nothing but the action.
    const [, predicted] = hold(alone, 1, { 1: LIGHT });
    expect(predicted.action).toBe("slash");
    expect(hold(parried, 1, { 1: LIGHT })[1]).toEqual({ ...predicted, action: "massive" });
    expect(hold(parried, massive.startupTicks)[0].hp).toBe(MAX_HP - massive.damage);
  });

  test("a trade is a mirror image", () => {
    const [left, right] = hold(arrange().tick({ 0: LIGHT, 1: LIGHT }), slash.startupTicks + 5);
    expect(left).toMatchObject({ action: "hurt", hp: MAX_HP - slash.damage });
    expect(right).toEqual({ ...left, seat: 1, x: ARENA.width - left.x, vx: -left.vx, facing: -1 });
  });

  test("a melee comes out the same whoever has which seat", () => {
    const fighter = fc.record({
      x: fc.integer({ min: 440, max: 520 }),
      facing: fc.constantFrom(-1, 1),
      hp: fc.constantFrom(10, 40, 100),
      doing: fc.constantFrom(
        ...Object.keys(ATTACKS).map(aboutToLand),
        { action: "guard" },
        { action: "guard", actionTicks: 20 },
      ),
    });
    const outcome = (fighters) =>
      hold(arrange(fighters.map(({ doing, ...rest }) => ({ ...rest, ...doing }))), 1).map((p) => ({ ...p, seat: 0 }));
    fc.assert(
      fc.property(fc.array(fighter, { minLength: 3, maxLength: 6 }), (fighters) => {
        expect(outcome(fighters.toReversed()).reverse()).toEqual(outcome(fighters));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.each(Object.entries(STUN_TICKS))("a fighter who is %s ignores input for %i ticks", (action, ticks) => {
    const table = arrange([{ action }, { x: 900 }]);
    const everything = { 0: { dx: -1, jump: true, light: true, guard: true } };
    expect(hold(table, ticks - 1, everything)[0]).toMatchObject({ action, x: 460, y: 0, facing: 1 });
    expect(hold(table, 1, everything)[0].action).toBe("slash");
  });

  test("a kill scores, and the victim comes back whole, unarmed and protected", () => {
    const table = arrange([aboutToLand("slash"), { hp: 1, massiveReady: true }]).tick();
    expect(table.state.players).toMatchObject([{ score: 1 }, { action: "dead", hp: 0 }]);
    const [, back] = hold(table, STUN_TICKS.dead);
    expect(back).toMatchObject({ action: "free", hp: MAX_HP, massiveReady: false, invulnerableTicks: 60 });
    expect(table.outcome).toBeUndefined();
  });

  test("the score limit ends the match", () => {
    const table = arrange([{ hp: 1 }, aboutToLand("slash")], { scoreLimit: 1 }).tick();
    expect(table.outcome).toEqual({ winner: 1, score: 1 });
  });

  test("a tie at the limit goes to sudden death, which a leaver loses", () => {
    const dying = { ...aboutToLand("slash"), hp: 1 };
    const table = arrange([dying, dying], { scoreLimit: 1 }).tick();
    expect([table.state.world.suddenDeath, table.outcome]).toEqual([true, undefined]);
    expect(table.run((tick) => tick.leaves.push(0)).outcome).toEqual({ winner: 1, score: 1 });
  });
});

describe("invariants", () => {
  const FAR = { x: 900 };
  const hit = { name: "hit", seat: null, data: { attacker: 0, defender: 1, damage: 0 } };

  test.each([
    [
      "frame data: seat 0 went from slash frame 3 to slash frame 6",
      { action: "slash", actionTicks: 3 },
      { actionTicks: 6 },
    ],
    ["frame data: seat 0 went from heavy frame 45 to free", { action: "heavy", actionTicks: 45 }, { action: "free" }],
    [
      "frame data: seat 0 went from slash frame 27",
      { action: "slash", actionTicks: 27 },
      { action: "slash", actionTicks: 28 },
    ],
    ["frame data: seat 0 began slash on frame 5", {}, { action: "slash", actionTicks: 5 }],
    ["active frame: seat 0 landed a blow on slash frame 4", { action: "slash", actionTicks: 3 }, {}, hit],
    ["active frame: seat 0 landed a blow on slash frame 14", { action: "slash", actionTicks: 13 }, {}, hit],
    ["active frame: seat 0 landed one slash twice", { action: "slash", actionTicks: 11, connected: true }, {}, hit],
    ["stunned: seat 0 went from hurt frame 0 to slash", { action: "hurt" }, { action: "slash", actionTicks: 0 }],
    ["stunned: seat 0 turned while staggered", { action: "staggered" }, { facing: -1 }],
    ["stunned: seat 0 ran while hurt", { action: "hurt" }, { vx: 0.5 }],
    ["stunned: seat 0 jumped while dead", { action: "dead", hp: 0 }, { vy: 13 }],
    ["massive: seat 0 began a massive that was not ready", {}, { action: "massive" }],
    ["massive: seat 0 began a massive without spending it", { massiveReady: true }, { action: "massive" }],
    ["massive: seat 0 was armed without a parry", {}, { massiveReady: true }],
    ["respawns: seat 0 has 99 hp, not 100", {}, { hp: 99 }],
    ["respawns: seat 0 is dead with 100 hp", {}, { action: "dead" }],
  ])("a planted fault is caught by %s", (message, before, planted, ...events) => {
    const table = arrange([before, FAR]);
    const tick = observe(table, () => table.tick());
    expect(broken(tick)).toEqual([]);
    Object.assign(tick.state.players[0], planted);
    tick.events.push(...events);
    expect(broken(tick)).toContainEqual(expect.stringContaining(message));
  });

  test("they hold, and all values fit, under random inputs, 0 to 2 moves a tick, and seats changing hands", () => {
    const random = createRandom(3);
    const table = new Table(game, 8, { settings: { scoreLimit: 99 } });
    let number = 0;
    const fill = (tick) => {
      const seats = new Set<number>(table.state.players.map(({ seat }) => seat));
      const changing = random() < 0.01 ? Math.floor(random() * 8) : -1;
      if (seats.delete(changing)) tick.leaves.push(changing);
      if (changing >= 0 && random() < 0.7) {
        tick.joins.push({ seat: changing, data: { name: "new" } });
        seats.add(changing);
      }
      for (const seat of [...seats].sort()) {
        for (let moves = Math.floor(random() * 3); moves > 0; moves--) {
          const input = Object.fromEntries(Object.keys(IDLE).map((key) => [key, random() < 0.04]));
          const x = table.state.players.find((fighter) => fighter.seat === seat)?.x ?? 0;
          tick.addMove(seat, ++number, { ...input, dx: x < ARENA.width * random() ? 1 : -1 });
        }
      }
    };
    for (let tick = 0; tick < 10_000; tick++) expect(broken(observe(table, () => table.run(fill)))).toEqual([]);
    expect(table.faults).toEqual([]);
    for (const name of Object.keys(game.events)) expect(count(table, name), name).toBeGreaterThan(0);
  });
});

describe("bots", () => {
  /** Each bot sees its own fighter as it is and the others `lagTicks` ago, as a client that predicts well does. */
  function play(table, profiles, ticks, lagTicks, seed = 1) {
    const random = createRandom(seed);
    const bots = profiles.map((profile, seat) => bot({ seat, profile, random }));
    const history = [structuredClone(table.state)];
    for (let tick = 0; tick < ticks; tick++) {
      const view = { state: history[Math.max(0, tick - lagTicks)], events: [], tick, send() {} };
      const inputs = bots.map((decide, seat) => decide({ ...view, self: table.state.players[seat] }));
      const result = observe(table, () => table.tick(inputs));
      expect(broken(result)).toEqual([]);
      history.push(result.state);
    }
    expect(table.faults).toEqual([]);
    return table;
  }

  test.each([
    [2, 4],
    [2, 14],
    [16, 14],
  ])("%i bots, %i ticks behind, hit, parry and riposte blind without ending the match", (seats, lagTicks) => {
    const profiles = Array.from({ length: seats }, (_, seat) => PROFILES[(seat + 1) % PROFILES.length]);
    const table = play(new Table(game, seats), profiles, 3600, lagTicks);
    const ripostes = table.events.filter(
      ({ name, seat, tick }) =>
        name === "massive" &&
        table.events.some((e) => e.name === "parry" && e.data.defender === seat && e.tick === tick - 1),
    );
    expect(ripostes.length).toBeGreaterThan(0);
    expect(count(table, "kill")).toBeGreaterThan(0);
    expect(table.outcome).toBeUndefined();
  });

  const PLACES = [{ x: 30, y: 0 }, ...PLATFORMS.map(({ left, right, y }) => ({ x: (left + right) / 2, y }))];
  test.each(PLACES.flatMap((from) => PLACES.filter((to) => to !== from).map((to) => [from, to])))(
    "a bot at %o finds and hits a fighter at %o",
    (from, to) => {
      expect(count(play(arrange([from, to]), ["casual"], 600, 10), "hit")).toBeGreaterThan(0);
    },
  );

  test("a pro outscores a casual", () => {
    let lead = 0;
    for (let seed = 1; seed <= 6; seed++) {
      const [casual, pro] = play(new Table(game, 2, { seed }), ["casual", "pro"], 3600, 8, seed).state.players;
      lead += pro.score - casual.score;
    }
    expect(lead).toBeGreaterThan(0);
  });
});
