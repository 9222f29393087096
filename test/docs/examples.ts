// Each ts block of the manual is a whole module. One that opens with `// name.ts` is that file, in its page's folder.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { writeProject } from "../support/project.js";
import { BLOCKS, type Block, ROOT, readPage } from "./pages.js";

/** A page that goes on with the files of another. */
const CONTINUES = { lab: "games" };

/** Sections whose examples have a folder apart from their page's, by heading. */
const OWN_FOLDER = {
  Detectors: "detectors",
  "Exact maths": "exact-maths",
  "Playing browser to browser": "signalling",
  "The overlay": "overlay",
  "Accepting a warning": "allow",
  "5. Keep it fixed": "recordings",
};

/** The example that has a bug on purpose. desync.test.ts finds it and fixes it, as its guide says. */
export const FAULTY = "debugging/tickproof.config.ts";

/** The game whose files a page's examples import, where the page does not show them. The others have the starter's. */
const GAME_OF = { balance: "examples/crawler", detectors: "examples/crawler" };

/** The examples that need a port or a browser. hosted.system.test.ts has a run for each. */
export const HOSTED = [
  "balance/server.ts",
  "client/main.ts",
  "hosting/members-only.ts",
  "hosting/server.ts",
  "overlay/main.ts",
  "production/main.ts",
  "production/server.ts",
  "signalling/main.ts",
  "signalling/signal.ts",
] as const;

/** What the run of a hosted example imports as well. */
const HOSTED_WITH = { "overlay/main.ts": "overlay/ghost.ts" };

/** Files that a page shows whole. Their packages are installed elsewhere, and system tests compile and run them there. */
const COPIED = [
  "test/colyseus/example/server.ts",
  "test/colyseus/example/play.ts",
  "examples/existing/ws/tickproof.config.ts",
  "examples/existing/ws/lab/bot.ts",
  "examples/existing/socketio/tickproof.config.mjs",
  "examples/existing/socketio/step.config.mjs",
].map((path) => readFileSync(join(ROOT, path), "utf8"));

export interface Example extends Block {
  readonly folder: string;
  /** The folder and the file's name. */
  readonly path: string;
  readonly isNamed: boolean;
}

export const EXAMPLES: Example[] = BLOCKS.filter(({ language }) => language === "ts").map((block) => {
  const name = /^\/\/ (\S+\.ts)\n/.exec(block.text)?.[1];
  const page = basename(block.page, ".md");
  const folder = OWN_FOLDER[block.section] ?? CONTINUES[page] ?? page;
  const path = `${folder}/${name ?? `${page}-line-${block.place.split(":")[1]}.ts`}`;
  return { ...block, folder, path, isNamed: name !== undefined };
});

const importsOf = ({ folder, text }: Example, pattern = /from "\.\/(.+)\.js"/g): string[] =>
  [...text.matchAll(pattern)].map(([, name]) => `${folder}/${name}.ts`);

function usesAsItRuns(user: Example, { path }: Example): boolean {
  if (path === `${user.folder}/tickproof.config.ts`) return user.text.includes('project: "."');
  return importsOf(user, /^import (?!type )(?:.* from )?"\.\/(.+)\.js"/gm).includes(path);
}

/** How an example is run, or undefined if nothing would run it. */
export function runOf(example: Example) {
  const { path, text, isNamed } = example;
  if (COPIED.includes(text)) return "copied";
  if (path === FAULTY) return "faulty";
  if (HOSTED.some((hosted) => hosted === path)) return "hosted";
  if (Object.values(HOSTED_WITH).includes(path) || EXAMPLES.some((other) => usesAsItRuns(other, example)))
    return "imported";
  if (!isNamed) return /^export /m.test(text) ? undefined : "snippet";
  if (path.endsWith(".test.ts")) return "script";
  return /^export (default defineConfig|const game =)/m.test(text) ? "match" : undefined;
}

/** The starter's files, with the lines that production.md says to add to its game. */
function productionFiles(): Record<string, string> {
  const [, ...added] = /In `game.ts`, add `(.+?)` and `(.+?)`/.exec(readPage("docs/production.md").prose);
  const files = ["game.ts", "bot.ts", "controls.ts", "renderer.ts", "index.html"].map((name) => {
    const text = readFileSync(join(ROOT, "starter", name), "utf8");
    return [`production/${name}`, text.replace("defineGame({", `$&${added.join("")}`)];
  });
  return Object.fromEntries(files);
}

/** The examples of one folder or of all, by path, with what they import. */
export function filesOf(folder?: string): Record<string, string> {
  const examples = EXAMPLES.filter((each) => (folder ?? each.folder) === each.folder && runOf(each) !== "copied");
  const unshown = examples.flatMap((example) =>
    importsOf(example).map((path) => {
      const source = join(ROOT, GAME_OF[example.folder] ?? "starter", `${basename(path, ".ts")}.js`);
      return [path, `export * from ${JSON.stringify(source)};\n`];
    }),
  );
  const edited = (folder ?? "production") === "production" ? Object.entries(productionFiles()) : [];
  return Object.fromEntries([...unshown, ...edited, ...examples.map(({ path, text }) => [path, text])]);
}

/** Writes files into a package that has the built tickproof and Rapier installed. Call it inside a test. */
export function install(files: Record<string, string | Uint8Array>): string {
  const root = writeProject({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(ROOT, join(root, "node_modules/tickproof"), "junction");
  symlinkSync(join(ROOT, "node_modules/@dimforge"), join(root, "node_modules/@dimforge"), "junction");
  return root;
}
