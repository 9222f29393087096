import type { Progress } from "../lab/options.js";
import { counted, duration, figure } from "./text.js";

/** What the bar needs of a stream. */
export interface Terminal {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

const BAR_CELLS = 24;
const REDRAW_MS = 80;
const ERASE_LINE = "\r\x1b[K";

/** One line that redraws itself. It sets no mode of the terminal, so even a killed process leaves none behind. */
export class ProgressBar {
  readonly #terminal: Terminal;
  readonly #nowMs: () => number;
  readonly #startMs: number;
  #drawnAtMs: number | null = null;

  constructor(terminal: Terminal, nowMs: () => number = () => performance.now()) {
    this.#terminal = terminal;
    this.#nowMs = nowMs;
    this.#startMs = nowMs();
  }

  /** Draws the bar, unless it was just drawn or the stream is no terminal. */
  update({ matches, totalMatches, findings }: Progress): void {
    const nowMs = this.#nowMs();
    if (!this.#terminal.isTTY || (this.#drawnAtMs !== null && nowMs - this.#drawnAtMs < REDRAW_MS)) return;
    this.#drawnAtMs = nowMs;
    const share = totalMatches > 0 ? Math.min(matches / totalMatches, 1) : 0;
    const bar = "█".repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
    const parts = [`${figure(matches)} of ${counted(totalMatches, "match", "matches")}`];
    if (findings > 0) parts.push(counted(findings, "finding"));
    if (share > 0 && share < 1)
      parts.push(`${duration((((nowMs - this.#startMs) / 1000) * (1 - share)) / share)} left`);
    // A line that wraps could not be erased.
    this.#terminal.write(ERASE_LINE + `${bar}  ${parts.join(", ")}`.slice(0, (this.#terminal.columns || 80) - 1));
  }

  /** Erases the bar. */
  clear(): void {
    if (this.#drawnAtMs !== null) this.#terminal.write(ERASE_LINE);
    this.#drawnAtMs = null;
  }
}
