import { isBuiltin } from "node:module";
import { join } from "node:path";
import { type BuildFailure, type BuildOptions, type BuildResult, build, context, type Plugin } from "esbuild";
import { packageFile } from "../node/package.js";
import { describeBuildErrors } from "./build-errors.js";
import { embeddedFiles, projectFiles } from "./project-files.js";
import { HOST, META_DEFINES, NAMESPACE, PROBE, WASM_HOST } from "./virtual-modules.js";

/** The page's script. */
export interface BrowserBundle {
  readonly code: string;
  readonly map: string;
}

/** The URL path at which the page loads its script. */
export const SCRIPT_PATH = "/game.js";
/** The source map's name for the few lines that start the page. */
export const PAGE_ENTRY = "tickproof-page.js";

/** A browser cannot run TypeScript, so this names a built file, from src/ and dist/ alike. */
const built = (path: string): string => packageFile(`dist/${path}`);

const OWN_MODULES = new Map([
  ["tickproof", built("index.js")],
  ["tickproof/overlay", built("overlay/index.js")],
  [PROBE, built("probe/index.js")],
  ["tickproof/lab", built("project/config/config.js")],
]);

/** Supplies `import.meta` on a page, for the declarations that `sourceFiles` adds. */
const BANNER = `const ${HOST} = { meta: (file) => ({ url: new URL(file, location.origin).href, filename: "/" + file, dirname: ("/" + file).replace(/\\/[^/]*$/, "") }), modules: {} };`;

/** Bundles a project into the page now, and again whenever one of its files changes. Returns the function that stops watching. */
export async function watchBrowserBundle(
  project: { root: string; configFile: string },
  onBuilt: (result: BrowserBundle | Error) => Promise<void>,
): Promise<() => Promise<void>> {
  const named = new Set<string>();
  const report: Plugin = {
    name: "report",
    setup: (build) => build.onEnd((result) => onBuilt(bundleOf(result, project.root, named))),
  };
  const options = optionsFor(project.root, project.configFile, "dev/play/page/main.js");
  const builder = await context({
    ...options,
    plugins: [browserModules(), ...projectFiles(project.root, named, true), report],
  });
  await builder.watch();
  return () => builder.dispose();
}

/** Bundles a project once, into a page whose `startPage` is in `entry`, a built file of this package. Throws a UsageError. */
export async function bundleForBrowser(
  project: { root: string; configFile: string },
  entry: string,
): Promise<BrowserBundle> {
  const options = optionsFor(project.root, project.configFile, entry);
  const named = new Set<string>();
  const plugins = [browserModules(), ...projectFiles(project.root, named, true)];
  const result = bundleOf(
    await build({ ...options, plugins }).catch((failure: BuildFailure) =>
      failure.errors ? failure : Promise.reject(failure),
    ),
    project.root,
    named,
  );
  if (result instanceof Error) throw result;
  return result;
}

function optionsFor(root: string, configFile: string, entry: string): BuildOptions {
  // The config is imported late, so that the page is there to show what it throws.
  const contents = `import { startPage } from ${JSON.stringify(built(entry))};
import { pageWasmHost } from ${JSON.stringify(built("project/page-wasm.js"))};
${WASM_HOST} = pageWasmHost;
startPage(() => import(${JSON.stringify(configFile)}));`;
  return {
    stdin: { contents, resolveDir: root, sourcefile: PAGE_ENTRY },
    absWorkingDir: root,
    outfile: join(root, "tickproof-page.bundle.js"),
    write: false,
    bundle: true,
    format: "esm",
    platform: "browser",
    target: "es2022",
    // As on the server, every imported module runs.
    ignoreAnnotations: true,
    // The server's environment may hold secrets.
    define: { ...META_DEFINES, "process.env": "{}" },
    banner: { js: BANNER },
    sourcemap: "external",
    logLevel: "silent",
  };
}

function bundleOf(
  { errors, outputFiles = [] }: Pick<BuildResult, "errors"> & Partial<BuildResult>,
  root: string,
  named: ReadonlySet<string>,
): BrowserBundle | Error {
  if (errors[0] !== undefined) return describeBuildErrors(errors[0], errors.length);
  const text = (suffix: string): string => outputFiles.find((file) => file.path.endsWith(suffix))?.text ?? "";
  // The files go on the banner's line, so that the source map still fits.
  const code = text(".js").replace(BANNER, () => `${BANNER} ${HOST}.files = ${embeddedFiles(named, root)};`);
  return { code: `${code}//# sourceMappingURL=${SCRIPT_PATH}.map\n`, map: text(".js.map") };
}

function browserModules(): Plugin {
  return {
    name: "browser-modules",
    setup(build) {
      build.onResolve({ filter: /^[a-z_]/ }, ({ path }) => {
        const own = OWN_MODULES.get(path);
        if (own !== undefined) return { path: own };
        return isBuiltin(path) ? { path: `node:${path.replace(/^node:/, "")}`, namespace: NAMESPACE } : undefined;
      });
      build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path }) => ({
        contents: `module.exports = require("./stand-in.js").standIn(${JSON.stringify(path)}, require("./page-wasm.js").wasmReaders(${HOST}.files));`,
        resolveDir: built("project"),
      }));
    },
  };
}
