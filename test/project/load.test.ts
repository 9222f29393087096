import { join } from "node:path";
import { expect, test } from "vitest";
import { UsageError } from "../../src/node/usage-error.js";
import { loadProject } from "../../src/project/load.js";
import { tagFiles, writeProject } from "../support/project.js";

const CONFIG = "tickproof.config.ts";
const withKeys = (keys) => ({ [CONFIG]: `import { game } from "./game.js";\nexport default { game, ${keys} };` });
const inGame = (from, to) => ({ "game.ts": tagFiles()["game.ts"].replace(from, to) });

async function refusal(path, limitMs = undefined) {
  const error = await loadProject(path, limitMs).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
}

test("a project loads from its folder or its file, with nothing installed", async () => {
  const root = writeProject(tagFiles());
  const { config, bundle } = await loadProject(root);
  expect(config.game.name).toBe("tag");
  expect((await loadProject(join(root, CONFIG))).bundle).toEqual(bundle);
});

test("a wrong path says what is there instead", async () => {
  const root = writeProject({
    "duel/tickproof.conf.ts": "",
    "two/tickproof.config.js": "",
    [`two/${CONFIG}`]: "",
    a: "",
  });
  expect(await refusal(join(root, "deul"))).toContain('Did you mean "duel"?');
  expect(await refusal(join(root, "duel"))).toContain("If tickproof.conf.ts is the config, rename it.");
  expect(await refusal(join(root, "two"))).toContain("Remove all but one");
  expect(await refusal(join(root, "a"))).toContain("not a TypeScript or JavaScript file");
});

test.each([
  ["a syntax error", inGame("REACH = 1", "REACH = = 1"), /^game.ts:9: Unexpected "="\.\n +const REACH = = 1;$/],
  ["an impossible schema", inGame("0, SIZE, 0.01", "SIZE, 0, 0.01"), /^game.ts:11: .*t.fixed/],
  ["a wrong definition", inGame("tickRate: 60", "tickRate: 0"), /^game.ts:14: .*tickRate/],
  ["a throw", inGame("REACH = 1", "REACH = nothing"), /^game.ts:9: ReferenceError: nothing is not defined/],
  ["a thrown string", { [CONFIG]: 'throw "no";' }, /^tickproof.config.ts: loading it threw 'no'/],
  ["a stray rejection", inGame("REACH = 1", 'REACH = Promise.reject(new Error("late"))'), /^game.ts:9: late/],
  ["a misspelt import", inGame(/defineGame/g, "defineGam"), /^game.ts:1: .*Did you mean "defineGame"/],
  ["an import from the wrong entry", inGame(/defineGame/g, "defineConfig"), /Import it from "tickproof\/lab"/],
  ["an unknown entry", inGame('"tickproof"', '"tickproof/labs"'), /^game.ts:1: .*Did you mean "tickproof\/lab"/],
  ["a missing package", inGame('"tickproof"', '"physics"'), /^game.ts:1: Cannot find "physics". Install it/],
  ["CommonJS in an ES module", { [CONFIG]: "export const a = 1; module.exports = {};" }, /is an ES module: use export/],
  ["no default export", { [CONFIG]: "export const a = 1;" }, /^tickproof.config.ts: There is no default export/],
  ["a bare game", { [CONFIG]: 'export { game as default } from "./game.js";' }, /a game, not a config/],
  ["no game", { [CONFIG]: "export default {};" }, /has no game/],
  ["a game not from defineGame", { [CONFIG]: "export default { game: {} };" }, /must be what defineGame/],
  ["an unknown key", withKeys("invariant: {}"), /no key "invariant". Did you mean "invariants"/],
  ["an unknown event", withKeys('mustHappen: ["taged"]'), /Did you mean "tagged"/],
  ["a share over 100", withKeys('mustHappen: [{ event: "tagged", matchesPct: 101 }]'), /\[0\].matchesPct is 101/],
  ["a missing share", withKeys('mustHappen: [{ event: "tagged" }]'), /\[0\].matchesPct is missing/],
  ["an invariant that is no function", withKeys("invariants: { ok: true }"), /invariants.ok is true. It must be a f/],
  ["a list of invariants", withKeys("invariants: [() => true]"), /must be an object of values by name/],
  ["a repeated profile", withKeys('profiles: ["a", "a"]'), /no name twice/],
  ["a misspelt network key", withKeys("networks: { lan: { rtMs: 1 } }"), /Did you mean "rttMs"/],
  ["a built-in network's name", withKeys("networks: { chaos: { rttMs: 1 } }"), /built-in network/],
  ["an unknown setting", withKeys("settings: { size: 1 }"), /no field "size"/],
  ["an await that nothing settles", { [CONFIG]: "await new Promise(() => {});" }, /never settles/],
  ["an exit", { [CONFIG]: "process.exit(0);" }, /ended the process/],
])("%s gets one message", async (_name, files, message) => {
  expect(await refusal(writeProject({ ...tagFiles(), ...files }))).toMatch(message);
});

test.each(["for (;;);", "await 0; for (;;);", "await new Promise(() => setInterval(() => {}, 10));"])(
  "loading is given up at the limit: %s",
  async (source) => {
    expect(await refusal(writeProject({ [CONFIG]: source }), 200)).toContain("did not finish loading in 0.2 s");
  },
);

test("a project that never finishes loading is named also after one that loaded, and spoils no later load", async () => {
  const good = writeProject(tagFiles());
  for (const source of ["await new Promise(() => {});", "process.exit(0);"]) {
    await loadProject(good);
    await expect(loadProject(writeProject({ "tickproof.config.ts": source }))).rejects.toThrow(
      /never settles|ended the/,
    );
  }
  expect((await loadProject(good)).config.game.name).toBe("tag");
});
