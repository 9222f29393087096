import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { ProgramSites } from "../../src/lab/existing/program-sites.js";
import { Runnables } from "../../src/lab/existing/runnables.js";
import { UsageError } from "../../src/node/usage-error.js";
import { bundlePrograms } from "../../src/project/programs/bundle-programs.js";
import { Machine } from "../../src/virtual/core/machine.js";
import { World } from "../../src/virtual/core/world.js";
import { GlobalObject, sharedGlobals } from "../../src/virtual/program/global-object.js";
import { writeProject } from "../support/project.js";

const SHARED = sharedGlobals([]);
/** A module that exports `add(a, b)`. */
const ADD_WASM = Buffer.from(
  "0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b",
  "hex",
);
const json = JSON.stringify;

/** Writes a project whose `main.*` is the entry of one side. */
function project(files, { side = "server", env = {}, ...config }: any = {}) {
  const root = writeProject({ "idle.mjs": "", ...files });
  const entry = Object.keys(files).find((name) => /(^|\/)main\.\w+$/.test(name));
  const sides = { server: { entry: "idle.mjs" }, client: { entry: "idle.mjs" }, [side]: { entry, env } };
  return { root, side, env, game: { name: "game", seats: { min: 1, max: 1 }, ...sides, ...config } };
}

/** Runs the entry with a bare environment. `out` has what it gave to the global `report`. */
async function run(files, config = {}, prepare = (_root: string) => {}) {
  const { root, side, env, game } = project(files, config);
  prepare(root);
  const programs = await bundlePrograms(root, game);
  const [out, blocked]: any[][] = [[], []];
  const world = new World(1, { crashed() {}, blocked: (_machine, { attempt }) => blocked.push(attempt) });
  const runnable = new Runnables(root, programs).on(side, new Machine(world, side), { seat: 3 } as any);
  const environment = (globals = {}) => {
    const global = new GlobalObject(SHARED);
    global.define({ report: (...values) => out.push(...values), ...globals });
    return { global, env, builtin: (name) => (side === "server" ? { name } : undefined) };
  };
  const started: Promise<void>[] = [];
  class Worker {
    constructor(url) {
      started.push(runnable.worker(String(url))!.run(environment()));
    }
  }
  await runnable.run(environment({ Worker }));
  await Promise.all(started);
  return { root, programs, out, blocked, require: (name) => runnable.require(environment(), name, runnable.file) };
}

const installed = (name, manifest, files) => ({
  [`node_modules/${name}/package.json`]: json({ name, ...manifest }),
  ...Object.fromEntries(Object.entries(files).map(([file, text]) => [`node_modules/${name}/${file}`, text])),
});

