import type { CellSetup, MatchRow } from "../results/balance-report.js";
import { type Reading, sampleIn } from "./readings.js";
import { rounded } from "./statistics.js";

/** One cell of the table. A spreadsheet runs text that begins like a formula, so that gets a leading apostrophe. */
function field(value: string | number | boolean | null): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^[\s]*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  // A spreadsheet that splits at semicolons or tabs must not find a formula after one either.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""').replace(/([;\t]\s*)([=+\-@])/g, "$1'$2")}"` : text;
}

/** Matches as CSV, with one row for each player of each. A team's metrics are on each of its rows. */
export class MatchTable {
  readonly #readings: readonly Reading[];
  readonly #cells: readonly CellSetup[];
  readonly #settings: readonly string[];

  constructor(readings: readonly Reading[], cells: readonly CellSetup[]) {
    this.#readings = readings;
    this.#cells = cells;
    this.#settings = Object.keys(cells[0]?.settings ?? {});
  }

  /** Without the byte-order mark, Excel reads the file in its own code page. */
  get head(): string {
    const settings = this.#settings.map((name) => `settings.${name}`);
    const fixed = ["network", "mode", "seed", "seconds", "qualified", "failure", "seat", "profile"];
    return `\ufeff${line(["lineup", ...settings, ...fixed, ...this.#readings.map(({ path }) => path)])}`;
  }

  linesOf({ cell, seed, seconds, failure, team, players }: MatchRow): string {
    const { lineup, settings, network, mode } = this.#cells[cell] as CellSetup;
    const varied = this.#settings
      .map((name) => settings[name])
      .map((value) => (typeof value === "object" ? JSON.stringify(value) : (value as string)));
    const match = [lineup, ...varied, network, mode, seed, rounded(seconds), failure === null, failure];
    const lines = players.map(({ profile, values }, seat) => {
      const figures = this.#readings.map((reading) => {
        const [sum, weight] = sampleIn(reading.info.scope === "team" ? team : values, reading);
        return weight === 0 ? null : rounded(sum / weight);
      });
      return line([...match, seat, profile, ...figures]);
    });
    return lines.join("");
  }
}

function line(values: readonly (string | number | boolean | null)[]): string {
  return `${values.map(field).join()}\r\n`;
}
