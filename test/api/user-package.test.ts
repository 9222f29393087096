import { spawnSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { writeProject } from "../support/project.js";

const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

test("a package that emits declarations can export a game and its config, and checks ours without error", () => {
  const compilerOptions = {
    ...{ strict: true, declaration: true, emitDeclarationOnly: true, skipDefaultLibCheck: true },
    ...{ module: "nodenext", lib: ["es2023", "dom"], types: ["node"], rootDir: ".", outDir: "out" },
  };
  const folder = writeProject({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["*.ts"] }),
  });
  cpSync(inRoot("starter"), folder, { recursive: true });
  // A copy, since the compiler would follow a link and name our files by their paths.
  const filter = (path) => !/\.(js|css|map)$/.test(path);
  for (const name of ["package.json", "dist"])
    cpSync(inRoot(name), join(folder, "node_modules/tickproof", name), { recursive: true, filter });
  for (const name of ["@types", "valibot"])
    symlinkSync(inRoot(`node_modules/${name}`), join(folder, "node_modules", name));
  const { status, stdout } = spawnSync(inRoot("node_modules/.bin/tsc"), ["-p", folder], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
