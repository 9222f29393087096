// Builds the page and the server into dist/, and starts the server: node examples/football/start.js
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const shared = {
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  bundle: true,
  format: "esm",
  // This repository's tsconfig.json leads "tickproof" to its sources. A game imports the built package.
  tsconfigRaw: {},
};

await Promise.all([
  build({
    ...shared,
    entryPoints: ["page/index.html", "page/style.css", "page/main.ts"],
    loader: { ".html": "copy" },
    outdir: "dist/page",
    splitting: true,
    minify: true,
  }),
  build({
    ...shared,
    entryPoints: ["server/main.ts"],
    outfile: "dist/server.js",
    platform: "node",
    packages: "external",
  }),
]);
await import("./dist/server.js");
