// The speed of a whole check, from bundling the project to its report, in turns with the release.
import { join } from "node:path";
import { runLab } from "./lab-run.js";
import { against, interleaved, median, RUNS, summary } from "./measure.js";
import { VERSIONS } from "./release.js";

const DUEL = { network: "wifi", players: 2, matches: 300 };
const CHECKS = [
  { title: "the duel, 2 players, 300 matches", example: "duel", options: DUEL },
  {
    title: "the crawler, 4 players, 100 matches",
    example: "crawler",
    options: { mode: "lockstep", network: "wifi", players: 4, matches: 100 },
  },
  {
    title: "the arena, 64 players, 8 matches of 5 s",
    example: "arena",
    options: { network: "wifi", players: 64, matches: 8, seconds: 5 },
  },
];
const runs = Math.min(RUNS, 3);

/** Both versions check the release's copy of an example, so that the game is the same. */
async function speedOf(example, options, how) {
  return (await runLab("check", join(VERSIONS.released, "examples", example), options, how)).speed;
}

export async function measure() {
  const rows = [];
  for (const { title, example, options } of CHECKS) {
    const onOneCore = (root) => () => speedOf(example, { ...options, workers: 1 }, { root, oneCore: true });
    const measures = { ours: onOneCore(VERSIONS.ours), released: onOneCore(VERSIONS.released) };
    if (options === DUEL) measures.two = () => speedOf(example, { ...options, matches: 600, workers: 2 });
    const speeds = await interleaved(measures, runs);
    rows.push({ name: `check, ${title}`, unit: "times real time", ...against(speeds) });
    const gains = speeds.two?.map((speed) => speed / median(speeds.ours));
    if (gains) rows.push({ name: "The same on two workers and cores, against one", unit: "times", ...summary(gains) });
  }
  return rows;
}
