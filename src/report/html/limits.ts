import { counted, figure } from "../../text/figures.js";

/** How much of a report a page may hold. */
export const PAGE_LIMITS = {
  patterns: 400,
  /** Cells that keep their first match's charts, and cells that keep their seats. */
  closeUps: 1000,
  detailedCells: 1000,
  seats: 256,
  metrics: 2000,
  cells: 2000,
  findings: 200,
  /** The most entries of any other list, such as events or budgets. */
  names: 1000,
  textLength: 4000,
};

export type PageLimits = typeof PAGE_LIMITS;

/** The limits that are tried, in this order, until a page fits. docs/report.md lists them. */
export const CUTS: readonly Partial<PageLimits>[] = [
  { closeUps: 100 },
  { patterns: 100, closeUps: 24 },
  { seats: 32 },
  { detailedCells: 200 },
  { seats: 8, detailedCells: 50, closeUps: 8 },
  { metrics: 300 },
  { metrics: 100 },
  { metrics: 50, findings: 50, names: 200, textLength: 1000 },
  { cells: 1000, metrics: 30 },
  { cells: 200, patterns: 20, findings: 20, names: 40, textLength: 300 },
  { cells: 10, closeUps: 0, metrics: 10, patterns: 4, findings: 5, names: 10, textLength: 100 },
];

/** Cuts lists to their limits, and notes in a sentence each what was lost. */
export class Trimmer {
  readonly limits: PageLimits;
  readonly notes = new Set<string>();

  constructor(limits: PageLimits) {
    this.limits = limits;
  }

  /** Cuts a list to its limit. `what` names its items, in the plural. */
  first<Item>(items: readonly Item[], limit: keyof PageLimits, what: string): Item[] {
    const most = this.limits[limit];
    if (items.length > most) this.notes.add(`${figure(items.length - most)} of ${counted(items.length, what, what)}.`);
    return items.slice(0, most);
  }

  /** Plain data with no text longer than the limit. */
  clipped<Value>(value: Value): Value {
    const most = this.limits.textLength;
    if (typeof value === "string" && value.length > most) {
      this.notes.add(`The end of each text of more than ${figure(most)} characters.`);
      return `${value.slice(0, most)}…` as Value;
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.clipped(item)) as Value;
    let result = value;
    for (const key in value) {
      const part = this.clipped(value[key]);
      if (part !== value[key]) result = { ...result, [key]: part };
    }
    return result;
  }
}
