import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { configDefaults, defineConfig, mergeConfig } from "vitest/config";
import { SHORT_LIVED } from "./test/support/node-flags.js";

const inRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const [SOURCE, BUILT, PAGE] = [inRoot("src/"), inRoot("dist/"), inRoot("src/report/html/page/")];

/** Gives a test the built module for one that it names in src/. The report's page is built only as a bundle. */
function builtModule(specifier: string, importer?: string): string | null {
  if (importer === undefined || !specifier.startsWith(".")) return null;
  const path = resolve(dirname(importer), specifier);
  return path.startsWith(SOURCE) && !path.startsWith(PAGE) ? BUILT + path.slice(SOURCE.length) : null;
}

// Node parses these certificates at every start, which doubles what a start costs. No test leaves loopback.
delete process.env.NODE_EXTRA_CA_CERTS;

/** What every kind of test has. */
export const common = defineConfig({
  plugins: [{ name: "built-modules", enforce: "pre", resolveId: builtModule }],
  resolve: {
    alias: [
      { find: /^tickproof$/, replacement: `${BUILT}index.js` },
      { find: /^tickproof\/([\w/]+)$/, replacement: `${BUILT}$1/index.js` },
    ],
  },
  // The time limit only ends a test that hangs: no test measures speed.
  test: {
    // Node loads the built package itself, as it does for users. Vitest's own loader makes each imported name a getter.
    server: { deps: { external: [/\/dist\/.*\.js$/] } },
    execArgv: SHORT_LIVED,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

/** Files that test how a process or a thread starts or ends, or whose projects leave something behind in one. */
const ALONE = [
  "test/{api,project}/*.test.ts",
  "test/campaign/schedule.test.ts",
  "test/replay/debugger.test.ts",
  "test/existing/replay.test.ts",
];
const exclude = [...configDefaults.exclude, "**/*.system.test.ts"];

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      mergeConfig(common, { test: { name: "alone", include: ALONE, exclude } }),
      // Most of what a short test costs is loading and compiling the package, which these files do once between them.
      mergeConfig(common, {
        test: {
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: [...exclude, ...ALONE],
          isolate: false,
          setupFiles: ["test/support/warm-threads.ts"],
        },
      }),
    ],
  },
});
