import { defineGame, t } from "tickproof";
import { expect, test } from "vitest";
import duel from "../../examples/duel/tickproof.config.js";
import { InputSampler } from "../../src/client/input/input-sampler.js";
import { PageKeys } from "../../src/client/input/keys.js";
import { defaultControls } from "../../src/dev/play/default-controls.js";
import { legendOf } from "../../src/dev/play/legend.js";
import { modelOf } from "../../src/game/model.js";
import { checkConfig } from "../../src/project/config/check-config.js";

const gameWith = (fields) =>
  defineGame({
    name: "keys",
    tickRate: 30,
    seats: { min: 1, max: 2 },
    input: t.struct(fields),
    player: t.struct({ x: t.int(0, 1) }),
    world: t.struct({}),
    setup: () => ({}),
    spawn: () => ({ x: 0 }),
    move() {},
    step() {},
  });

const lines = (config) => legendOf(config).map(({ keys, does }) => `${keys.join(" ")}: ${does}`);

test("the legend says what a project's own controls do", () => {
  expect(lines({ ...duel, controlLabels: undefined })).toEqual([
    "A ←: dx −1",
    "D →: dx +1",
    "W ↑ Space: jump",
    "S ↓: down",
    "J Z: light",
    "K X: heavy",
    "L C: guard",
  ]);
});

const labelled = gameWith({
  dx: t.int(-1, 1),
  stick: t.struct({ y: t.int(-1, 1), spin: t.f32() }),
  buy: t.press(t.enum(["bow", "axe"])),
  holds: t.set(t.enum(["lamp", "rope"]), 2),
  aim: t.angle(8),
  fire: t.press(),
});

test("labels name a field, a direction or a member, and the rest keeps its own name", () => {
  const controlLabels = {
    dx: ["left", "right"],
    stick: { spin: "turn" },
    buy: { axe: "buy an axe" },
    holds: { rope: "climb" },
    aim: "look",
  };
  checkConfig({ game: labelled, controlLabels });
  expect(lines({ game: labelled, controlLabels })).toEqual([
    "A ←: left",
    "D →: right",
    "W ↑: stick.y −1",
    "S ↓: stick.y +1",
    "Q E: turn",
    "1: buy bow",
    "2: buy an axe",
    "Space: holds lamp",
    "J: climb",
    "K: fire",
    "Pointer: look",
  ]);
});

test("keys with the same label share an entry", () => {
  expect(lines({ game: labelled, controlLabels: { dx: "fly", stick: "fly" } })[0]).toBe("A ← D → W ↑ S ↓ Q E: fly");
});

test.each([
  [{ fier: "shoot" }, /controlLabels: the input has no field "fier".*"fire"/],
  [{ stick: { x: "roll" } }, /controlLabels.stick: the input has no field "x"/],
  [{ buy: { bwo: "bow" } }, /controlLabels.buy has no member "bwo"/],
  [{ dx: ["left"] }, /controlLabels.dx is .* or one for each direction/],
  [{ dx: ["left", 2] }, /controlLabels.dx\[1\] is 2\. It must be a text/],
  [{ fire: ["a", "b"] }, /controlLabels.fire is .* a text of 1 to 40 characters\.$/],
  [{ fire: " " }, /a text of 1 to 40 characters/],
  [{ fire: "x".repeat(41) }, /a text of 1 to 40 characters/],
  ["fire", /controlLabels is "fire"/],
])("the labels %j are refused", (controlLabels, message) => {
  expect(() => checkConfig({ game: labelled, controlLabels })).toThrow(message);
});

test("a key on which the controls throw costs the legend no other key", () => {
  const controls = (keys) => ({ dx: keys.held("KeyA") ? window.dx : 0, fire: keys.pressed("Space") });
  expect(lines({ game: labelled, controls })).toEqual(["Space: fire"]);
});

