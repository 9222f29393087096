import { ALL_CAUSES, type AnyCause } from "../../explain/explanation.js";
import type { CorrectionCounts, Report } from "../../lab/results/check-report.js";
import { tellingPatterns } from "../../lab/results/telling-patterns.js";
import { counted, figure } from "../../text/figures.js";
import type { Screen } from "./screen.js";

export const CAUSE_SENTENCES: Readonly<Record<AnyCause, string>> = {
  authority: "The server's step changed the player.",
  "stale-view": "move read a value that had since changed.",
  "remote-input": "Another player's input was guessed wrongly.",
  "input-lost": "An input never reached the server.",
  "input-late": "An input arrived after its turn.",
  "input-evicted": "An input arrived at a full queue.",
  "input-filled": "The idle input stood in for a missing one.",
  roster: "A player joined or left.",
  resync: "The client started again from a fresh state.",
  "input-reordered": "The server stepped inputs out of order, or twice.",
  wire: "A value was rounded or left out on its way.",
  "stale-snapshot": "The client applied an older snapshot after a newer one.",
  unexplained: "No replay reproduces these: a bug.",
};

/** The causes that any correction had, each with its count, the most frequent first. */
export function causesOf({ byCause }: Pick<CorrectionCounts, "byCause">): { cause: AnyCause; count: number }[] {
  return ALL_CAUSES.map((cause) => ({ cause, count: byCause[cause] ?? 0 }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}

/** The corrections by cause, and a few of their explanations. */
export function showCorrections(screen: Screen, { total, abnormal, byCause, patterns }: Report["corrections"]): void {
  if (total === null) return;
  if (total === 0) {
    screen.section("Corrections", "none");
    return;
  }
  const explained = byCause.unexplained ? `${figure(byCause.unexplained)} unexplained` : "all explained";
  screen.section("Corrections", `${figure(total)}, ${explained}, ${figure(abnormal)} abnormal`);
  const causes = causesOf({ byCause });
  const countWidth = figure(total).length;
  const nameWidth = Math.max(...causes.map(({ cause }) => cause.length));
  const countLabel = (count: number): string => `  ${figure(count).padStart(countWidth)}  `;
  for (const { cause, count } of causes) {
    const label = `${countLabel(count)}${cause.padEnd(nameWidth)}  `;
    screen.wrap(CAUSE_SENTENCES[cause], { label, labelStyle: cause === "unexplained" ? "red" : "cyan" });
  }
  const examples = tellingPatterns(patterns);
  if (examples.length > 0)
    screen.section("For example", `${examples.length} of ${counted(patterns.length, "pattern")}`);
  for (const { count, example } of examples) {
    screen.wrap(example.explanation, { label: `${countLabel(count).slice(0, -2)}× `, labelStyle: "cyan" });
  }
}
