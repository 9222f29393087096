import { expect, test } from "vitest";
import { colourOf } from "../../examples/duel/draw/paint.js";
import { ACTIONS, durationTicks } from "../../examples/duel/frames.js";
import { game } from "../../examples/duel/game.js";
import { renderer } from "../../examples/duel/renderer.js";
import { modelOf } from "../../src/game/model.js";

/** The duel's renderer on a canvas that lists its calls. Each frame returns that list. */
function recorded(width = 960, height = 540) {
  let calls = [];
  const note =
    (name) =>
    (...values) => {
      calls.push([name, ...values]);
      return { addColorStop() {} };
    };
  const pen = new Proxy({}, { get: (_target, name) => note(name), set: () => true });
  const draw = renderer({ width, height, getContext: () => pen });
  return (view) => {
    calls = [];
    draw(view);
    return calls;
  };
}

const fighter = (seat, more = {}) =>
  Object.freeze({
    ...modelOf(game).player.create(),
    seat,
    x: 100 + 40 * seat,
    facing: 1,
    grounded: true,
    hp: 80,
    ...more,
  });

function viewOf(players, more = {}) {
  const state = Object.freeze({ world: Object.freeze({ suddenDeath: false }), players: Object.freeze(players) });
  return Object.freeze({
    state,
    self: players[0],
    effects: [],
    cancelled: [],
    settings: { scoreLimit: 5 },
    tick: 0,
    timeMs: 0,
    ...more,
  });
}

const words = (calls) => calls.filter(([name]) => name === "fillText").map(([, text]) => text);

test("every tick of every action is drawn with finite numbers, on a frozen view and a canvas of any size", () => {
  for (const draw of [recorded(), recorded(7, 3000), recorded(0, 0)]) {
    for (const action of ACTIONS) {
      const ticks = Array.from({ length: durationTicks(action) + 1 }, (_, actionTicks) => actionTicks);
      const calls = draw(viewOf(ticks.map((actionTicks) => fighter(actionTicks, { action, actionTicks }))));
      expect(calls.flat().filter((value) => typeof value === "number" && !Number.isFinite(value))).toEqual([]);
    }
    expect(() => draw(viewOf([]))).not.toThrow();
  }
});

test("no two actions look alike", () => {
  const looks = ACTIONS.map((action) => JSON.stringify(recorded()(viewOf([fighter(0, { action, actionTicks: 11 })]))));
  expect(new Set(looks).size).toBe(ACTIONS.length);
});

test("sixteen fighters each have a colour, a name and a score", () => {
  const players = Array.from({ length: 16 }, (_, seat) => fighter(seat, { score: 100 + seat }));
  expect(new Set(players.map(({ seat }) => colourOf(seat))).size).toBe(16);
  const expected = players.flatMap(({ seat, score }) => [`Player ${seat + 1}`, String(score)]);
  expect(words(recorded()(viewOf(players)))).toEqual(expect.arrayContaining(expected));
});

test("an effect is drawn until it is over, or cancelled", () => {
  const players = [fighter(0), fighter(1)];
  const effects = [{ id: 7, name: "massive", seat: 0, data: {}, predicted: true }];
  const quiet = (timeMs) => recorded()(viewOf(players, { timeMs }));
  const after = (more) => {
    const draw = recorded();
    draw(viewOf(players, { effects }));
    return draw(viewOf(players, more));
  };
  expect(after({ timeMs: 50 }).length).toBeGreaterThan(quiet(50).length);
  expect(after({ timeMs: 50, cancelled: effects })).toEqual(quiet(50));
  expect(after({ timeMs: 5000 })).toEqual(quiet(5000));
});

test("the ghost and the outcome are labelled", () => {
  const players = [fighter(0), fighter(1, { name: "Bo" })];
  expect(words(recorded()(viewOf(players)))).not.toContain("server");
  expect(words(recorded()(viewOf(players, { ghost: fighter(0) })))).toContain("server");
  expect(words(recorded()(viewOf(players, { outcome: { winner: 0, score: 5 } })))).toContain("You win");
  expect(words(recorded()(viewOf(players, { outcome: { winner: 1, score: 5 } })))).toContain("Bo wins");
});
