// Prints the table of docs/performance.md. Words on the command line choose benchmarks by name.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { RUNS } from "./measure.js";
import { buildRelease, install, RELEASE } from "./release.js";

/** Each is a file here. They run in processes of their own, so that none warms or spoils the next. */
const BENCHMARKS = [
  "codec",
  "server",
  "check",
  "starter",
  "arena",
  "football",
  "bundle",
  "growth",
  "campaign",
  "balance",
  "existing",
];
const WITH_RELEASE = ["codec", "server", "check", "starter", "arena", "bundle"];
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const chosen = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
if (chosen.some((name) => !BENCHMARKS.includes(name))) {
  console.error(`error: The benchmarks are ${BENCHMARKS.join(", ")}. Name any of them, or none for all.`);
  process.exit(2);
}
function provide(folder, ...flags) {
  if (existsSync(here(`../${folder}/node_modules`))) return;
  console.error(`Installing the packages of ${folder}/.`);
  install(here(`../${folder}`), ...flags);
}
if (chosen.some((name) => name !== "existing")) provide("bench");
if (chosen.includes("existing")) provide("examples/existing", "--ignore-scripts");
if (chosen.some((name) => WITH_RELEASE.includes(name))) buildRelease();

const shown = (value) =>
  value?.toLocaleString("en-US", value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }) ?? "";

console.log(
  `Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0]?.model ?? process.arch}. Medians of ${RUNS} runs.\n`,
);
console.log(`| Measure | Unit | tickproof | Range | ${RELEASE.name} | Colyseus | Hand-written | Others |`);
console.log("| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |");
for (const name of chosen) {
  const json = execFileSync(process.execPath, ["--expose-gc", here("one.js"), name], {
    stdio: ["ignore", "pipe", 2],
    encoding: "utf8",
  });
  for (const { name: measure, unit, ours, range, released, colyseus, handWritten, others = {} } of JSON.parse(
    json.trimEnd().split("\n").at(-1),
  )) {
    const cells = [
      ...[measure, unit, shown(ours), range?.map(shown).join(" to ") ?? ""],
      ...[released, colyseus, handWritten].map(shown),
      Object.entries(others)
        .map(([peer, figure]) => `${peer} ${shown(figure)}`)
        .join("; "),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
