import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { initExisting } from "../../src/dev/init-existing.js";
import { Runnables } from "../../src/lab/existing/runnables.js";
import { bundlePrograms } from "../../src/project/programs/bundle-programs.js";
import { scriptTags } from "../../src/project/programs/page-scripts.js";
import { Machine } from "../../src/virtual/core/machine.js";
import { World } from "../../src/virtual/core/world.js";
import { GlobalObject, sharedGlobals } from "../../src/virtual/program/global-object.js";
import { writeProject } from "../support/project.js";
import { programOf, testWorld } from "../virtual/support.js";

/** Runs main.js on one side, and returns what it gave to the global `report` or to `console.warn`. */
async function run(side: "server" | "client", files: Record<string, string>, config = {}) {
  const root = writeProject({ "idle.mjs": "", ...files });
  const sides = { server: { entry: "idle.mjs" }, client: { entry: "idle.mjs" }, [side]: { entry: "main.js" } };
  const programs = await bundlePrograms(root, { name: "game", seats: { min: 1, max: 1 }, ...sides, ...config });
  const machine = new Machine(new World(1, { crashed() {}, blocked() {} }), side);
  const out: unknown[] = [];
  const report = (...values: unknown[]) => out.push(...values);
  const global = new GlobalObject(sharedGlobals([]));
  global.define({ report, console: { warn: report }, document: { body: {}, getElementById: (id) => `element ${id}` } });
  await new Runnables(root, programs).on(side, machine, {} as any).run({ global, env: {}, builtin: () => undefined });
  return out;
}

const page = (html: string, files = {}, config = {}) =>
  run("client", { "main.js": 'import "./www/index.html";', "www/index.html": html, ...files }, config);

describe("a page of script tags", () => {
  test("its scripts share their top-level names, with each other and with the bot", async () => {
    const out = await page('<script src="a.js"></script><SCRIPT src=/b.js?v=2></SCRIPT>', {
      "package.json": '{ "type": "module" }',
      "www/a.js": `var Kit = Kit || { a: 1 }, score
        const { lives = 3 } = {}; class Ship {}
        for (var key in Kit) { let inner = 1; }
        function tell() { return label() + score; }
        function label() { return "old"; }`,
      "www/b.js": '"use strict"; var Kit = Kit || {}; var score = 7; function label() { return "new"; }',
      "main.js": 'import "./www/index.html"; report(Kit.a, lives, Ship.name, key, typeof inner, tell(), tell.name);',
    });
    expect(out).toEqual([1, 3, "Ship", "a", "undefined", "new7", "tell"]);
  });

  test("a script sees a browser, and elements by their ids", async () => {
    const script = "report(typeof module, typeof exports, typeof require, typeof global, this === globalThis, board)";
    const out = await page(`<canvas id="board"></canvas><script>${script}</script>`);
    expect(out).toEqual([...Array(4).fill("undefined"), true, "element board"]);
  });

  test("the body has the page's markup, and a sloppy function's `this` is the page", async () => {
    const script = `(function () { this.kit = 1; })(); (function () { "use strict"; report(this); })();
      report(kit, document.body.innerHTML)`;
    const out = await page(
      `<!DOCTYPE html><html><title>a</title><body><p>b</p><script>${script}</script></body></html>`,
    );
    expect(out).toEqual([undefined, 1, "<p>b</p>"]);
    expect("kit" in globalThis).toBe(false);
  });

  test("deferred scripts run last, and comments and data do not run", async () => {
    const html = `<script type="module">report(3)</script><script defer src="d.js"></script><script>report(1)</script>
      <!-- <script>report(0)</script> --><script type="x-shader">void main</script><script src="app.js"></script>`;
    const files = { "www/d.js": "report(4)", "www/app.js": 'require("./two.js");', "www/two.js": "report(2)" };
    expect(await page(html, files)).toEqual([1, 2, 3, 4]);
  });

  test("a library comes from its installed package, and one that is absent is named", async () => {
    const sources = ["/socket.io/socket.io.js", "//cdn.example/kit-1.2.min.js", "https://cdn.example/ads.js"];
    const out = await page(sources.map((src) => `<script src="${src}"></script>`).join(""), {
      "node_modules/socket.io/client-dist/socket.io.js": 'report("io")',
      "node_modules/kit/dist/kit.js": 'report("kit")',
    });
    expect(out).toEqual([expect.stringContaining("ads.js is on another host"), "io", "kit"]);
  });

  test("a script can be stubbed, and a missing one is refused", async () => {
    const html = '<script src="a.js"></script>';
    expect(await page(html, { "www/a.js": "report(1)" }, { stub: ["./www/a.js"] })).toEqual([]);
    await expect(page(html)).rejects.toThrow('www/index.html loads the script "a.js"');
  });
});

