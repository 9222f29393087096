import { expect, test } from "vitest";
import { gameFiles, markedLines, type Parts } from "./game.js";
import { expectOneScreen, findingsOf } from "./support.js";

const QUICK = { matches: 1, seconds: 1 };
const LOCKSTEP = { ...QUICK, mode: "lockstep" } as const;
const INSTALL = {
  "exact.ts": 'import { installExactMath } from "tickproof";\ninstallExactMath();\ninstallExactMath();',
};
const IMPORT = 'import { run } from "engine";';

const packageFiles = (name: string, code: string) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, main: "index.js" }),
  [`node_modules/${name}/index.js`]: code,
});

/** A game whose `move` calls a package that has this code. */
const calling = (code: string, parts: Parts = {}): Parts => ({
  top: IMPORT,
  move: "player.vx = run(player.x, player); // <-",
  ...parts,
  files: { ...INSTALL, ...packageFiles("engine", code), ...parts.files },
});

const DEEP = "const down = (n, then) => (n === 0 ? then() : down(n - 1, then));";

test.each<[string, string, Parts]>([
  ["engine-math", "60 frames down", calling(`${DEEP}\nexport const run = (x) => down(60, () => Math.sin(x));`)],
  ["threw", "60 frames down", calling(`${DEEP}\nexport const run = () => down(60, () => null.x);`)],
  ["ambient-random", "in CommonJS", calling("exports.run = () => Math.random();")],
  ["hidden-state", "in a counter", calling("let calls = 0;\nexport function run() {\n  return calls++ % 50;\n}")],
  ["not-in-schema", "in a write", calling("export function run(x, body) {\n  body.cache = 1;\n  return 0;\n}")],
  [
    "engine-math",
    "as a package that another imports loads",
    calling('import { table } from "@maths/tables";\nexport const run = () => table[1];', {
      top: `// import "@maths/tables";\n${IMPORT} // <-`,
      move: "player.vx = run();",
      files: packageFiles("@maths/tables", "export const table = [0, 1].map((x) => Math.sin(x));"),
    }),
  ],
])("%s %s gives the user's line, and a fix that names the package", async (kind, _how, game) => {
  const findings = await findingsOf(game, QUICK);
  const [site] = markedLines(gameFiles(game));
  expect(findings).toMatchObject([{ kind, site: expect.stringMatching(/^node_modules\//), caller: { site } }]);
  const [finding] = findings;
  expect(finding.site).toContain(`/${finding.package}/`);
  expect(finding.fix).toContain(finding.package);
  expectOneScreen(finding);
});

const KEEPS = "const { sin, cbrt } = Math;\nexport const run = (x) => sin(x) + cbrt(x) / 9 + Math.pow(1.01, x);";

test("installExactMath, before the package loads, ends its errors and the game's own", async () => {
  const before = await findingsOf(calling(KEEPS), LOCKSTEP);
  expect(before).toMatchObject([{ severity: "error", fix: expect.stringContaining("Call installExactMath()") }]);
  const mended = calling(KEEPS, {
    top: `import "./exact.js";\n${IMPORT}`,
    step: "world.ball.x = Math.tanh(ctx.tick);",
  });
  const { sin } = Math;
  expect(await findingsOf(mended, LOCKSTEP)).toEqual([]);
  expect(Math.sin).toBe(sin);
});

test.each([
  ["keeps a function", KEEPS],
  ["builds a table", "const table = [Math.sin(1)];\nexport const run = () => table[0];"],
])("a call that comes after a package %s is said to be late", async (_how, code) => {
  const findings = await findingsOf(calling(code, { top: `${IMPORT}\nimport "./exact.js";` }), LOCKSTEP);
  expect(findings).toMatchObject([
    { severity: "error", fix: expect.stringContaining("came after engine took Math.sin") },
  ]);
});

test("** is still an error after installExactMath, in the game and in a package", async () => {
  const parts = { top: `import "./exact.js";\n${IMPORT}`, step: "world.ball.x = 1.01 ** ctx.tick;" };
  const findings = await findingsOf(calling("export const run = (x) => 1.01 ** x;", parts), LOCKSTEP);
  expect(findings.map(({ severity, fix }) => `${severity} ${fix}`).sort()).toEqual([
    expect.stringMatching(/^error No call can replace \*\*, so patch engine/),
    expect.stringMatching(/^error Use pow from "tickproof"/),
  ]);
});
