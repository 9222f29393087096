import { balance } from "tickproof/lab";
import { writeProject } from "../support/project.js";

/**
 * A shooting range. A profile's skill is its chance to aim well, and `wind` spoils a share of the good shots.
 * Its grace period is short, since the disconnect scenario of each cell waits that out.
 */
export function rangeFiles({ points = 10, step = "", config = "", profiles = ["weak", "fair", "strong"] } = {}) {
  const source = `import { defineGame, defineMetrics, t } from "tickproof";
const game = defineGame({
  name: "range", tickRate: 20, seats: { min: 1, max: 4 }, netcode: { graceMs: 1000 },
  settings: t.struct({ wind: t.int(0, 9) }),
  input: t.struct({ aim: t.press(t.enum(["well", "badly"])) }),
  player: t.struct({ score: t.int(0, 99999) }),
  world: t.struct({}),
  events: { shot: t.struct({ by: t.seat(), well: t.bool() }), hit: t.struct({ by: t.seat(), points: t.int(0, 99) }) },
  setup: () => ({}),
  spawn: () => ({ score: 0 }),
  move(player, input, _, ctx) { if (input.aim) ctx.emit("shot", { by: player.seat, well: input.aim === "well" }); },
  step(_, ctx) {
    for (const { data } of [...ctx.events])
      if (data.well && ctx.random() >= ctx.settings.wind / 10) ctx.emit("hit", { by: data.by, points: ${points} });
    ${step}
  },
});
const profiles = ${JSON.stringify(profiles)};
const metrics = defineMetrics(game, (m) => {
  const [shots, hits] = [m.player.on("shot", "by").count(), m.player.on("hit", "by").count()];
  return { range: { shots, accuracyPct: m.percent(hits, shots), points: m.player.on("hit", "by").sum("points") } };
});
export default {
  game, profiles, metrics,
  bot: ({ profile, random }) => () => ({ aim: random() < 0.5 ? null : random() < 0.3 * (1 + profiles.indexOf(profile)) ? "well" : "badly" }),
  matrix: { settings: { wind: [0, 3, 6] }, players: [2, 3, 4], seconds: 3, qualifying: 2 },
  guards: { "range.points": { maxRisePct: 20 } },
  ${config}
};`;
  return { "tickproof.config.ts": source };
}

/** Balances the range, in a folder that has nothing installed. */
export function balanceRange(parts: Parameters<typeof rangeFiles>[0] = {}, options: object = {}) {
  return balance({ project: writeProject(rangeFiles(parts)), workers: 1, ...options });
}

export const ONE_CELL = { lineup: "2xfair", settings: { wind: 0 } };

/** Whether each of these intervals lies wholly below the next. */
export function areApart(estimates) {
  return estimates.slice(1).every((next, index) => estimates[index].high < next.low);
}

/** A metric for each profile, or for each value of a setting. */
export function marginOf(report, by: string, category: string, name: string) {
  return report.margins.filter((margin) => margin.by === by).map(({ categories }) => categories[category][name]);
}
