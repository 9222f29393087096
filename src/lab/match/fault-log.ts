import { describeThrown, RuleError } from "../../game/call.js";
import { generalPath } from "../../schema/diff.js";
import type { Site, Sites } from "../project/sites.js";
import type { FindingKind } from "../report.js";

/** A match keeps this many distinct faults. The first few are the ones that matter. */
const MAX_FAULTS = 64;

/** One fault, as one match first showed it. */
export interface Fault {
  readonly kind: FindingKind;
  readonly severity: "error" | "warning";
  /** Equal for the same fault in any match. */
  readonly key: string;
  readonly message: string;
  readonly field: string | null;
  readonly site: Site | null;
  readonly tick: number;
}

/** What is said of a fault. `about` tells it from others of its kind, where its field and site do not. */
export type FaultDetails = Pick<Fault, "kind" | "message" | "tick"> &
  Partial<Pick<Fault, "severity" | "field" | "site">> & { readonly about?: string };

/** The distinct faults of one match, in the order in which they first showed. */
export class FaultLog {
  readonly sites: Sites;
  readonly #faults = new Map<string, Fault>();

  constructor(sites: Sites) {
    this.sites = sites;
  }

  get all(): Fault[] {
    return [...this.#faults.values()];
  }

  add({ about, severity = "error", field = null, site = null, ...rest }: FaultDetails): void {
    const key = `${rest.kind} ${about ?? site?.site ?? generalPath(field ?? "")}`;
    if (this.#faults.has(key) || this.#faults.size >= MAX_FAULTS) return;
    this.#faults.set(key, { ...rest, key, severity, field, site });
  }

  /** The line of the project that threw, if the stack has one. */
  siteOf(thrown: unknown): Site | null {
    return thrown instanceof Error ? this.sites.ofStack(String(thrown.stack)) : null;
  }

  /** Logs what a rule threw, or else what `who` did. */
  addThrown(error: unknown, who: string, tick: number): void {
    const isRule = error instanceof RuleError;
    const message = isRule ? error.message : `${who} threw ${describeThrown(error)}`;
    const site = this.siteOf(isRule ? error.cause : error);
    this.add({
      kind: "threw",
      message,
      site,
      tick: isRule ? error.tick : tick,
      about: site?.site ?? (isRule ? error.rule : who),
    });
  }
}