describe("modules", () => {
  test("each file knows where it is, and whether it is the entry", async () => {
    const { root, out } = await run({
      "main.ts": `import "./a b/lib.cjs"; export const x = await 1;
        report(require.main === module, import.meta.main, import.meta.url, import.meta.hot);`,
      "a b/lib.cjs": `#!/usr/bin/env node\n"use strict"; report(require.main === module, !module.parent, __dirname, __filename);`,
    });
    const lib = [false, false, join(root, "a b"), join(root, "a b/lib.cjs")];
    expect(out).toEqual([...lib, true, true, pathToFileURL(join(root, "main.ts")).href, undefined]);
  });

  test.each([
    ["server", ["node", "main", "server only"]],
    ["client", ["browser", "browser", undefined]],
  ])("the %s gets its own build of a package", async (side, expected) => {
    const exports = { module: "./b.js", browser: "./b.js", node: "./n.js" };
    const { out } = await run(
      {
        "main.mjs": `import a from "a"; import b from "b"; report(a, b.name, b.extra);`,
        ...installed("a", { exports }, { "b.js": `export default "browser"`, "n.js": `module.exports = "node"` }),
        ...installed(
          "b",
          { main: "m.js", browser: { "./m.js": "./b.js", "./extra.js": false } },
          {
            "m.js": `module.exports = { name: "main", ...require("./extra") }`,
            "b.js": `module.exports = { name: "browser", ...require("./extra") }`,
            "extra.js": `exports.extra = "server only"`,
          },
        ),
      },
      { side },
    );
    expect(out).toEqual(expected);
  });

  test("a workspace's files follow their own tsconfig, also through an alias, and keep their names", async () => {
    const schema = `const type = (target, key) => { Object.defineProperty(target, key, { set(value) { report(value); } }); };
      export class State { @type x = 7; static self = State; } export interface Shape {}`;
    const { out } = await run(
      {
        "main.ts": `import { State } from "common"; import { State as Other } from "other"; import { view } from "@/view";
          new State(); new Other(); report(State.name, Other.name, view.name, view());`,
        "tsconfig.json": json({ files: [], references: [{ path: "./tsconfig.app.json" }] }),
        "tsconfig.app.json": json({
          compilerOptions: { paths: { "@/*": ["./src/*"] }, jsx: "react", jsxFactory: "h" },
        }),
        "src/view.tsx": "const h = (tag) => tag; export const view = () => <p />;",
        "common/package.json": json({ main: "index.ts" }),
        "common/tsconfig.json": json({ compilerOptions: { experimentalDecorators: true } }),
        "common/index.ts": `export { State, Shape } from "./state.js";`,
        "common/state.ts": schema,
        "common/other.ts": schema,
        "node_modules/.keep": "",
      },
      { alias: { other: "common/other.ts" } },
      (root) => symlinkSync(join(root, "common"), join(root, "node_modules/common"), "junction"),
    );
    expect(out).toEqual([7, 7, "State", "State", "view", "p"]);
  });

  test("TypeScript that compiles to CommonJS shares a package with its plugins, and may call a namespace", async () => {
    const { out } = await run({
      "main.ts": `import { build } from "core"; import * as plugin from "plugin";
        class Own extends plugin {} report(build, plugin(), new Own() instanceof new plugin().constructor);`,
      ...installed(
        "core",
        { exports: { import: "./a.mjs", require: "./a.cjs" } },
        { "a.mjs": `export const build = "esm";`, "a.cjs": `exports.build = "cjs";` },
      ),
      ...installed("plugin", {}, { "index.js": `module.exports = function () { return require("core").build; };` }),
    });
    expect(out).toEqual(["cjs", "cjs", true]);
  });

  test("a function's text runs on its own", async () => {
    const { out } = await run({
      "main.ts": `function work() { const step = () => 2; function twice() { return step() * 2; } return twice(); }
        report(new Function("return (" + work + ")()")());`,
    });
    expect(out).toEqual([4]);
  });

  test("only sloppy CommonJS makes a program sloppy, and its globals stay on the machine", async () => {
    const sloppy = await run({
      "main.js":
        "leaked = 1; for (key in { a: 1 }); [p, q] = [2, 3]; with ({ w: 4 }) report(globalThis.leaked, key, q, w);",
    });
    expect(sloppy.out).toEqual([1, "a", 3, 4]);
    expect(["leaked", "key", "p", "q"].filter((name) => name in globalThis)).toEqual([]);
    expect((await run({ "main.js": "loose = 1; report(loose);" })).out).toEqual([1]);
    const mixed = {
      "main.js": `require("./strict.js");`,
      "strict.js": `"use strict"; Object.freeze({}).a = __dirname;`,
    };
    await expect(run(mixed)).rejects.toThrow(TypeError);
    await expect(run({ "main.js": `"use strict"; leaked = __dirname;` })).rejects.toThrow("leaked is not defined");
  });

  test("the probe is the machine's, and the kit needs no install", async () => {
    const { out } = await run({
      "main.mjs": `import { probe } from "tickproof/probe"; import { t } from "tickproof"; import fs from "node:fs";
        import channel from "node-datachannel"; import "./old.cjs"; report(probe.seat, typeof t, fs.name, channel.name);`,
      "old.cjs": `report(require("tickproof/probe").probe.seat);`,
    });
    expect(out).toEqual([3, 3, "object", "node:fs", "node-datachannel"]);
  });

  test("a stack leads to the line that was written", async () => {
    const { programs, out } = await run({
      "main.ts": `import "./100% b.js";\ninterface A {\n}\n\nreport(new Error(__dirname).stack as string);`,
      "100% b.js": `"use strict";\nreport(new Error(require.main === module).stack);`,
    });
    expect(out.map((stack) => new ProgramSites(programs).ofStack(stack))).toEqual([
      { site: "100% b.js:2", source: "report(new Error(require.main === module).stack);" },
      { site: "main.ts:5", source: "report(new Error(__dirname).stack as string);" },
    ]);
  });

  test("the hash does not depend on the folder, line endings or a byte-order mark", async () => {
    const files = {
      "main.ts": `import "./index.js"; import s from "./a.glsl"; import { t } from "tickproof";
        report(\`a\nb\`, s, t, import.meta.url, import.meta.glob("./*.glsl"), new URL("./a.svg", import.meta.url));`,
      "index.js": "module.exports = function () {};\n",
      "a.glsl": "a\nb",
      "a.svg": "<svg>\n</svg>",
    };
    const saved = Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
    const projects = [files, Object.fromEntries(saved)].map((each) => project(each, { side: "client" }));
    const [first, second] = await Promise.all(projects.map(({ root, game }) => bundlePrograms(root, game)));
    expect(second.client.hash).toBe(first.client.hash);
    expect(first.client.code).not.toContain(projects[0].root);
  });
});

