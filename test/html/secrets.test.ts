// What a page must not hold: code that the renderer does not reach, and server-only values.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { rendererScript } from "../../src/lab/inspect/script.js";
import { RENDERER_GLOBAL } from "../../src/lab/results/inspection.js";
import { bundleProject } from "../../src/project/bundle.js";
import { InseparableError } from "../../src/project/source/slice.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { dataIn } from "./support.js";

const GAME = `defineGame({ name: "g", tickRate: 20, seats: { min: 1, max: 2 }, input: t.struct({}), player: t.struct({}),
  world: t.struct({}), setup: () => ({}), spawn: () => ({}), move() {}, step() { throw new Error("SECRET rule"); } })`;
const HEAD = `import { defineGame, t, hypot } from "tickproof"; import { defineConfig } from "tickproof/lab";
  import keys from "./keys.json"; /*! SECRET comment */ const game = ${GAME}; const bot = () => () => keys.token;`;
const esm = (rest, others = {}) => ({ "tickproof.config.ts": `${HEAD}\n${rest}`, ...others });
const using = (renderer, before = "", others = {}) =>
  esm(`${before}\nexport default defineConfig({ game, bot, ${renderer} });`, others);

test.each([
  ["inline", using(`renderer() { return hypot(12, 16); }`)],
  ["reading the game", using(`renderer: () => game.tickRate`)],
  ["given the game", using(`renderer: make(game)`, `const make = (of) => () => of.tickRate;`)],
  [
    "taking the game apart",
    using(`renderer() { const { tickRate } = game; return tickRate + max - 2; }`, `const { max } = game.seats;`),
  ],
  ["sharing a file with a key", using(`renderer: () => keys.look.size`)],
  ["in a spread", esm(`const parts = { bot, renderer: () => 20 }; export default { game, ...parts };`)],
  ["assigned later", esm(`const config = { game, bot }; config.renderer = () => 20; export default config;`)],
  [
    "beside statements",
    using(`renderer: () => 20`, `console.log(keys.token); const client = new URL("x:" + keys.token);`),
  ],
  [
    "with a table filled by a loop",
    using(`renderer: () => sizes[4]`, `const sizes = []; for (let i = 0; i < 5; i++) sizes.push(5 * i);`),
  ],
  [
    "with a registry",
    using(`renderer: () => all.get("a")`, `const all = new Map(); function add(k, v) { all.set(k, v); } add("a", 20);`),
  ],
  [
    "with items changed in place",
    using(
      `renderer: () => all[0].n`,
      `const all = [{ n: 5 }]; for (const one of all) one.n *= 2; all.forEach((one) => { one.n *= 2; });`,
    ),
  ],
  [
    "with an instance",
    using(
      `renderer: () => pen.width()`,
      `class Pen { static k = 2; w = 1; grow(n) { this.w = n; } width() { return this.w * Pen.k; } } const pen = new Pen(); pen.grow(10);`,
    ),
  ],
  [
    "with an instance filled from a list",
    using(
      `renderer: () => pen.w`,
      `class Pen { w = 0; grow(n) { this.w += n; } } const pen = new Pen(); [5, 15].forEach((n) => pen.grow(n));`,
    ),
  ],
  ["that logs", using(`renderer: () => (console.debug(), 20)`, `console.debug(keys.token);`)],
  ["with a method", using(`renderer: () => pen.width()`, `const pen = { w: 20, width() { return this.w; } };`)],
  [
    "with an enum and a namespace",
    using(`renderer: () => Size.Big + Look.more`, `enum Size { Big = 15 } namespace Look { export const more = 5; }`),
  ],
  ["with a global", using(`renderer: () => SIZE`, `globalThis.SIZE = 20; globalThis.KEY = keys.token;`)],
  [
    "from a namespace",
    esm(`import * as parts from "./parts"; export default { game, ...parts };`, {
      "parts.ts": `export const renderer = () => 20; export const join = () => "SECRET join";`,
    }),
  ],
  [
    "loaded late",
    esm(`const { renderer } = await import("./parts"); export default { game, bot, renderer };`, {
      "parts.ts": `const size = [20]; export const renderer = () => size[0]; export const other = "SECRET";`,
    }),
  ],
  [
    "in CommonJS",
    {
      "tickproof.config.cjs": `const { defineConfig } = require("tickproof/lab"); const { game, size } = require("./game.cjs"); const keys = require("./keys.json");
      module.exports = defineConfig({ game, bot: () => keys.token, renderer: () => game.tickRate + size() - keys.look.size });`,
      "game.cjs": `const { defineGame, t, hypot } = require("tickproof"); exports.game = ${GAME}; exports.size = () => hypot(12, 16);`,
    },
  ],
])("a renderer %s works in a page that has nothing else of the project", async (_, files) => {
  const keys = JSON.stringify({ token: "SECRET token", look: { size: 20, password: "SECRET password" } });
  const script = await rendererScript(await bundleProject(writeProject({ "keys.json": keys, ...files })));
  expect(script.match(/SECRET.{0,10}|sourceMappingURL/g)).toBeNull();
  expect((await runInNewContext(`${script}; ${RENDERER_GLOBAL}()`, { TextEncoder, TextDecoder }))()).toBe(20);
});