test("each kind of field gets keys, or the pointer", () => {
  const game = gameWith({
    throttle: t.fixed(-0.5, 1, 0.25),
    stick: t.struct({ x: t.int(-1, 1), spin: t.f32() }),
    fire: t.press(),
    brake: t.fixed(0, 1, 0.5),
    buy: t.press(t.enum(["bow", "axe"])),
    aim: t.angle(8),
    note: t.string(4),
  });
  expect(lines({ game }).sort()).toEqual([
    "1: buy bow",
    "2: buy axe",
    "A ←: stick.x −1",
    "D →: stick.x +1",
    "E: stick.spin +1",
    "J: brake +1",
    "Pointer: aim",
    "Q: stick.spin −1",
    "S ↓: throttle −0.5",
    "Space: fire",
    "W ↑: throttle +1",
  ]);
});

test("fields named for a direction get that direction's keys", () => {
  expect(lines({ game: gameWith({ left: t.bool(), up: t.bool() }) })).toEqual(["A ←: left", "W ↑: up"]);
});

test("no key serves two fields, however many there are", () => {
  const legend = legendOf({
    game: gameWith(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`b${n}`, t.bool()]))),
  });
  expect(legend.length).toBeGreaterThan(20);
  expect(legend.filter(({ does }) => does.includes(","))).toEqual([]);
});

test("a key that stays down presses once, and holds throughout", () => {
  const game = gameWith({ fire: t.press(), run: t.bool() });
  const model = modelOf(game);
  const sampler = new InputSampler(model, defaultControls(game.input));
  for (const code of ["Space", "KeyJ"]) sampler.keys.latch.down(code);
  expect(sampler.sample(model.player.create())).toEqual({ fire: true, run: true });
  expect(sampler.sample(model.player.create())).toEqual({ fire: false, run: true });
});

test("controls that need a browser have no legend, and controls that are no function are refused", () => {
  const game = gameWith({ fire: t.press() });
  expect(legendOf({ game, controls: () => ({ fire: window.fire }) })).toEqual([]);
  expect(() => checkConfig({ game, controls: {} })).toThrow("It must be a function: (keys, self) => input.");
});

test.each([
  ["w", '"KeyW"'],
  ["W", '"KeyW"'],
  ["Keyw", '"KeyW"'],
  ["1", '"Digit1"'],
  ["Key1", '"Digit1"'],
  [" ", '"Space"'],
  ["space", '"Space"'],
  ["SPACE", '"Space"'],
  ["Up", '"ArrowUp"'],
  ["Esc", '"Escape"'],
  ["/", '"Slash"'],
  ["Shift", '"ShiftLeft" or "ShiftRight"'],
  ["LeftCtrl", '"ControlLeft"'],
  ["mouse0", '"Mouse0"'],
])("the key %j is refused, for %s", (name, codes) => {
  expect(() => new PageKeys().pressed("KeyZ", name)).toThrow(`does not exist: "${name}" (use ${codes}). `);
});

test("a name with no likely meaning is refused by its shape", () => {
  for (const name of ["é", "jump", "Arrow Up", "constructor"]) {
    expect(() => new PageKeys().held(name)).toThrow(`"${name}". Keys go by KeyboardEvent.code`);
  }
});

test("no real code is refused, however rare", () => {
  const codes =
    `KeyA Digit0 Space Enter Tab End ShiftLeft ControlRight AltRight MetaLeft OSLeft ArrowUp F1 F24 Fn FnLock
    Numpad0 NumpadEnter NumpadMemoryAdd IntlRo IntlBackslash Lang1 KanaMode Convert Help Select Open Again Cut Props Hyper
    Super Turbo Abort Power BrowserBack LaunchApp2 AudioVolumeUp VolumeUp Unidentified Mouse0 Mouse2 Mouse4`.split(
      /\s+/,
    );
  expect(new PageKeys().held(...codes, "")).toBe(false);
});

test("the legend names all wrong codes at once, also those behind another key", () => {
  const controls = (keys) => ({ dx: keys.axis("a", "d"), fire: keys.held("KeyF") && keys.held("Shift") });
  expect(() => legendOf({ game: gameWith({ dx: t.int(-1, 1), fire: t.bool() }), controls })).toThrow(
    'keys that do not exist: "a" (use "KeyA"), "d" (use "KeyD"), "Shift" (use "ShiftLeft" or "ShiftRight").',
  );
});
