import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { check } from "tickproof/lab";
import { writeProject } from "../support/project.js";

type Files = Record<string, string>;

/** The files of the duel, to hand to `writeProject` as they are or wrapped. */
export function duelFiles(): Files {
  return exampleFiles("duel");
}

/** The source of one of the examples. */
export function exampleFiles(example: string): Files {
  const folder = new URL(`../../examples/${example}/`, import.meta.url);
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  return Object.fromEntries(names.map((name) => [name, readFileSync(new URL(name, folder), "utf8")]));
}

/**
 * Puts a module in front of one of an example's. `source` replaces the exports that it declares, and finds the module's
 * own as `original`. A test that plants a bug this way does not depend on how the example is worded.
 */
export function wrap(files: Files, name: string, source: string): Files {
  if (files[name] === undefined) throw new Error(`There is no ${name} to wrap.`);
  const from = `"./${basename(name, ".ts")}.original.js"`;
  return {
    ...files,
    [name.replace(/\.ts$/, ".original.ts")]: files[name],
    [name]: `import * as original from ${from};\nexport * from ${from};\n${source}`,
  };
}

/** Replaces text in one file of a fixture. Throws if it is not there, so that a test cannot lose what it plants. */
export function edit(files: Files, name: string, text: string, replacement: string): Files {
  if (!files[name]?.includes(text)) throw new Error(`${name} no longer has: ${text}`);
  return { ...files, [name]: files[name].replace(text, replacement) };
}

/** A short check of these files, in a folder that has nothing installed. */
export function checkFiles(files: Files, options: object = {}) {
  return check({ project: writeProject(files), network: "wifi", matches: 2, seconds: 10, workers: 1, ...options });
}

/**
 * A game with a way to bring about each cause. `x` moves by what `move` reads, and pressing `ask` has `step` change
 * one of those things for seat 0. `move` and `step` are more source for those rules. The peer modes need `hides: false`.
 */
export function probeFiles({ netcode = {}, move = "", step = "", config = "", hides = true } = {}): Files {
  const source = `import { defineGame, t } from "tickproof";
const count = t.int(0, 1_000_000), hidden = ${hides ? "t.serverOnly(count)" : "count"};
const deed = t.enum(["push", "wind", "draught", "secret", "bonus"]);
let steps = 0;
const game = defineGame({
  name: "probe", tickRate: 60, seats: { min: 1, max: 3 }, netcode: ${JSON.stringify(netcode)},
  input: t.struct({ dx: t.int(0, 1), fire: t.press(), look: t.bool(), ask: t.press(deed) }),
  player: t.struct({ x: count, shots: count, crowd: count, secret: hidden, bonus: t.unpredicted(count) }),
  world: t.struct({ wind: count, draught: hidden, clock: count }),
  events: { asked: t.struct({ deed }), pushed: t.struct({ who: t.seat() }), cheered: t.struct({ who: t.seat() }), never: t.struct({}) },
  setup: () => ({ wind: 0, draught: 0, clock: 0 }),
  spawn: () => ({ x: 0, shots: 0, crowd: 0, secret: 0, bonus: 0 }),
  leave(_, { players }) { players[0].shots += 100; },
  move(player, input, { world, players }, ctx) {
    player.x += input.dx * (1 + world.wind + world.draught + player.secret + player.bonus);
    if (input.fire) player.shots++;
    if (input.look) player.crowd = players.length;
    if (input.ask) ctx.emit("asked", { deed: input.ask });
    ${move}
  },
  step({ world, players }, ctx) {
    steps++;
    world.clock++;
    for (const { data: { deed } } of ctx.events) {
      if (deed === "wind" || deed === "draught") world[deed] = 1;
      if (deed === "secret" || deed === "bonus") players[0][deed] = 1;
      if (deed !== "push") continue;
      players[0].x += 50;
      ctx.emit("pushed", { who: 0 });
      ctx.emit("cheered", { who: 1 });
    }
    ${step}
  },
});
export default { game, ${config} };`;
  return { "tickproof.config.ts": source };
}
