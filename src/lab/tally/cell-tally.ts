import { createHash } from "node:crypto";
import type { Mode } from "../../game/types.js";
import { Findings } from "../faults/findings.js";
import type { Plan } from "../plan/options.js";
import { AnomalyTally } from "../results/anomalies.js";
import { type Cell, EXISTING_MODE, STEP_NEEDS, type StepNeed } from "../results/check-report.js";
import type { TalliedGame } from "../results/description.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { Patterns } from "../results/patterns.js";
import { addCounts, MEASURES, SeatHealth } from "../results/seat-health.js";
import { GapTally } from "./gap-tally.js";

const DIGEST_LENGTH = 16;
/** The entry that a report's `mustHappen` gets for a network so bad that no match began on it. */
const MATCH_STARTS = "the start of a match";
/** The same entry for an existing game, whose match begins when something passes between its machines. */
const TRAFFIC = "traffic between the machines";

/** Sums up the matches of one cell. They must be added in their order. */
export class CellTally {
  readonly mode: Mode;
  readonly network: string;
  readonly findings = new Findings();
  readonly patterns = new Patterns();
  readonly gaps = new GapTally();
  matches = 0;
  ticks = 0;
  isBarren = false;
  readonly seats: readonly SeatHealth[];
  isolation: Cell["isolation"] = null;
  #closeUp: Cell["closeUp"] = null;
  /** What every match so far has lacked. */
  #stepNeeds: readonly StepNeed[] | undefined;
  readonly #anomalies = new AnomalyTally();
  readonly #plan: Plan;
  readonly #config: TalliedGame;
  readonly #events: Record<string, number>;
  readonly #matchesWith = new Map<string, number>();
  /** The same of the ordinary matches. A share is of those, since a wide one may be cut short by its churn. */
  readonly #ordinaryWith = new Map<string, number>();
  #wide: Cell["wide"];
  readonly #digest = createHash("sha256");

  constructor(plan: Plan, mode: Mode, network: string, config: TalliedGame) {
    this.#plan = plan;
    this.mode = mode;
    this.network = network;
    this.#config = config;
    this.#events = Object.fromEntries(Object.keys(config.game.events ?? {}).map((name) => [name, 0]));
    this.seats = Array.from({ length: plan.players }, () => new SeatHealth());
  }

  /** The digest of some cells' matches. */
  static digestOf(cells: readonly CellTally[]): string {
    const all = createHash("sha256");
    for (const cell of cells) all.update(cell.#digest.copy().digest());
    return all.digest("hex").slice(0, DIGEST_LENGTH);
  }

  add(result: MatchResult, spec: MatchSpec, index = this.matches): void {
    const { ticks, events, seats, anomalies, patterns, faults, digest, closeUp, stepNeeds } = result;
    this.gaps.add(result);
    this.#digest.update(`${spec.seed} ${digest}\n`);
    this.findings.add(spec, faults, index);
    for (const pattern of patterns) this.patterns.merge(pattern);
    this.#anomalies.add(anomalies, spec.seed);
    this.#closeUp ??= closeUp ?? null;
    if (stepNeeds !== undefined)
      this.#stepNeeds = (this.#stepNeeds ?? stepNeeds).filter((need) => stepNeeds.includes(need));
    this.matches++;
    this.ticks += ticks;
    addCounts(this.#events, events);
    for (const name of Object.keys(events)) this.#matchesWith.set(name, (this.#matchesWith.get(name) ?? 0) + 1);
    if (spec.isWide) {
      const { matches = 0, mostPlayers = 0, longestSec = 0 } = this.#wide ?? {};
      this.#wide = {
        matches: matches + 1,
        mostPlayers: Math.max(mostPlayers, spec.players),
        longestSec: Math.max(longestSec, Math.round(ticks / this.#config.game.tickRate)),
      };
    } else
      for (const name of Object.keys(events)) this.#ordinaryWith.set(name, (this.#ordinaryWith.get(name) ?? 0) + 1);
    for (const [seat, data] of seats.entries()) this.seats[seat]?.merge(data);
  }

  toCell(): Cell {
    const { game, existing, mustHappen: wanted = [] } = this.#config;
    const mustHappen = wanted.map((entry) => {
      const { event, matchesPct } = typeof entry === "string" ? { event: entry, matchesPct: null } : entry;
      const matches = (matchesPct === null ? this.#matchesWith : this.#ordinaryWith).get(event) ?? 0;
      return {
        event,
        matches,
        matchesPct,
        met:
          matchesPct === null ? matches > 0 : 100 * matches >= matchesPct * (this.matches - (this.#wide?.matches ?? 0)),
      };
    });
    // A side that makes no call has no marked input either.
    const lacksCalls = this.#stepNeeds?.some((need) => need === "server" || need === "client");
    for (const need of this.ticks === 0 ? [] : (this.#stepNeeds ?? [])) {
      if (!lacksCalls || !need.endsWith("input"))
        mustHappen.push({ event: STEP_NEEDS[need], matches: 0, matchesPct: null, met: false });
    }
    if (this.ticks === 0)
      mustHappen.unshift({ event: existing ? TRAFFIC : MATCH_STARTS, matches: 0, matchesPct: null, met: false });
    return {
      mode: existing ? EXISTING_MODE : this.mode,
      network: this.network,
      players: this.#plan.players,
      ...(this.#wide && { wide: this.#wide }),
      matches: this.matches,
      simulatedSec: Math.round((1000 * this.ticks) / game.tickRate) / 1000,
      events: this.#events,
      mustHappen,
      netcodeHealth: Object.fromEntries(
        this.seats.map((health, seat) => [
          seat,
          health.figures(game.tickRate, this.mode !== "server", existing ? [] : MEASURES),
        ]),
      ),
      closeUp: this.#closeUp,
      anomalies: this.#anomalies.toAnomalies(),
      isolation: this.isolation,
      barren: this.isBarren,
    };
  }
}
