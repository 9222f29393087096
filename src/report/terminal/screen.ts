// The report's page shares wording with this folder. What it imports may take only types from this file, which needs Node.
import { styleText } from "node:util";
import stringWidth from "string-width";
import { escapeControls } from "../../text/figures.js";

/** How the terminal shows text. */
export interface FormatOptions {
  /** Default: false. */
  readonly color?: boolean;
  /** Default: 80. */
  readonly columns?: number | undefined;
  /** What starts tickproof in the user's shell. Default: "tickproof". */
  readonly launcher?: string;
}

const STYLES = {
  bold: ["bold"],
  dim: ["dim"],
  red: ["red", "bold"],
  green: ["green", "bold"],
  yellow: ["yellow", "bold"],
  cyan: ["cyan"],
} as const;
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
    const indent = widthOf(layout.label ?? "");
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
    const all = [...headings, ...rows];
    const widths: number[] = [];
    for (const row of all) {
      for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
    }
    all.forEach((row, index) => {
      const cells = row.map((cell, column) => {
        const gap = gapAfter(cell, widths[column] as number);
        return escapeControls(column === 0 ? cell + gap : gap + cell);
      });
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
    if (!this.#color || style === undefined || safe === "") return safe;
    // The caller has decided on colour. Newer Nodes would otherwise drop it whenever standard output is no terminal.
    return STYLES[style].reduce((styled, format) => styleText(format, styled, { validateStream: false }), safe);
  }
}

/** How many columns of a terminal a text takes once it is escaped. A CJK character or an emoji takes two. */
export function widthOf(text: string): number {
  return stringWidth(escapeControls(text));
}

/** The spaces that fill a text out to `width` columns. */
export function gapAfter(text: string, width: number): string {
  return " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Fills lines of `width` columns with `words`. A longer word gets a line to itself and stays whole, as a path must. */
function fill(words: readonly string[], width: number): string[] {
  const lines: string[] = [];
  let used = 0;
  for (const word of words) {
    const needed = widthOf(word);
    const fits = lines.length > 0 && used + 1 + needed <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
    used = fits ? used + 1 + needed : needed;
  }
  return lines;
}

const VERDICT_STYLES = { pass: "green", fail: "red", invalid: "yellow" } as const;

/** The label that opens and closes a report. */
export function verdictLabel(verdict: keyof typeof VERDICT_STYLES): { label: string; labelStyle: Style } {
  return { label: `${verdict.toUpperCase()}  `, labelStyle: VERDICT_STYLES[verdict] };
}
