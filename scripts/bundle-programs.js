// Bundles the command and the threads' entries in place. Each is hundreds of modules, which Node loads one at a time,
// and a check starts several. The library's own entry points stay as the compiler wrote them.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = new URL("../", import.meta.url);
rmSync(new URL("dist/chunks", root), { recursive: true, force: true });
await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: ["src/cli/main.ts", "src/lab/worker.ts", "src/project/trial-load.ts"],
  outbase: "src",
  outdir: "dist",
  // src/node/package.ts finds the package's root two folders above the file that holds it.
  chunkNames: "chunks/[hash]",
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "warning",
});
