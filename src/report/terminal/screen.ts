import { escapeControls, fill } from "../../text/figures.js";

/** How the terminal shows text. */
export interface FormatOptions {
  /** Default: false. */
  readonly color?: boolean;
  /** Default: 80. */
  readonly columns?: number | undefined;
  /** What starts tickproof in the user's shell. Default: "tickproof". */
  readonly launcher?: string;
}

const STYLES = { bold: "1", dim: "2", red: "1;31", green: "1;32", yellow: "1;33", cyan: "36" } as const;
/** A colour or weight. */
export type Style = keyof typeof STYLES;

/** Prose is hard to read outside these widths. */
const MIN_COLUMNS = 40;
const MAX_COLUMNS = 100;

/** What opens a block. Its later lines are indented to match. */
export interface Layout {
  readonly label?: string;
  readonly labelStyle?: Style | undefined;
  readonly style?: Style | undefined;
}

/** Collects lines. All text passes through `line`, so none can reach the terminal unescaped. */
export class Screen {
  readonly launcher: string | undefined;
  readonly #lines: string[] = [];
  readonly #color: boolean;
  readonly #columns: number;

  constructor({ color = false, columns, launcher }: FormatOptions) {
    this.launcher = launcher;
    this.#color = color;
    this.#columns = Math.min(Math.max(columns || 80, MIN_COLUMNS), MAX_COLUMNS);
  }

  /** One line, however long, so that it can be copied. */
  line(text: string, { label = "", labelStyle, style }: Layout = {}): void {
    this.#lines.push(this.#paint(label, labelStyle) + this.#paint(text, style));
  }

  /** Prose, or a list of phrases that each stay whole, wrapped to the screen. */
  wrap(text: string | readonly string[], layout: Layout = {}): void {
    const indent = escapeControls(layout.label ?? "").length;
    const words = (typeof text === "string" ? text.split(" ") : text).map(escapeControls);
    fill(words, this.#columns - indent).forEach((line, index) => {
      this.line(line, index === 0 ? layout : { label: " ".repeat(indent), style: layout.style });
    });
  }

  /** A heading after a blank line, with a remark beside it. */
  section(title: string, remark: string, labelStyle: Style = "bold"): void {
    this.blank();
    this.wrap(remark, { label: `${title}  `, labelStyle });
  }

  /** Names down the left and figures to the right, under dimmed headings. */
  table(headings: readonly (readonly string[])[], rows: readonly (readonly string[])[]): void {
    const all = [...headings, ...rows].map((row) => row.map(escapeControls));
    const widthOf = (column: number): number => Math.max(...all.map((row) => row[column]?.length ?? 0));
    all.forEach((row, index) => {
      const cells = row.map((cell, column) =>
        column === 0 ? cell.padEnd(widthOf(0)) : cell.padStart(widthOf(column)),
      );
      this.line(cells.join("  ").trimEnd(), { label: "  ", style: index < headings.length ? "dim" : undefined });
    });
  }

  blank(): void {
    this.#lines.push("");
  }

  toString(): string {
    return `${this.#lines.join("\n")}\n`;
  }

  #paint(text: string, style: Style | undefined): string {
    const safe = escapeControls(text);
    return this.#color && style !== undefined && safe !== "" ? `\x1b[${STYLES[style]}m${safe}\x1b[0m` : safe;
  }
}

/** Phrases for `Screen.wrap`, with commas between them. */
export function commaSeparated(phrases: readonly string[]): string[] {
  return phrases.map((phrase, index) => (index < phrases.length - 1 ? `${phrase},` : phrase));
}

const VERDICT_STYLES = { pass: "green", fail: "red", invalid: "yellow" } as const;

/** The label that opens and closes a report. */
export function verdictLabel(verdict: keyof typeof VERDICT_STYLES): { label: string; labelStyle: Style } {
  return { label: `${verdict.toUpperCase()}  `, labelStyle: VERDICT_STYLES[verdict] };
}
