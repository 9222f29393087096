import { ReadOnlyError } from "../../game/lock-collections.js";
import type { Site, Sites } from "../../project/sites.js";
import { generalPath } from "../../schema/diff.js";
import { describeThrown, RuleError } from "../../simulate/call.js";
import type { FindingKind } from "../results/check-report.js";
import type { Fault } from "../results/fault.js";
import { type MachineId, whereOn } from "../results/whereabouts.js";
import { EndlessLoop } from "./endless-loop.js";
import { withInstallFix } from "./in-package.js";
import { withOrigins } from "./origins.js";

/** A match keeps this many distinct errors of one kind, and as many warnings. The first few are the ones that matter. */
const MAX_FAULTS_OF_A_KIND = 16;
/** Limits a fault's texts, because a thrown message, an invariant's reason or a misspelt name may be of any length. */
const MAX_TEXT_LENGTH = 2000;
/**
 * Taking a stack is slow, so a repeated call has its line looked up this many times, and then once in `STACK_EVERY`.
 */
const FIRST_STACKS = 32;
const STACK_EVERY = 509;

const BOT_FIX =
  "Fix the line that threw, and mind that a bot is two functions: ({ random }) => ({ self, state }) => input.";

/** What is said of a fault. `about` tells it from others of its kind, where its field and site do not. */
export type FaultDetails = Pick<Fault, "kind" | "message" | "tick" | "fix" | "mathFunction" | "where"> &
  Partial<Pick<Fault, "code" | "severity" | "field" | "site">> & { readonly about?: string };

/** What was running when something other than a rule threw. `name` opens the fault's message. */
export interface Thrower {
  readonly name: string;
  readonly code?: "netcode-threw" | "bot-threw";
}

export const THE_SERVER: Thrower = { name: "the server", code: "netcode-threw" };
export const THE_BOT: Thrower = { name: "the bot", code: "bot-threw" };

/** Stands for an error that was thrown in another program, such as a page, and whose line has been worked out. */
export class LocatedError extends Error {
  readonly site: Site | null;

  constructor(name: string, message: string, site: Site | null) {
    super(message);
    this.name = name;
    this.site = site;
  }
}

/** The distinct faults of one match, in the order in which they first showed. */
export class FaultLog {
  readonly #callsInstall: boolean;
  readonly #sites: Sites | undefined;
  readonly #faults = new Map<string, Fault>();
  readonly #counts = new Map<string, number>();
  readonly #calls = new Map<string, number>();

  /** Without `sites`, only a caller can give a fault its line. */
  constructor(sites?: Sites, callsInstall = sites?.callsInstall ?? false) {
    this.#sites = sites;
    this.#callsInstall = callsInstall;
  }

  /** All the faults. One that only follows from another has that fault's key as its origin. */
  get all(): Fault[] {
    return withOrigins([...this.#faults.values()].map((fault) => withInstallFix(fault, this.#callsInstall)));
  }

  /** Returns the fault's key, or undefined if the log keeps what it had. An error replaces a warning with its key. */
  add({ about, code, severity = "error", field: path = null, site = null, ...rest }: FaultDetails): string | undefined {
    const field = path && shortened(path);
    const key = `${rest.kind} ${shortened(about ?? site?.site ?? generalPath(field ?? ""))}`;
    const known = this.#faults.get(key);
    const isKnown = known?.severity === severity;
    const tally = `${rest.kind} ${severity}`;
    const count = this.#counts.get(tally) ?? 0;
    // Prefer the fault as the server met it, because only that can be shown from a recording.
    const better = rest.where?.role === "server" && known?.where?.role !== "server";
    if (isKnown ? !better : known?.severity === "error" || count >= MAX_FAULTS_OF_A_KIND) return undefined;
    if (!isKnown) this.#counts.set(tally, count + 1);
    this.#faults.set(key, {
      ...rest,
      code: code ?? rest.kind,
      message: shortened(rest.message),
      key,
      severity,
      field,
      site,
    });
    return key;
  }

  /** The faults of a kind whose field is not known. */
  withoutField(kind: FindingKind): Fault[] {
    const found: Fault[] = [];
    for (const fault of this.#faults.values()) if (fault.kind === kind && fault.field === null) found.push(fault);
    return found;
  }

  /** Says which field a fault turned out to change. */
  nameField(key: string, field: string): void {
    const fault = this.#faults.get(key);
    if (fault?.field === null) this.#faults.set(key, { ...fault, field });
  }

  /** The line of the project that threw, if the stack has one. */
  siteOf(thrown: unknown): Site | null {
    if (thrown instanceof LocatedError) return thrown.site;
    const innermost = thrown instanceof Error ? (this.#sites?.ofStack(String(thrown.stack)) ?? null) : null;
    if (!(thrown instanceof EndlessLoop)) return innermost;
    return thrown.site && { ...thrown.site, ...(innermost?.caller && { caller: innermost.caller }) };
  }

  /** The line of the project that is running, or undefined if this call of `name` is not among those looked at. */
  sampleSite(name: string): Site | null | undefined {
    const calls = (this.#calls.get(name) ?? 0) + 1;
    this.#calls.set(name, calls);
    return calls <= FIRST_STACKS || calls % STACK_EVERY === 0 ? this.siteOf(new Error()) : undefined;
  }

  /** Logs what a rule threw on a machine, or else what `who` did there. */
  addThrown(error: unknown, machine: MachineId, who: Thrower, lastTick: number): void {
    const isRule = error instanceof RuleError;
    const thrown = isRule ? error.cause : error;
    const rule = isRule ? error.rule : who.name;
    const site = this.siteOf(thrown);
    const common = {
      site,
      about: site?.site ?? rule,
      tick: isRule ? error.tick : lastTick,
      where: whereOn(machine, rule),
    };
    const engineCode = engineErrorCode(thrown);
    if (thrown instanceof EndlessLoop)
      this.add({ ...common, kind: "hung", message: `${rule} never returns: ${thrown.message}` });
    else if (engineCode === "frozen-write" || thrown instanceof ReadOnlyError) {
      const message = `${rule} writes to something read-only, such as the settings or derived data. ${(thrown as Error).message}.`;
      this.add({ ...common, kind: "illegal-write", message, fix: "Copy it into the state, and change the copy." });
    } else {
      const message = `${rule} threw ${describeThrown(thrown)}`;
      const fix =
        who.code === "bot-threw" && engineCode === "undefined-value" ? BOT_FIX : "Fix what the message names.";
      this.add({ ...common, kind: "threw", message, ...(!isRule && { code: who.code, fix }) });
    }
  }
}

/** Turns the JavaScript engine's own errors into codes. Only their text tells them apart, and only this reads it. */
function engineErrorCode(thrown: unknown): "frozen-write" | "undefined-value" | undefined {
  const text = describeThrown(thrown);
  const isTypeError = thrown instanceof Error && thrown.name === "TypeError";
  if (isTypeError && /read only property|object is not extensible|Cannot delete property/.test(text))
    return "frozen-write";
  return text.includes("undefined") ? "undefined-value" : undefined;
}

/** Leaves out the middle, since the end of a message often says what to do. */
function shortened(text: string): string {
  if (text.length <= MAX_TEXT_LENGTH) return text;
  const half = MAX_TEXT_LENGTH / 2;
  return `${text.slice(0, half)}…${text.slice(1 - half)}`.replace(/\p{Surrogate}/gu, "");
}
