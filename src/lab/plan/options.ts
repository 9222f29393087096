import type { Mode } from "../../game/types.js";
import type { LiveMode } from "../results/check-report.js";
import type { Widening } from "../results/match-spec.js";
import type { CampaignOptions } from "./campaign-limits.js";

/** What to check. Each option is the flag of the same name; docs/cli.md has the defaults and limits. */
export interface CheckOptions extends CampaignOptions {
  /** The project's folder, or its config file. Default: the working directory. */
  readonly project?: string;
  /** "server", "lockstep" or "rollback", or several. Default: the game's own. */
  readonly mode?: string | readonly string[];
  /** Plays in real time over loopback sockets, with other defaults. docs/networks.md says what true chooses. */
  readonly live?: boolean | LiveMode;
  /** Default: the seven built-in networks and the project's own. */
  readonly network?: string | readonly string[];
  /** Troubles to leave out of those networks, such as "loss" or "pause". */
  readonly without?: string | readonly string[];
  /** Gives every match late joins, outages, reconnects and leaves. Default: a few matches of each cell have them. */
  readonly churn?: boolean;
  /** Default: the game's fewest, and at least two where it seats two. A few matches of each cell have more. */
  readonly players?: number;
  /** A profile for each seat, which also says how many there are. Default: each seat draws one. */
  readonly profiles?: string | readonly string[];
  /** For each mode and network. Default: 50. */
  readonly matches?: number;
  /** A match's longest. Default: 60, and up to 660 for a few matches. */
  readonly seconds?: number;
  /** Default: 1. */
  readonly seed?: number;
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Default: one for each core. */
  readonly workers?: number;
  /** The time for making the findings' matches simpler. Default: 20; 0 leaves them as they are. */
  readonly shrinkSec?: number;
  /** The campaign's folder, which is resumed if it has one. Default: a fresh folder under the project's `.tickproof/`. */
  readonly out?: string;
  /** Called as matches finish. */
  readonly onProgress?: (progress: Progress) => void;
  /** Told, in words, when a queue has no worker, is lost or is back. */
  readonly onNotice?: (text: string) => void;
}

/** How far a check has come. */
export interface Progress {
  readonly matches: number;
  readonly totalMatches: number;
  /** How many of `matches` an earlier run had saved. */
  readonly resumedMatches: number;
  readonly simulatedSec: number;
  readonly findings: number;
  /** What is left of `for`, or null. */
  readonly timeLeftSec: number | null;
  /** The run's folder. */
  readonly out: string;
}

/** A checked `CheckOptions`, with every default filled in. */
export interface Plan {
  /** Whether the game has its own netcode. Its one mode is then "server", which no command or report shows. */
  readonly isExisting?: boolean;
  readonly modes: readonly Mode[];
  readonly live: LiveMode | null;
  readonly networks: readonly string[];
  readonly without: readonly string[];
  readonly churn?: boolean | undefined;
  /** Only `check` sets it. Without it, every match has the same `players` and `seconds`. */
  readonly widening?: Widening | undefined;
  readonly shrinkSec: number;
  readonly players: number;
  readonly profiles: readonly string[] | undefined;
  readonly matches: number;
  readonly seconds: number;
  readonly seed: number;
  /** Complete and rounded to the schema: the game's defaults, then the config's, then the option's. */
  readonly settings: unknown;
  /** Only what the option gave, for a command that repeats the run. */
  readonly settingsOption: Readonly<Record<string, unknown>> | undefined;
  readonly workers: number;
}
