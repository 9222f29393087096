import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { format, promisify } from "node:util";
import { transformSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { planBalance } from "../../src/lab/balance/plan.js";
import { programOf } from "../../src/lab/machine/program.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import { specAt } from "../../src/lab/plan/specs.js";
import { bundleProject } from "../../src/project/bundle.js";
import { checkConfig } from "../../src/project/config/check-config.js";
import { checkFiles, wrap } from "../lab/support.js";
import { EXAMPLES, filesOf, install, runOf } from "./examples.js";
import { BLOCKS, PAGES, ROOT } from "./pages.js";

const runBy = (run: string) => EXAMPLES.filter((example) => runOf(example) === run);

test("every block is of a kind that is checked, and every example is in a run", () => {
  expect(PAGES.filter(({ prose }) => /```|^ *~~~/m.test(prose)).map(({ page }) => page)).toEqual([]);
  expect(BLOCKS.filter(({ language }) => !["ts", "sh", "json", "nginx", "text"].includes(language))).toEqual([]);
  expect(runBy(undefined).map(({ place }) => place)).toEqual([]);
  expect(new Set(EXAMPLES.map(({ path }) => path)).size).toBe(EXAMPLES.length);
});

test("every piece of JSON parses", () => {
  const inProse = PAGES.flatMap(({ prose }) => [...prose.matchAll(/`(\[?\{ ?"[^`]*)`/g)].map(([, text]) => text));
  const inBlocks = BLOCKS.filter(({ language }) => language === "json").map(({ text }) => text);
  const inCommands = BLOCKS.flatMap(({ text }) => [...text.matchAll(/'(\[?\{ ?".*?)'/g)].map(([, json]) => json));
  const pieces = [...inProse, ...inBlocks, ...inCommands];
  expect(pieces).not.toEqual([]);
  for (const text of pieces) expect(() => JSON.parse(text), text).not.toThrow();
});

test("every example compiles against the built package, and a type is what the comment under it says", () => {
  const files = Object.entries(filesOf()).map(([path, text]) => [
    path,
    text.replace(/^type (\w+) = .*\n\/\/ (\{.*\})$/gm, "$&\n((a: $1): $2 => a) satisfies (a: $2) => $1;"),
  ]);
  const compilerOptions = {
    target: "ES2022",
    lib: ["ES2023", "DOM"],
    module: "NodeNext",
    noEmit: true,
    skipLibCheck: true,
    strict: true,
    noUncheckedIndexedAccess: true,
    verbatimModuleSyntax: true,
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
  };
  const cwd = install({ ...Object.fromEntries(files), "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

/** Makes assertions of the comments `// 5`, `// true`, `// x is 1` and `// prints 40 8` at the end of a statement. */
function withClaims(text: string): string {
  return text
    .replace(/^(const (\w+) = .*;) \/\/ (-?[\d.]+|true|false)\b.*$/gm, "$1 claim($2, $3);")
    .replace(/^(.*); \/\/ (-?[\d.]+|true|false)\b.*$/gm, "claim($1, $2);")
    .replace(/; \/\/ (\w+) is (-?[\d.]+)$/gm, "; claim($1, $2);")
    .replace(/; \/\/ prints (.*)$/gm, '; claim(printed(), "$1");');
}

test.each(runBy("snippet"))("$place does what its comments say", async ({ path, folder, text }) => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => {
    vi.unstubAllGlobals();
    log.mockRestore();
  });
  vi.stubGlobal("printed", () => log.mock.calls.map((words) => format(...words)).join("\n"));
  vi.stubGlobal("claim", (actual, said) =>
    expect(actual).toEqual(typeof said === "number" ? expect.closeTo(said, 9) : said),
  );
  const root = install({ ...filesOf(folder), [path]: withClaims(text) });
  await expect(import(join(root, path))).resolves.toBeDefined();
});

/** What a script finds in its folder: the recording of a fault, and the fixed game under the recording's name. */
const recordingFiles = () => ({
  "recordings/test/bug.tpr": readFileSync(join(ROOT, "test/formats/1/check/1-ambient-random.tpr")),
  "recordings/my-game/tickproof.config.ts": `import { defineGame } from "tickproof";
    import config from ${JSON.stringify(join(ROOT, "starter/tickproof.config.ts"))};
    export default { ...config, game: defineGame({ ...config.game, name: "coins" }) };`,
});

test.each(runBy("script"))("$place passes", async ({ folder, text }) => {
  const script = { [`${folder}/run.mjs`]: transformSync(text, { loader: "ts" }).code };
  const cwd = join(install({ ...filesOf(folder), ...recordingFiles(), ...script }), folder);
  expect(await promisify(execFile)(process.execPath, ["run.mjs"], { cwd })).toEqual({ stdout: "", stderr: "" });
});

test.each(runBy("match"))("$place plays a match with no fault", async ({ path, folder, text }) => {
  const isGame = !text.includes("export default");
  const wrapper = `import { game } from "./${basename(path)}"; export default { game };`;
  const root = install({ ...filesOf(folder), [`${folder}/wrapper.ts`]: wrapper });
  const program = await programOf(await bundleProject(join(root, isGame ? `${folder}/wrapper.ts` : path)));
  const { config } = program;
  checkConfig(config);
  // A cell of `balance` has the audit of a check, and runs the metrics and the detectors too.
  const [network = "wifi"] = Object.keys(config.networks ?? {});
  const definesRules = text.includes("events:");
  const { cells } = planBalance({ network, seconds: definesRules ? 20 : 3 }, config);
  const { faults, events, ticks } = await runMatch(program, { ...specAt(cells[0].plan, 0), closeUp: false });
  expect(faults).toEqual([]);
  expect(ticks).toBeGreaterThan(config.game.tickRate);
  if (definesRules) expect(Object.keys(config.game.events).filter((name) => !(events[name] > 0))).toEqual([]);
  if (config.controls === undefined) return;
  const input = config.controls({ axis: () => 1, pressed: () => true, held: () => true });
  expect(Object.values(input)).toSatisfy((values) => values.length > 0 && values.every(Boolean));
});

test("the guide's wrapped step function fails once it keeps something outside its state", async () => {
  const leaky = wrap(
    filesOf("existing-game"),
    "existing-game/pong.ts",
    `let rallies = 0;
    export function advance(pong, inputs) {
      const { speed } = pong.ball;
      original.advance(pong, inputs);
      if (pong.ball.speed !== speed) pong.ball.speed *= 1 + ++rallies / 100;
    }`,
  );
  const files = Object.fromEntries(Object.entries(leaky).map(([path, text]) => [basename(path), text]));
  expect((await checkFiles(files, { matches: 1, shrinkSec: 0 })).findings).toMatchObject([
    { kind: "hidden-state", site: expect.stringContaining("pong.ts") },
  ]);
});
