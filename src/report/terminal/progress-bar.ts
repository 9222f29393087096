import type { Progress } from "../../lab/plan/options.js";
import { counted, duration, figure, rate } from "../../text/figures.js";

/** What the bar needs of a stream. */
export interface Terminal {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

const BAR_CELLS = 16;
const REDRAW_MS = 80;
const LOG_MS = 60_000;
const ERASE_LINE = "\r\x1b[K";

/**
 * One line that redraws itself. It sets no mode of the terminal, so even a killed process leaves none behind. A log
 * gets a plain line now and then instead.
 */
export class ProgressBar {
  readonly #terminal: Terminal;
  readonly #nowMs: () => number;
  /** When the saved matches had been read, from which the rate counts. */
  #startMs: number;
  #resumedMatches = 0;
  #writtenAtMs: number;
  #isDrawn = false;

  constructor(terminal: Terminal, nowMs: () => number = () => performance.now()) {
    this.#terminal = terminal;
    this.#nowMs = nowMs;
    this.#writtenAtMs = this.#startMs = nowMs();
  }

  /** Shows how far a run is, unless it has just done so. */
  update(progress: Progress): void {
    const { matches, totalMatches, resumedMatches, timeLeftSec, findings } = progress;
    const { isTTY, columns } = this.#terminal;
    const nowMs = this.#nowMs();
    if (resumedMatches > this.#resumedMatches && resumedMatches === matches) this.#startMs = nowMs;
    this.#resumedMatches = resumedMatches;
    if (nowMs - this.#writtenAtMs < (isTTY ? (this.#isDrawn ? REDRAW_MS : 0) : LOG_MS)) return;
    this.#writtenAtMs = nowMs;

    const spentSec = (nowMs - this.#startMs) / 1000;
    const perSec = matches > resumedMatches && spentSec > 0 ? (matches - resumedMatches) / spentSec : 0;
    const byCountSec = (totalMatches - matches) / perSec;
    const isByTime = timeLeftSec !== null && !(byCountSec < timeLeftSec);
    const leftSec = isByTime ? timeLeftSec : byCountSec;
    const parts = [
      isByTime
        ? counted(matches, "match", "matches")
        : `${figure(matches)} of ${counted(totalMatches, "match", "matches")}`,
    ];
    if (findings > 0) parts.push(counted(findings, "finding"));
    if (perSec > 0) parts.push(`${rate(perSec, perSec < 10 ? 1 : 0)}/s`);
    if (leftSec > 0 && Number.isFinite(leftSec)) parts.push(`${duration(leftSec)} left`);
    if (!isTTY) {
      this.#terminal.write(`${parts.join(", ")}\n`);
      return;
    }
    const share = Math.min(1, (isByTime ? spentSec / (spentSec + leftSec) : matches / totalMatches) || 0);
    const bar = "█".repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
    // A line that wraps could not be erased.
    this.#terminal.write(ERASE_LINE + `${bar}  ${parts.join(", ")}`.slice(0, (columns || 80) - 1));
    this.#isDrawn = true;
  }

  /** Erases the bar. */
  clear(): void {
    if (this.#isDrawn) this.#terminal.write(ERASE_LINE);
    this.#isDrawn = false;
  }
}