test.each([
  "const make = () => ({ game, bot, renderer: () => 20 }); export default make();",
  "const config = { game, bot }; Object.assign(config, { renderer: () => 20 }); export default config;",
])("a config whose keys cannot be told apart is not put in a page whole (%#)", async (config) => {
  const files = esm(config);
  const bundle = await bundleProject(writeProject({ "keys.json": '{ "token": "SECRET" }', ...files }));
  await expect(rendererScript(bundle)).rejects.toThrow(InseparableError);
  expect(await rendererScript(bundle, true)).toContain("SECRET");
});

const SECRETIVE = `import { defineGame, t } from "tickproof";
const hidden = t.serverOnly(t.string(20));
const word = (where) => ["HIDDEN", where].join("-");
const game = defineGame({
  name: "g", tickRate: 20, seats: { min: 1, max: 4 }, settings: t.struct({ salt: hidden }), input: t.struct({ dx: t.int(-1, 1) }),
  player: t.struct({ x: t.int(0, 99), note: hidden, cards: t.list(t.struct({ face: hidden }), 3) }),
  world: t.struct({ answer: hidden, open: t.string(20) }),
  events: { dealt: t.struct({ face: hidden }), logged: t.serverOnly(t.struct({ text: t.string(20) })) },
  outcome: t.struct({ why: hidden }),
  setup: () => ({ answer: word("world"), open: ["OPEN", "WORD"].join("-") }), spawn: () => ({ x: 50, note: word("player"), cards: [] }),
  move(p, _, { world }) { p.x = (p.x + (world.answer === "" ? 0 : 1) + (p.note === "" ? 0 : 1)) % 99; },
  step({ players, world }, { tick, emit, end }) {
    if (tick % 15 === 0 && tick < 50) players[0].cards.push({ face: word("card") });
    if (tick === 20) { emit("dealt", { face: word("event") }); emit("logged", { text: word("log") }); }
    if (tick === 55) end({ why: word("outcome") });
  },
});
export default { game, matrix: { settings: { salt: [word("a"), word("b")] } },
  invariants: { quiet: ({ players, world }) => players[0]?.cards.length !== 3 || "it was " + world.answer } };`;

test("server-only values are in no page of a run, a saved report or a recording, until --full-page asks", async () => {
  const cwd = writeProject({ "tickproof.config.ts": SECRETIVE });
  const pageOf = async (command, where = cwd) => {
    const { stdout } = await callCli(command.split(" "), { cwd: where });
    const html = readFileSync(/^Page: +(.*)$/m.exec(stdout)[1], "utf8");
    const reels = dataIn(html).inspections.inspections.map(({ log }) => inflateSync(Buffer.from(log, "base64")));
    return html + reels.join();
  };
  const secretsIn = (page) => [...new Set(page.match(/(?<=HIDDEN-)\w+/g))].sort();
  const checked = await pageOf(
    `check --network wifi --matches 1 --seconds 3 --shrink-sec 0 --workers 1 --out o --settings {"salt":"HIDDEN-setting"}`,
  );
  expect(checked).toContain("OPEN-WORD");
  expect(checked).toContain('The invariant \\"quiet\\" broke');
  const saved = JSON.parse(readFileSync(join(cwd, "o/report.json"), "utf8"));
  const recording = saved.findings.find(({ kind }) => kind === "invariant").recording;
  const elsewhere = writeProject({ "new.json": JSON.stringify(saved) });
  const pages = [checked, await pageOf(`report ${recording}`), await pageOf("report new.json", elsewhere)];
  pages.push(await pageOf("balance --matches 1 --seconds 3 --workers 1 --out b"), await pageOf("compare b b"));
  expect(pages.map(secretsIn)).toEqual(pages.map(() => []));

  // A report from 0.1.0 does not say which fields are server-only.
  writeFileSync(join(elsewhere, "old.json"), JSON.stringify({ ...saved, serverOnly: undefined }));
  expect(secretsIn(await pageOf("report old.json", elsewhere))).toEqual([]);
  expect(secretsIn(await pageOf("report o --full-page"))).toEqual(
    "card event log outcome player setting world".split(" "),
  );
});
