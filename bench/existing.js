// The speed and memory of a whole check of a game that has its own netcode, from bundling it to its report.
import { runLab } from "./lab-run.js";
import { interleaved, RUNS, summary } from "./measure.js";

const GAMES = [
  { folder: "ws", title: "ws", stepConfig: "ws/step.config.ts" },
  { folder: "socketio", title: "socket.io", stepConfig: "socketio/step.config.mjs" },
  { folder: "colyseus", title: "Colyseus", stepConfig: "colyseus/step.config.ts" },
];
const TIMED = { matches: 40, seconds: 60 };
/** What a match leaves behind does not depend on its length, so these matches are short. */
const SHORT_SEC = 5;
const [FEW, MANY] = [200, 1000];

function check(folder, options) {
  return runLab(
    "check",
    `existing/${folder}`,
    { network: "wifi", players: 2, workers: 1, ...options },
    { oneCore: true },
  );
}

export async function measure() {
  const speeds = await interleaved(
    Object.fromEntries(
      GAMES.flatMap(({ folder, stepConfig }) => [folder, stepConfig]).map((path) => [
        path,
        async () => (await check(path, TIMED)).speed,
      ]),
    ),
    Math.min(RUNS, 3),
  );
  const rows = GAMES.map(({ folder, title }) => ({
    name: `check, existing game on ${title}, two clients at 60 Hz on wifi, one core, ${TIMED.matches} matches`,
    unit: "times real time",
    ...summary(speeds[folder]),
  }));
  for (const { folder, title, stepConfig } of GAMES) {
    const costs = speeds[stepConfig].map((speed, run) => 100 * (1 - speed / speeds[folder][run]));
    rows.push({
      name: `What naming the step function costs of the speed on ${title}`,
      unit: "%",
      ...summary(costs),
    });
  }
  for (const { folder, title } of GAMES) {
    const few = await check(folder, { matches: FEW, seconds: SHORT_SEC });
    const many = await check(folder, { matches: MANY, seconds: SHORT_SEC });
    rows.push({
      name: `Peak memory on ${title}, ${MANY.toLocaleString("en-US")} matches of ${SHORT_SEC} s`,
      unit: "MB",
      ours: many.peakMb,
      others: { [`${FEW} matches:`]: few.peakMb },
    });
  }
  return rows;
}
