import { type Options, stringify } from "csv-stringify/sync";
import type { CellSetup, MatchRow } from "../results/balance-report.js";
import { type Reading, sampleIn } from "./readings.js";
import { rounded } from "./statistics.js";

/**
 * Puts an apostrophe before whatever a spreadsheet would run as a formula. The library's `escape_formulas` looks only at
 * the first character, but a spreadsheet may skip white space, or split the text at semicolons and tabs.
 */
function asText(value: string): string {
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  return text.replace(/([;\t]\s*)([=+\-@＝＋－＠])/g, "$1'$2");
}

const FORMAT: Options = {
  record_delimiter: "windows",
  quoted_match: /[;\t\r\n]/,
  cast: { string: asText, boolean: String },
};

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

  /** The line of column names. Without its byte-order mark, Excel would read the file in its own code page. */
  get head(): string {
    const settings = this.#settings.map((name) => `settings.${name}`);
    const fixed = ["network", "mode", "seed", "seconds", "qualified", "failure", "seat", "profile"];
    return stringify([["lineup", ...settings, ...fixed, ...this.#readings.map(({ path }) => path)]], {
      ...FORMAT,
      bom: true,
    });
  }

  linesOf({ cell, seed, seconds, failure, team, players }: MatchRow): string {
    const { lineup, settings, network, mode } = this.#cells[cell] as CellSetup;
    const varied = this.#settings
      .map((name) => settings[name])
      .map((value) => (typeof value === "object" ? JSON.stringify(value) : (value as string)));
    const match = [lineup, ...varied, network, mode, seed, rounded(seconds), failure === null, failure];
    const rows = players.map(({ profile, values }, seat) => {
      const figures = this.#readings.map((reading) => {
        const [sum, weight] = sampleIn(reading.info.scope === "team" ? team : values, reading);
        return weight === 0 ? null : rounded(sum / weight);
      });
      return [...match, seat, profile, ...figures];
    });
    return stringify(rows, FORMAT);
  }
}
