import { readingsOf, sampleIn } from "./readings.js";
import type { BalanceReport } from "./report.js";
import { rounded } from "./statistics.js";

/** One cell of the table. A spreadsheet runs text that begins like a formula, so that gets a leading apostrophe. */
function field(value: string | number | boolean | null): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^[\s]*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  // A spreadsheet that splits at semicolons or tabs must not find a formula after one either.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""').replace(/([;\t]\s*)([=+\-@])/g, "$1'$2")}"` : text;
}

/** A report as CSV, with one row for each player of each match. A team's metrics are on each of its rows. */
export function csvOf({ metrics, cells, matches }: Pick<BalanceReport, "metrics" | "cells" | "matches">): string {
  const readings = readingsOf(metrics, matches);
  const settings = Object.keys(cells[0]?.settings ?? {});
  const head = [
    "lineup",
    ...settings.map((name) => `settings.${name}`),
    "network",
    "mode",
    "seed",
    "seconds",
    "qualified",
    "failure",
    "seat",
    "profile",
  ];
  const lines = [[...head, ...readings.map(({ path }) => path)].map(field).join()];
  for (const { cell: index, seed, seconds, failure, team, players } of matches) {
    const cell = cells[index] as BalanceReport["cells"][number];
    const varied = settings
      .map((name) => cell.settings[name])
      .map((value) => (typeof value === "object" ? JSON.stringify(value) : (value as string)));
    for (const [seat, { profile, values }] of players.entries()) {
      const figures = readings.map((reading) => {
        const [sum, weight] = sampleIn(reading.info.scope === "team" ? team : values, reading);
        return weight === 0 ? null : rounded(sum / weight);
      });
      lines.push(
        [
          cell.lineup,
          ...varied,
          cell.network,
          cell.mode,
          seed,
          rounded(seconds),
          failure === null,
          failure,
          seat,
          profile,
          ...figures,
        ]
          .map(field)
          .join(),
      );
    }
  }
  // Without the mark, Excel reads the file in its own code page.
  return `\ufeff${lines.join("\r\n")}\r\n`;
}
