import { UNREMOVED_SCORE } from "../../lab/plan/isolation.js";
import type { Anomaly, DetectorName } from "../../lab/results/anomalies.js";
import { type Cell, type Isolation, isOfExisting } from "../../lab/results/check-report.js";
import type { ReplayReport } from "../../lab/results/replay-report.js";
import { DETECTORS } from "../../project/config/built-in-metrics.js";
import { commaSeparated, counted, figure, rate } from "../../text/figures.js";
import { timeOf } from "./logs.js";
import type { Screen } from "./screen.js";

export const DETECTOR_NAMES: Readonly<Record<DetectorName, string>> = {
  stall: "stall",
  frozenDrain: "frozen drain",
  heldKey: "held key",
  oscillation: "oscillation",
  rotation: "rotation",
  skewGrowth: "skew growth",
};
const TITLE = "Anomalies";

/** How to turn on the detectors that did not run, in a sentence or two. */
export function idleHint(idle: readonly DetectorName[], isExisting: boolean): string {
  const unread = idle.filter((name) => name !== "skewGrowth").map((name) => DETECTOR_NAMES[name]);
  return [
    unread.length > 0 &&
      `To look for ${unread.join(", ").replace(/, ([^,]+)$/, " and $1")}, fill in the config's "detectors" (see tickproof's docs/lab.md).`,
    idle.includes("skewGrowth") &&
      (isExisting ? "Skew growth cannot be measured in an existing game." : "Skew growth needs longer matches."),
  ]
    .filter(Boolean)
    .join(" ");
}

/** What became of the seat of the player who vanished. */
function seatFate({ score, removedAfterMs, removalDueMs }: Isolation): string {
  if (removedAfterMs !== null) return `Its seat was freed after ${figure(removedAfterMs / 1000, 1)} s.`;
  const due = `${figure(removalDueMs / 1000)} s`;
  return score > UNREMOVED_SCORE
    ? `Play ended during the ${due} that its seat is kept for it.`
    : `Its seat, due to be freed after ${due}, was still held when play ended.`;
}

type LabelledCell = { readonly label: string } & Pick<Cell, "mode" | "anomalies" | "isolation">;

/** What the detectors saw, with the worst cell of each that fired, and how to turn on the rest. */
export function showAnomalies(screen: Screen, cells: readonly LabelledCell[]): void {
  const seenBy = (name: DetectorName) =>
    cells.flatMap(({ label, anomalies }) => (anomalies[name] === null ? [] : [{ label, ...anomalies[name] }]));
  const looked = DETECTORS.filter((name) => seenBy(name).length > 0);
  const fired = looked.filter((name) => seenBy(name).some(({ count }) => count > 0));
  const scored = cells.flatMap(({ label, isolation }) => (isolation === null ? [] : [{ label, ...isolation }]));
  const [worst] = scored.sort((a, b) => a.score - b.score);
  if (looked.length === 0 && worst === undefined) return;

  const where = (label: string): string => (cells.length > 1 ? ` in ${label}` : "");
  const idle = DETECTORS.filter((name) => !looked.includes(name));
  const summary = summaryOf(fired.length, looked.length);
  screen.section(TITLE, worst?.score === 100 ? `${summary}; disconnect isolation 100 of 100` : summary);
  for (const name of fired) {
    const seen = seenBy(name).sort((a, b) => b.perMin - a.perMin);
    const { label, perMin, example } = seen[0] as (typeof seen)[number];
    const total = seen.reduce((sum, { count }) => sum + count, 0);
    const phrases = [
      counted(total, "time"),
      `${cells.length > 1 ? "at worst " : ""}${rate(perMin, 2)}/min${where(label)}`,
    ];
    if (example !== null) phrases.push(`as at seed ${example.seed} tick ${example.tick} seat ${example.seat}`);
    screen.wrap(commaSeparated(phrases), { label: `  ${DETECTOR_NAMES[name]}  `, labelStyle: "yellow" });
  }
  if (idle.length > 0) screen.wrap(idleHint(idle, isOfExisting({ cells })), { label: "  ", style: "dim" });
  if (worst === undefined || worst.score === 100) return;
  const { score, label, longestGapMs, corrections, control } = worst;
  const sentences = [
    `${score} of 100${scored.length > 1 ? " at worst," : ""}${where(label)}.`,
    `When a player vanished, the others waited up to ${figure(longestGapMs)} ms for a tick and had ${counted(corrections, "correction")},`,
    `against ${figure(control.longestGapMs)} ms and ${figure(control.corrections)} with nobody gone.`,
    seatFate(worst),
  ];
  screen.wrap(sentences.join(" "), { label: "  disconnect isolation  " });
}

/** What the detectors saw in one replayed match. It shows nothing if none of them ran. */
export function showReplayedAnomalies(screen: Screen, { anomalies, existing }: ReplayReport): void {
  const looked = DETECTORS.filter((name) => anomalies[name] !== null);
  if (looked.length === 0) return;
  const fired = looked.filter((name) => anomalies[name]?.count);
  screen.section(TITLE, summaryOf(fired.length, looked.length));
  for (const name of fired) {
    const { count, example } = anomalies[name] as Anomaly;
    const first =
      example && `, first at ${existing ? timeOf(example.tick) : `tick ${example.tick}`} for seat ${example.seat}`;
    screen.wrap(`${counted(count, "time")}${first ?? ""}`, {
      label: `  ${DETECTOR_NAMES[name]}  `,
      labelStyle: "yellow",
    });
  }
}

function summaryOf(fired: number, looked: number): string {
  if (looked === 0) return "no detector ran";
  const ran = looked === DETECTORS.length ? `all ${looked}` : `${looked} of ${DETECTORS.length}`;
  return `${fired === 0 ? "none" : counted(fired, "kind")} found (${ran} detectors ran)`;
}