describe("a page", () => {
  const side = "client";

  test("has Vite's variables, and none of the secrets in .env", async () => {
    const { out, programs } = await run(
      {
        "main.ts": `import "./web/env.js";`,
        "web/env.js": "report(import.meta.env, process.env.VITE_B, process.env.NODE_ENV, __DEV__); export {};",
        "web/vite.config.js": "",
        "web/.env": "SECRET=hunter2\nHOST=here\nVITE_A=ws://$HOST\nVITE_B=file\nVITE_C=base",
        "web/.env.development": "VITE_C=dev",
        "web/.env.production": "VITE_C=prod",
      },
      { side, env: { VITE_B: "config" }, define: { __DEV__: "false" } },
    );
    const vite = { BASE_URL: "/", MODE: "development", DEV: true, PROD: false, SSR: false };
    expect(out).toEqual([
      { ...vite, VITE_A: "ws://here", VITE_B: "config", VITE_C: "dev" },
      "config",
      "development",
      false,
    ]);
    expect(programs.client.code).not.toContain("hunter2");
  });

  test("imports by glob", async () => {
    const { out } = await run(
      {
        "main.ts": `const lazy = import.meta.glob<number>(["./maps/*.ts", "!**/b.ts"], { import: "size" });
          report(Object.keys(lazy), await lazy["./maps/a.ts"](), "import.meta.glob('./x')");
          report(import.meta.glob("/maps/*.ts", { eager: true, import: "size" }));
          report(import.meta.glob("~/a.*", { eager: true, query: "?raw", import: "default" }));`,
        "maps/a.ts": "export const size = 1;",
        "maps/b.ts": "export const size = 2;",
      },
      { side, alias: { "~": "./maps" } },
    );
    const eager = [{ "/maps/a.ts": 1, "/maps/b.ts": 2 }, { "/maps/a.ts": "export const size = 1;" }];
    expect(out).toEqual([["./maps/a.ts"], 1, "import.meta.glob('./x')", ...eager]);
  });

  test("imports WebAssembly, assets and styles", async () => {
    const { out } = await run(
      {
        "main.js": `import { add } from "./add.wasm"; import init from "./add.wasm?init"; import url from "./add.wasm?url";
          import png from "/a.png"; import "./a.scss"; import styles from "./a.module.css"; import shader from "./a.frag";
          report(add(1, 2), (await init()).exports.add(3, 4), url === new URL("add.wasm", import.meta.url).href);
          report(png, styles.big, shader);`,
        "add.wasm": ADD_WASM,
        "public/a.png": Uint8Array.of(0x89, 0xff, 0xfe),
        "a.scss": "$a: 1;",
        "a.module.css": ".big { top: 0 }",
        "a.frag": "void main() {}",
      },
      { side },
    );
    expect(out).toEqual([3, 7, true, expect.stringMatching(/^data:image\/png/), "big", "void main() {}"]);
  });

  test("starts Workers, which have the probe", async () => {
    const worker = (name) => `import { probe } from "tickproof/probe"; report("${name}" + probe.seat);`;
    const { out } = await run(
      {
        "src/main.ts": `import B from "./b/tick?worker"; const PATH = "/d.js";
          new Worker(new URL("./a/tick.js", import.meta.url), { type: "module" }); new B(); new Worker("c.js?v=2"); new Worker(PATH);`,
        "src/a/tick.ts": worker("a"),
        "src/b/tick.ts": worker("b"),
        "public/c.js": worker("c"),
        "public/d.js": worker("d"),
      },
      { side },
    );
    expect(out).toEqual(["a3", "b3", "c3", "d3"]);
  });
});

