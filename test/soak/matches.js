// `npm run soak`: 10,000 chaos matches over the examples, their modes and several numbers of players.
// Each row is a campaign, so a run that was stopped goes on. Words choose rows: `npm run soak -- duel crawler/4`.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { check } from "../../dist/lab/index.js";
import { formatReport } from "../../dist/report/terminal/format-report.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const [TAG, DUEL, CRAWLER, ARENA] = ["test/fixtures/tag", "examples/duel", "examples/crawler", "examples/arena"];
const ALL = ["server", "lockstep", "rollback"];
/** Peers are at most 8, and cannot hide state as the arena does. */
const SERVER = ["server"];

/** The project, the players, the modes, and the matches of each mode. Cheap rows get more. */
const ROWS = [
  [TAG, 3, ALL, 400],
  [DUEL, 3, ALL, 250],
  [CRAWLER, 2, ALL, 80],
  [ARENA, 3, SERVER, 110],
  [TAG, 8, ALL, 40],
  [DUEL, 6, ALL, 30],
  [DUEL, 16, SERVER, 6],
  [CRAWLER, 4, ALL, 20],
  [CRAWLER, 1, ALL, 80],
  [ARENA, 8, SERVER, 20],
  [ARENA, 24, SERVER, 4],
  [ARENA, 2, SERVER, 110],
  [DUEL, 2, ALL, 850],
  [TAG, 2, ALL, 1500],
].map(([project, players, mode, matches], index) => {
  return { name: `${basename(project)}/${players}`, project, players, mode, matches, seed: index + 1 };
});

/** A campaign knows tickproof by its version alone, and matches that other code played must not count for this. */
function hashOfCode() {
  const hash = createHash("sha256");
  for (const folder of ["dist", "examples", TAG]) {
    const files = readdirSync(join(ROOT, folder), { recursive: true }).sort();
    for (const file of files.filter((path) => /\.[jt]s$/.test(path) && !path.includes(".tickproof")))
      hash.update(readFileSync(join(ROOT, folder, file)));
  }
  return hash.digest("hex").slice(0, 8);
}

function printRow(name, mode, ...figures) {
  console.log(name.padEnd(12) + mode.padEnd(9) + figures.map((one) => one.toLocaleString("en").padStart(13)).join(""));
}

const { values, positionals: words } = parseArgs({ options: { workers: { type: "string" } }, allowPositionals: true });
const isNamed = (row, word) => row.name === word || row.name.startsWith(`${word}/`);
const unknown = words.find((word) => !ROWS.some((row) => isNamed(row, word)));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". Name a game, or one of ${ROWS.map(({ name }) => name).join(", ")}.`);
  process.exit(2);
}

const folder = join(ROOT, ".tickproof", `soak-${hashOfCode()}`);
const totals = [0, 0, 0, 0, 0];
const failed = [];
printRow("Game/players", " Mode", "Matches", "Played (s)", "Inputs", "Corrections", "Findings");
for (const { name, project, ...options } of ROWS) {
  if (words.length > 0 && !words.some((word) => isNamed({ name }, word))) continue;
  const report = await check({
    ...options,
    project: join(ROOT, project),
    network: "chaos",
    workers: values.workers === undefined ? undefined : Number(values.workers),
    out: join(folder, name.replace("/", "-")),
  });
  const { matches, simulatedSec, inputs, corrections, findings } = report;
  const figures = [matches, Math.round(simulatedSec), inputs.sent, corrections.total, findings.length];
  printRow(name, options.mode === ALL ? " all" : " server", ...figures);
  for (const [index, figure] of figures.entries()) totals[index] += figure;
  if (report.verdict !== "pass" || findings.length > 0) failed.push(report);
}
printRow("Total", "", ...totals);
const { user, system } = process.cpuUsage();
console.log(`This run took ${((user + system) / 6e7).toFixed(1)} core-minutes. Its campaigns are in ${folder}`);
for (const report of failed) console.log(`\n${formatReport(report)}`);
process.exitCode = failed.length > 0 ? 1 : 0;
