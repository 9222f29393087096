// What the bundler and a running program both need to know about the names of modules.
import { isBuiltin } from "node:module";

const EXTENSIONS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".json"];
const IN_PACKAGE = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)\/(?!(?:.*\/)?node_modules\/)/;

/** Native addons that only make a package faster. It has JavaScript to fall back on, so they count as not installed. */
const ACCELERATORS = [
  "bufferutil",
  "utf-8-validate",
  "msgpackr-extract",
  "cbor-extract",
  "cpu-features",
  "fsevents",
  "hiredis",
  "pg-native",
  "zlib-sync",
  "erlpack",
];

export const isAccelerator = (name: string): boolean => ACCELERATORS.includes(name);

/** Whether a machine's platform supplies this module. */
export function isSupplied(name: string): boolean {
  return isBuiltin(name) || /^node:|^node-datachannel(?:\/|$)/.test(name);
}

/** The installed package that holds a file, which is given with forward slashes. */
export function packageOf(file: string): string | undefined {
  return IN_PACKAGE.exec(file)?.[1];
}

/** The files that a path in an import may mean, likeliest first. */
export function spellingsOf(path: string): string[] {
  const sources = [path.replace(/\.([cm]?)js$/, ".$1ts"), path.replace(/\.jsx?$/, ".tsx")];
  return [path, ...sources, ...[path, `${path}/index`].flatMap((stem) => EXTENSIONS.map((end) => stem + end))];
}
