// The released version, built from this repository's history, so that a benchmark can run it in turns with the present code.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const RELEASE = { name: "0.1.0", commit: "cdd6eef" };
const PRESENT = fileURLToPath(new URL("..", import.meta.url));
const RELEASED = join(PRESENT, "bench", ".release", RELEASE.commit);

/** The root of each version, by the name that its figures have in a row. */
export const VERSIONS = { ours: PRESENT, released: RELEASED };

/** Runs `npm ci` in a folder, with its output on standard error. */
export function install(folder, ...flags) {
  const options = { cwd: folder, stdio: ["ignore", 2, 2], shell: process.platform === "win32" };
  execFileSync("npm", ["ci", "--no-audit", "--no-fund", ...flags], options);
}

/** Checks the release out and builds it, unless that has been done. */
export function buildRelease() {
  const done = join(RELEASED, ".built");
  if (existsSync(done)) return;
  const git = (...args) => execFileSync("git", args, { cwd: PRESENT, stdio: "pipe" });
  try {
    git("cat-file", "-e", RELEASE.commit);
  } catch {
    console.error(`error: This needs commit ${RELEASE.commit}. Run it in a clone, after "git fetch --unshallow".`);
    process.exit(2);
  }
  console.error(`Building ${RELEASE.name} in bench/.release/.`);
  rmSync(RELEASED, { recursive: true, force: true });
  git("clone", "--no-checkout", PRESENT, RELEASED);
  git("-C", RELEASED, "checkout", "--detach", RELEASE.commit);
  // Its `prepare` script builds it.
  install(RELEASED);
  writeFileSync(done, "");
}

/** Imports the release's own copy of one of these files, which runs on the release's code. */
export function importReleased(file) {
  return import(pathToFileURL(join(RELEASED, "bench", file)));
}