test("a package's modules reach their parent's exports, and the files of a folder by a computed name", async () => {
  const out = await run("server", {
    "main.js": 'report(require("kit").part("one"));',
    "node_modules/kit/index.js":
      'exports.base = 40; exports.part = (name) => require("./parts/" + name); exports.part("one");',
    "node_modules/kit/parts/one.js": "module.exports = module.parent.exports.base + 2;",
    "node_modules/kit/parts/unused.js": "throw new Error('loaded');",
  });
  expect(out).toEqual([42]);
});

test("init finds a page of script tags", async () => {
  const root = writeProject({
    "src/app.js": 'require("socket.io")(4000);',
    "www/index.html": '<script src="game.js"></script>',
    "www/game.js": "io.connect();",
  });
  const { guesses, bot } = await initExisting(root);
  expect(Object.fromEntries(guesses)).toMatchObject({
    client: "www/index.html, in a browser",
  });
  expect(readFileSync(join(root, bot), "utf8")).toContain('import "../www/index.html";');
});

test("a selector follows its combinators", async () => {
  const [lab, counts] = [testWorld(), [] as number[]];
  const code = `document.body.innerHTML = '<ul id="top"><li></li><li></li><li><ul><li></li></ul></li></ul><ol><li></li></ol>';
    for (const selector of ["#top li", "#top>li", "li + li", "#top ~ ol li", "body li"])
      host.counts.push(document.querySelectorAll(selector).length);`;
  lab.browser("page", programOf(code, { counts }));
  await lab.run(10);
  expect(counts).toEqual([4, 3, 2, 1, 5]);
});

test("Node's deprecation warnings about a game stay off the terminal", async () => {
  const [lab, heard] = [testWorld(), [] as unknown[]];
  const hear = (warning: Error) => heard.push(warning.name);
  process.on("warning", hear);
  onTestFinished(() => void process.off("warning", hear));
  lab.node("server", programOf("host.heard.push(new Buffer(3).length);", { heard }));
  await lab.run(10);
  expect(heard).toEqual([3]);
});

test("an addon that has a JavaScript version is loaded as that", async () => {
  const out = await run("server", {
    "main.js": 'report(require("bufferutil"));',
    "node_modules/bufferutil/package.json": '{ "gypfile": true }',
    "node_modules/bufferutil/index.js": 'module.exports = "native";',
    "node_modules/bufferutil/fallback.js": 'module.exports = "plain";',
  });
  expect(out).toEqual(["plain"]);
});

test("in any markup, a script's text lies where it is said to", () => {
  const pieces = fc.constantFrom(
    "<script",
    "<script>",
    "</script>",
    ">",
    "<!--",
    "-->",
    " src=",
    '"',
    "a",
    "\n",
    " defer",
  );
  const holds = fc.property(fc.string({ unit: pieces, maxLength: 40 }), (html) =>
    scriptTags(html).every(({ start, text }) => html[start - 1] === ">" && html.startsWith(text, start)),
  );
  fc.assert(holds, { seed: 1, numRuns: 500 });
});
