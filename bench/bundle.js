// What a page downloads before it plays: minified for production, each file gzipped, and without the game's own code.
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { importReleased } from "./release.js";

const ENTRY = "page.js";
const TICKPROOF = "../dist/index.js";
const unit = "kB";

/**
 * Bundles a page that uses `names` of a package, and returns the size and the modules of the files that it loads at
 * once. A plain `server`-mode game asks for no others.
 */
export async function firstLoad(names, { from = TICKPROOF, splitting = true } = {}) {
  const here = fileURLToPath(new URL(".", import.meta.url));
  const { metafile, outputFiles } = await build({
    stdin: { contents: `export { ${names} } from "${from}";`, resolveDir: here, sourcefile: ENTRY },
    absWorkingDir: here,
    outdir: "page",
    define: { "process.env.NODE_ENV": '"production"' },
    bundle: true,
    minify: true,
    format: "esm",
    splitting,
    metafile: true,
    write: false,
  });
  const { outputs } = metafile;
  const loaded = new Set(Object.keys(outputs).filter((path) => outputs[path].entryPoint === ENTRY));
  const modules = [];
  let bytes = 0;
  for (const path of loaded) {
    const { imports, inputs } = outputs[path];
    for (const other of imports) if (other.kind === "import-statement") loaded.add(other.path);
    modules.push(...Object.keys(inputs).filter((name) => inputs[name].bytesInOutput > 0));
    const file = outputFiles.find((each) => each.path.replaceAll("\\", "/").endsWith(path));
    bytes += gzipSync(file.contents, { level: 9 }).length;
  }
  return { kB: bytes / 1000, modules };
}

export async function measure() {
  const size = async (names, options) => (await firstLoad(names, options)).kB;
  const client = await size("connect, defineGame, t");
  const monitor = await size("CorrectionMonitor");
  const sdk = { from: "@colyseus/sdk" };
  return [
    {
      name: "Browser bundle: a `server`-mode client, with code splitting",
      unit,
      ours: client,
      released: (await (await importReleased("bundle.js")).firstLoad("connect, defineGame, t")).kB,
      colyseus: await size("Client, Callbacks", sdk),
      others: { "Colyseus with prediction": await size("Client, Callbacks, Predict", sdk) },
    },
    {
      name: "The same in one file, which holds every mode",
      unit,
      ours: await size("connect, defineGame, t", { splitting: false }),
    },
    { name: "Browser bundle: `CorrectionMonitor` alone", unit, ours: monitor },
  ];
}
