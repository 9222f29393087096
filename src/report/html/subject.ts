import type { BalanceReport, Comparison, Measured } from "../../lab/results/balance-report.js";
import type { Report } from "../../lab/results/check-report.js";

/** What a page is about. */
export interface Subject {
  /** For a comparison, the later run, where it is at hand. */
  readonly report?: Report | BalanceReport | undefined;
  /** The result of `compare`, whose verdict is then the page's. */
  readonly comparison?: Comparison | undefined;
  /** The earlier run of a comparison, or a baseline. */
  readonly before?: Measured | undefined;
  /** The recording's name, on a page that has nothing else. */
  readonly recording?: string | undefined;
}
