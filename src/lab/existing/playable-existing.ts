import { ownWorkClock } from "../../node/work-clock.js";
import type { ProjectCode } from "../../project/bundle.js";
import { EXISTING_TICK_RATE, type ExistingConfig } from "../../project/config/existing.js";
import type { ProgramCode, Programs } from "../../project/program-code.js";
import { Sites } from "../../project/sites.js";
import { type EndlessLoop, EXISTING_LOOP_FACTOR } from "../faults/endless-loop.js";
import { type GuardClock, LoopGuard } from "../machine/guard.js";
import { troublesOf } from "../plan/conditions.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { Investigation, Playable, Sighting } from "../results/playable.js";
import { ChainGuard } from "./chain-guard.js";
import { ExistingMatch, type LoadedExisting } from "./existing-match.js";
import { playTwice } from "./play-twice.js";
import { ProgramSites } from "./program-sites.js";
import { recordExisting } from "./recording.js";
import { Runnables } from "./runnables.js";
import { Places } from "./step/instrument.js";

export interface ExistingOptions {
  /** Told of each event, with the match's time in milliseconds. */
  readonly heartbeat?: (tick: number) => void;
  readonly clock?: GuardClock;
  /** Puts a guard in every loop and chain of promises, which stops one that runs too long for this limit. */
  readonly guardMs?: number | undefined;
}

/** A game that has its own netcode, as threads and shrinking see it. */
export class PlayableExisting implements Playable {
  readonly minPlayers: number;
  readonly tickRate = EXISTING_TICK_RATE;
  readonly #code: ProjectCode;
  readonly #game: LoadedExisting;
  /** The networks on which this thread has seen one seed give one match. */
  readonly #proven = new Set<string>();
  #playing: ExistingMatch | undefined;

  constructor(
    code: ProjectCode,
    config: ExistingConfig,
    { heartbeat, guardMs, clock = { nowMs: ownWorkClock() } }: ExistingOptions = {},
  ) {
    const programs = code.programs as Programs;
    const stop = (loop: EndlessLoop): void => this.#playing?.stopLoop(loop);
    const guards =
      guardMs === undefined
        ? []
        : [new ChainGuard(guardMs, clock, stop), new LoopGuard(guardMs, clock, EXISTING_LOOP_FACTOR, stop)];
    const places = new Places();
    const prepare = (program: ProgramCode): ProgramCode => {
      const sites = new Sites(program);
      const followed = config.existing.step
        ? places.insertInto(program.code, sites, program === programs.server)
        : program.code;
      return { ...program, code: guards.reduce((guarded, guard) => guard.insertInto(guarded, sites), followed) };
    };
    const { server, client, workers } = programs;
    const prepared = { server: prepare(server), client: prepare(client), workers: workers.map(prepare) };
    this.minPlayers = config.existing.seats.min;
    this.#code = code;
    this.#game = {
      root: code.root,
      config,
      runnables: new Runnables(code.root, prepared, Object.assign({}, ...guards.map(({ hooks }) => hooks))),
      sites: new ProgramSites(programs),
      places: places.all,
      configSites: new Sites(code),
      heartbeat: (tick) => {
        for (const guard of guards) guard.reset();
        heartbeat?.(tick);
      },
    };
  }

  troublesOf(spec: MatchSpec): readonly string[] {
    return troublesOf(spec, this.#game.config);
  }

  /** Builds a match, for a caller that wants to watch it. Only one may play at a time. */
  newMatch(spec: MatchSpec): ExistingMatch {
    this.#playing = new ExistingMatch(this.#game, spec);
    return this.#playing;
  }

  async play(spec: MatchSpec): Promise<MatchResult> {
    if (this.#proven.has(spec.network)) return this.newMatch(spec).play();
    const result = await playTwice(() => this.newMatch(spec), this.#game.sites);
    this.#proven.add(spec.network);
    return result;
  }

  async examine({ spec, fault: seen }: Sighting): Promise<Investigation> {
    const match = this.newMatch(spec);
    const result = await match.play();
    const found = result.faults.find(({ key }) => key === seen.key) ?? seen;
    const fault = { ...found, logs: match.logs.get(seen.key) };
    return { spec, fault, recording: recordExisting(this.#game.config, this.#code.hash, { spec, fault }, result) };
  }
}
