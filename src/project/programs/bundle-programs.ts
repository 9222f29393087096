import { join, resolve } from "node:path";
import { type BuildFailure, build, type Format, type Metafile, transform } from "esbuild";
import { UsageError } from "../../node/usage-error.js";
import { describeBuildErrors, type Fixes } from "../build-errors.js";
import { hashOfCode, withoutFolderName } from "../bundle.js";
import type { ExistingGame } from "../config/existing.js";
import type { ProgramCode, Programs } from "../program-code.js";
import { referencedAliases } from "../referenced-aliases.js";
import { isInstalled, nameOf, sourceFiles } from "../source-files.js";
import { ENTRY, HOST, META, NAMESPACE } from "../virtual-modules.js";
import { modeOf, viteEnvOf } from "../vite-env.js";
import { withoutNeedlessNaming } from "./function-names.js";
import { importersOf } from "./importers.js";
import { packageOf } from "./module-names.js";
import { checkCwd, entryOf } from "./named-files.js";
import { Packages } from "./packages.js";
import { CLASSIC } from "./page-scripts.js";
import { programAssets } from "./program-assets.js";
import { type Inclusion, programModules } from "./program-modules.js";
import { inSource, programSources, SYNTAX_TARGET } from "./program-sources.js";
import { stepFileOf } from "./step-module.js";
import type { Target } from "./target.js";

/** The largest bundle of one program. Every thread holds a copy, and every machine runs its top level. */
export const MAX_PROGRAM_BYTES = 64 * 2 ** 20;