describe("the config", () => {
  test("stubs packages, built-in modules and files, by any spelling", async () => {
    const { out } = await run(
      {
        "main.ts": `import { Sprite } from "pixi.js/sprite"; import { spawn } from "node:child_process";
          import draw from "./src/../src/draw.js"; import * as ui from "./ui/App.vue";
          class Ship extends Sprite {} new Ship().anchor.set(1); spawn().on(); draw().more(); ui.mount(); report("done");`,
        "src/draw.ts": "throw 1;",
        "ui/App.vue": "<template />",
      },
      { stub: ["pixi.js", "child_process", "src/draw", "./ui"] },
    );
    expect(out).toEqual(["done"]);
  });

  test("an alias may wrap what it replaces", async () => {
    const { out } = await run(
      {
        "main.mjs": `import db from "./db.js"; import a from "old/part"; report(db, a);`,
        "db.js": `export default "real";`,
        "fake.ts": `import db from "./db"; export default "wrapped " + db;`,
        ...installed("new", {}, { "index.js": "", "part.js": `module.exports = "new part";` }),
      },
      { alias: { "db.js": "fake.ts", old: "new" } },
    );
    expect(out).toEqual(["wrapped real", "new part"]);
  });

  const computed = {
    "lib/main.cjs": `for (const name of ["absent", "bufferutil", "dual", "./data.json"])
        try { report(require(name)); } catch (error) { report(error.code); }
      try { report(require("./rooms/" + "a")); } catch (error) { report(error.code); }
      ((require) => report(require(1 + 1)))(String);`,
    "lib/data.json": "[1]",
    "lib/rooms/a.js": `module.exports = "room";`,
    "lib/rooms/notes.md": "# Rooms",
    ...installed("bufferutil", {}, { "index.js": "" }),
    ...installed(
      "dual",
      { exports: { import: "./a.mjs", require: "./a.cjs" } },
      { "a.mjs": `export default "esm";`, "a.cjs": `module.exports = "cjs";` },
    ),
  };
  const NONE = "MODULE_NOT_FOUND";

  test("a computed name is denied, and only an installed module is reported", async () => {
    const { out, blocked, require } = await run(computed);
    expect(out).toEqual([NONE, NONE, NONE, [1], NONE, "2"]);
    expect(blocked).toEqual(["dual", "./lib/rooms/a.js"].map((name) => ({ kind: "require", name })));
    expect(require("./data")).toBe(out[3]);
  });

  test("what is included loads, in the build that the caller would get", async () => {
    const { out, blocked } = await run(computed, { include: ["dual", "./lib/rooms"] });
    expect([out, blocked]).toEqual([[NONE, NONE, "cjs", [1], "room", "2"], []]);
    const files = {
      "main.ts": `for (const name of ["dual", "./late.js"]) report((await import(name)).default);`,
      "late.ts": "export default await 5;",
    };
    expect((await run({ ...files, ...computed }, { include: ["dual", "late.ts"] })).out).toEqual(["esm", 5]);
  });

  test("a native addon and a missing optional import fail only when they are loaded", async () => {
    const { out, blocked, programs } = await run({
      "main.ts": `// "orm" stores scores\nimport orm from "orm";
        for (const load of [orm.optional, orm.optional, orm.open]) try { load(); } catch (error) { report(error.code); }`,
      ...installed(
        "orm",
        {},
        { "index.js": `exports.open = () => require("sql"); exports.optional = () => require("pg");` },
      ),
      ...installed("sql", {}, { "index.js": `require("./a.html")`, "binding.gyp": "" }),
    });
    expect([out, blocked]).toEqual([[NONE, NONE, "ERR_DLOPEN_FAILED"], [{ kind: "native", name: "sql" }]]);
    expect(programs.server.importers.sql).toEqual({
      site: "main.ts:2",
      source: `import orm from "orm";`,
      specifier: "orm",
    });
  });

  test.each<[object, string, string]>([
    [{ server: { entry: "src/sever.ts" } }, "", 'no such file. Did you mean server: { entry: "src/server.ts" }?'],
    [{ client: { entry: "a.vue" } }, "", "not a JavaScript or TypeScript file"],
    [{ server: { entry: "main.ts", cwd: "scr" } }, "", 'Did you mean server: { cwd: "src" }?'],
    [{ alias: { db: "src/servr.ts" } }, "", 'Did you mean alias: { "db": "./src/server.ts" }?'],
    [{ include: ["absent"] }, "", 'existing.include names "absent", and there is no such file or package. Install'],
    [{ stub: ["src/servr"] }, "", 'Did you mean stub: ["./src/server.ts"]?'],
    [{ define: { URL: "ws://a b" } }, "", `define: { "URL": '"ws://a b"' }`],
    [{}, `type A = 1;\n\nimport "absent";`, 'main.ts:3: Cannot find "absent". Install it'],
    [{}, `import "./a.vue";`, 'main.ts:1: A .vue file cannot be imported as it is. In existing, add stub: ["./a.vue"]'],
    [{}, "\nlet a: = 1;", 'main.ts:2: Unexpected "="'],
    [{}, "import.meta.glob(name);", "main.ts: import.meta.glob takes only literals"],
  ])("explains %j with %j", async (config, code, message) => {
    const { root, game } = project({ "main.ts": code, "src/server.ts": "", "a.vue": "" }, config);
    const error = await bundlePrograms(root, game).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(message);
  });
});