/** A name that is assigned and not declared there: alone, as the variable of a loop, or in a pattern. */
const ASSIGNED =
  /(?<![\w$.]|\b(?:var|let|const) )[A-Za-z_$][\w$]*(?= = )|(?<=\bfor \()[\w$]+(?= (?:in|of) )|(?<=^ *\(?|\bfor \()[[{][\w$ ,.:]+[\]}](?= (?:=|of) )/gm;

const FIXES: Fixes = {
  unresolved: (specifier) => {
    const name = JSON.stringify(specifier);
    return /^[./]/.test(specifier)
      ? "Check the file's path. If the game's build makes that file, run the build first."
      : `Install it, or build it if it is a workspace package. Or in existing add alias: { ${name}: "./path/to/it.ts" }, or stub: [${name}].`;
  },
  noLoader: (file) => {
    const name = JSON.stringify(packageOf(file) ?? `./${file}`);
    return `In existing, add stub: [${name}], or alias: { ${name}: "lab/fake.ts" } for a stand-in of your own.`;
  },
};

type Env = Readonly<Record<string, string>>;

interface Built {
  readonly code: string;
  readonly map: string;
  readonly metafile: Metafile;
  readonly format: Format;
}

/** Bundles the entries of an existing game. Whatever is wrong is thrown as one UsageError. */
export async function bundlePrograms(root: string, game: ExistingGame): Promise<Programs> {
  const serverEntry = entryOf(root, "server", game.server.entry);
  const clientEntry = entryOf(root, "client", game.client.entry);
  checkCwd(root, game.server.cwd);
  const stepFile = game.step && stepFileOf(root, game.step);
  await checkDefines(game.define);
  const packages = new Packages();
  const workerFiles = new Set<string>();
  const bundle = async (entry: string, isPage: boolean, env: Env = {}): Promise<ProgramCode> => {
    const target: Target = {
      root,
      game,
      entry,
      stepFile,
      isPage,
      texts: new Map(),
      maps: new Map(),
      strict: new Set(),
      workers: new Set(),
      computing: new Set(),
      importsAsRequire: false,
    };
    const program = await bundleProgram(target, packages, env);
    for (const file of isPage ? [...target.workers].sort() : []) workerFiles.add(file);
    return program;
  };
  const server = await bundle(serverEntry, false, game.server.env);
  const client = await bundle(clientEntry, game.client.platform !== "node", game.client.env);
  const workers: ProgramCode[] = [];
  // A Worker may start others, which join the set while it is read.
  for (const file of workerFiles) workers.push(await bundle(file, true, game.client.env));
  return { server, client, workers };
}

async function bundleProgram(target: Target, packages: Packages, env: Env): Promise<ProgramCode> {
  const { root, game, entry, isPage, computing } = target;
  const includes = (game.include ?? []).length > 0;
  const buildWith = (inclusions: readonly Inclusion[]) => firstThatBuilds(target, packages, env, inclusions);
  // What is included is mostly the server's, so a page gets it only if its own code could ask for it.
  let built = includes && !isPage ? undefined : await buildWith(["none"]);
  if (built === undefined || (includes && [...computing].some((path) => !isInstalled(path, root))))
    built = await buildWith(["import-and-require", "import"]);
  if (!isPage && hasSplitPackage(built.metafile, target, packages)) {
    target.importsAsRequire = true;
    built = await buildWith(["import-and-require", "import"]);
  }

  const file = nameOf(entry, root);
  checkSize(file, built);
  const isSloppy = built.format !== "esm" || hasSloppyFile(built.metafile, target, packages);
  const body = withParents(withoutNeedlessNaming(built.code));
  const code = `${HOST}.setEnv(${JSON.stringify(await viteEnvOf(target, env))});${body}`;
  const assigned = isSloppy ? code.match(ASSIGNED)?.flatMap((each) => each.match(/[\w$]+/g) ?? []) : undefined;
  return {
    file,
    code,
    map: built.map,
    hash: hashOfCode(`${file} ${isSloppy} ${withoutFolderName(code, root)}`),
    sloppyNames: isSloppy ? [...new Set(assigned)] : null,
    importers: importersOf(built.metafile, target),
  };
}

/** If a module asks for its parent's exports, has esbuild's `require` run each module through the host. */
function withParents(code: string): string {
  if (!code.includes(`${HOST}.parentOf(`)) return code;
  return code.replace(/\(0, (cb\d*\[[^\n]*?\[0\]\])\)\(/, `${HOST}.runModule($1, `);
}

/** Only an ES module can have a top-level await, and only a script can have `with` and the like. The first failure is thrown. */
async function firstThatBuilds(
  target: Target,
  packages: Packages,
  env: Env,
  inclusions: readonly Inclusion[],
): Promise<Built> {
  let failure: UsageError | undefined;
  for (const format of ["esm", "iife"] as const) {
    for (const inclusion of inclusions) {
      try {
        return await runEsbuild(target, packages, env, inclusion, format);
      } catch (error) {
        const { errors } = error as Partial<BuildFailure>;
        if (errors?.[0] === undefined) throw error;
        failure ??= describeBuildErrors(inSource(errors[0], target), errors.length, FIXES);
        if (errors[0].detail instanceof UsageError) throw failure;
      }
    }
  }
  throw failure;
}

async function runEsbuild(
  target: Target,
  packages: Packages,
  env: Env,
  inclusion: Inclusion,
  format: Format,
): Promise<Built> {
  const { root, game, isPage } = target;
  const nodeEnv = env.NODE_ENV ?? (modeOf(env) === "production" ? "production" : "development");
  const pageDefines = {
    "process.env": `${HOST}.env`,
    "process.env.NODE_ENV": JSON.stringify(nodeEnv),
    global: "globalThis",
  };
  const { outputFiles, metafile } = await build({
    entryPoints: [ENTRY],
    absWorkingDir: root,
    // Nothing is written. The name only makes the source map's paths relative to the project.
    outfile: join(root, "tickproof-bundle.js"),
    write: false,
    bundle: true,
    format,
    platform: isPage ? "browser" : "node",
    // Node knows no "module" condition, and runs every imported module, whatever a package.json says about side effects.
    conditions: isPage ? ["module", nodeEnv] : [],
    ignoreAnnotations: !isPage,
    target: SYNTAX_TARGET,
    supported: { "dynamic-import": false },
    keepNames: true,
    define: {
      "import.meta": META,
      __dirname: `${META}.__dirname`,
      __filename: `${META}.__filename`,
      ...(isPage && pageDefines),
      ...game.define,
    },
    // The first line is the host's.
    banner: { js: " " },
    sourcemap: "external",
    metafile: true,
    legalComments: "none",
    logLevel: "silent",
    plugins: [
      programModules(target, packages, inclusion),
      referencedAliases(),
      programAssets(target),
      programSources(target),
      sourceFiles(root),
    ],
  });
  const text = (suffix: string): string => outputFiles.find((file) => file.path.endsWith(suffix))?.text ?? "";
  return { code: text(".js"), map: text(".js.map"), metafile, format };
}

async function checkDefines(defines: Env = {}): Promise<void> {
  for (const [name, value] of Object.entries(defines)) {
    await transform("", { define: { [name]: value }, logLevel: "silent" }).catch(() => {
      const isName = /^[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*$/.test(name);
      const line = `define: { ${isName ? JSON.stringify(name) : "__NAME__"}: '${JSON.stringify(value)}' }`;
      throw new UsageError(
        `existing.define cannot replace ${JSON.stringify(name)} by ${JSON.stringify(value)}. A key must be a name, and a value JSON or a name. For a string, write ${line}.`,
      );
    });
  }
}

function checkSize(file: string, { code, metafile }: Built): void {
  if (Buffer.byteLength(code) <= MAX_PROGRAM_BYTES) return;
  const bytes = new Map<string, number>();
  for (const [input, { bytesInOutput }] of Object.values(metafile.outputs).flatMap(({ inputs }) =>
    Object.entries(inputs),
  )) {
    const part = packageOf(input) ?? `./${input.replace(/\?.*/, "")}`;
    bytes.set(part, (bytes.get(part) ?? 0) + bytesInOutput);
  }
  const largest = [...bytes].sort(([, a], [, b]) => b - a).slice(0, 3);
  throw new UsageError(
    `${file} is over ${MAX_PROGRAM_BYTES / 2 ** 20} MiB with all that it imports. In existing, stub the largest parts that a match does not need: stub: [${largest.map(([part]) => JSON.stringify(part)).join(", ")}].`,
  );
}

/**
 * Whether TypeScript that compiles to CommonJS imports one build of a package, while other code requires another.
 * Under the game's own tools both get the same, and share its classes and its state.
 */
function hasSplitPackage({ inputs }: Metafile, { root }: Target, packages: Packages): boolean {
  const imports = Object.entries(inputs)
    .filter(([input]) => !input.startsWith(NAMESPACE))
    .flatMap(([input, { imports }]) => imports.map((each) => ({ ...each, from: resolve(root, input) })))
    .filter(({ original = "." }) => !original.startsWith("."));
  const required = new Map(
    imports.filter(({ kind }) => kind === "require-call").map(({ original, path }) => [original, path]),
  );
  return imports.some(
    ({ kind, original, path, from }) =>
      kind === "import-statement" && (required.get(original) ?? path) !== path && packages.compilesToRequire(from),
  );
}

function hasSloppyFile({ inputs }: Metafile, { root, texts, strict }: Target, packages: Packages): boolean {
  return Object.entries(inputs).some(([input, { format }]) => {
    if (input.endsWith(CLASSIC)) return true;
    const path = resolve(root, input);
    const isScript = path.endsWith(".cjs") || !(/\.(?:mjs|[cm]?tsx?)$/.test(path) || packages.isModule(path));
    return texts.has(path) && format !== "esm" && isScript && !strict.has(path);
  });
}
