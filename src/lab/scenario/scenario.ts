import { toCorrection } from "../../explain/describe.js";
import type { ExplainedCorrection } from "../../explain/explanation.js";
import type { EventOf, GameSchemas, StateOf } from "../../game/types.js";
import { deriveSeed } from "../../math/random.js";
import { UsageError } from "../../node/usage-error.js";
import { refuseUnknownKeys } from "../../node/values.js";
import { loadProject } from "../../project/load.js";
import { Recording } from "../../recording/recording.js";
import { checkNetwork, type Network, type NetworkName, resolveNetwork } from "../../transport/simulated/network.js";
import { locate } from "../diagnose/locate.js";
import { type Case, Findings, mergeCases, toFinding } from "../faults/findings.js";
import { programOf } from "../machine/program.js";
import type { Play } from "../machine/tracer.js";
import { record } from "../match/record.js";
import { finish } from "../match/run-match.js";
import type { SimulatedClient } from "../match/simulated-client.js";
import { Stage } from "../match/stage.js";
import { makePlan } from "../plan/plan.js";
import { specOf } from "../plan/specs.js";
import { rerun } from "../replay/rerun.js";
import type { Report } from "../results/check-report.js";
import { SERVER } from "../results/whereabouts.js";
import { RunTally } from "../tally/run-tally.js";
import { ScriptedSeat } from "./seat.js";
import type { Scenario, ScenarioOptions } from "./types.js";

const OWN_NETWORK = "scenario";
const DEFAULT_LIMIT_MS = 60_000;

/** Starts one match in this thread, and resolves once every player is in it and has yet to be told what to do. */
export async function scenario<G extends GameSchemas = GameSchemas>(
  options: ScenarioOptions = {},
): Promise<Scenario<G>> {
  const script = await ScriptedMatch.start(options);
  return script as unknown as Scenario<G>;
}

/** The scenario as this package's own tests see it, with the stage in reach. */
export class ScriptedMatch implements Scenario<GameSchemas> {
  readonly stage: Stage;
  readonly events: EventOf<GameSchemas>[] = [];
  readonly corrections: ExplainedCorrection[] = [];
  readonly #seats: ScriptedSeat[];
  readonly #report: () => Promise<Report>;
  #ended: Promise<Report> | undefined;
  #until: (() => boolean) | undefined;

  static async start(options: ScenarioOptions): Promise<ScriptedMatch> {
    refuseUnknownKeys(
      options,
      ["project", "mode", "network", "players", "seed", "settings", "bots"],
      "A scenario has no option",
    );
    const { project = ".", network = "perfect", bots = false, ...rest } = options;
    const startMs = performance.now();
    const { bundle, factory, config: loaded } = await loadProject(project);
    const own = typeof network === "string" ? undefined : checkNetwork(OWN_NETWORK, network);
    const config = { ...loaded, mustHappen: [], networks: { ...loaded.networks, ...(own && { [OWN_NETWORK]: own }) } };
    const name = typeof network === "string" ? network : OWN_NETWORK;
    const plan = makePlan({ ...rest, network: name, matches: 1 }, config);
    const spec = specOf(plan, name, 0);
    const stage = await Stage.create({ ...(await programOf(bundle, factory)), config }, spec);
    const recording = record(stage.judge, stage);
    const match = new ScriptedMatch(stage, bots, async () => {
      const result = finish(stage);
      const tally = new RunTally(plan, config);
      const findings = new Findings();
      tally.add(spec, result);
      findings.add(spec, result.faults);
      const cases = await located(findings.cases, stage, recording);
      const rows = cases.map((one) => toFinding(one, "Run this scenario again.", null));
      return tally.toReport(rows, null, (performance.now() - startMs) / 1000);
    });
    // Under chaos, one may have left again before the last has come.
    const awaited = new Set<SimulatedClient>(stage.clients);
    const haveAllCome = (): boolean => {
      for (const client of awaited) if (client.driver?.end.wantsInput) awaited.delete(client);
      return awaited.size === 0;
    };
    await match.#runUntil(haveAllCome, DEFAULT_LIMIT_MS, "the players were not all in the match");
    return match;
  }

  private constructor(stage: Stage, bots: boolean, report: () => Promise<Report>) {
    this.stage = stage;
    this.#report = report;
    this.#seats = stage.clients.map((client) => new ScriptedSeat(client, bots));
    if (stage.serverBot !== undefined) stage.serverBot.isOn = bots;
    stage.judge.tickListeners.push((tick) => {
      for (const event of tick.events) this.events.push(event as EventOf<GameSchemas>);
      if (this.#until?.()) stage.stop();
    });
    stage.judge.onExplained = (explanation) => this.corrections.push(toCorrection(explanation));
  }

  get tick(): number {
    return this.stage.judge.tick;
  }

  get state(): StateOf<GameSchemas> {
    const state = this.stage.server.end.match.current?.state;
    return (state && this.stage.judge.host.model.state.clone(state)) as StateOf<GameSchemas>;
  }

  seat(seat: number): ScriptedSeat {
    const found = this.#seats[seat];
    if (found === undefined)
      throw new UsageError(`There is no seat ${seat}: they run from 0 to ${this.#seats.length - 1}.`);
    return found;
  }

  send(name: string, data?: unknown): void {
    const { match } = this.stage.server.end;
    if (match.phase === "ended") throw new UsageError(`The match has ended, so no tick would run "${name}".`);
    match.serverCommands.add(name, data);
  }

  pauseServer(durationMs: number): void {
    this.stage.serverClock.pause(durationMs);
  }

  setNetwork(network: string | Network): void {
    const { spec, program } = this.stage.judge;
    const { networks = {} } = program.config;
    if (typeof network !== "string") this.stage.setNetwork(checkNetwork(OWN_NETWORK, network));
    else
      this.stage.setNetwork(
        resolveNetwork(
          Object.hasOwn(networks, network) ? (networks[network] as Network) : (network as NetworkName),
          spec.seed,
        ),
      );
  }

  async run(durationMs: number): Promise<void> {
    if (!(durationMs >= 0 && Number.isFinite(durationMs)))
      throw new UsageError(`run takes milliseconds, not ${durationMs}.`);
    await this.stage.run(durationMs);
  }

  runUntil(
    condition: (state: StateOf<GameSchemas>, tick: number) => boolean,
    limitMs = DEFAULT_LIMIT_MS,
  ): Promise<void> {
    return this.#runUntil(() => condition(this.state, this.tick), limitMs, "the condition was not met");
  }

  end(): Promise<Report> {
    this.#ended ??= this.#report();
    return this.#ended;
  }

  async #runUntil(condition: () => boolean, limitMs: number, failure: string): Promise<void> {
    let met = this.tick > 0 && condition();
    let thrown: { error: unknown } | undefined;
    this.#until = () => {
      try {
        met ||= condition();
      } catch (error) {
        // It runs inside the server's tick, and what a test throws is no fault of the game.
        thrown ??= { error };
      }
      return met || thrown !== undefined;
    };
    if (!met) await this.stage.run(limitMs);
    this.#until = undefined;
    if (thrown !== undefined) throw thrown.error;
    if (met) return;
    const fault = this.stage.judge.aborted
      ? this.stage.judge.faults.all.find(({ kind }) => kind === "threw")
      : undefined;
    throw new Error(fault ? `The match stopped: ${fault.message}` : `After ${limitMs} ms, ${failure}.`);
  }
}

/** The cases of a scenario, each with its line. A test's script cannot be run again, so its recording is. */
export async function located(cases: readonly Case[], stage: Stage, recording: () => Uint8Array): Promise<Case[]> {
  const hostSeed = deriveSeed(stage.judge.spec.seed, SERVER.name);
  const play: Play = async (form) => (await rerun(form, new Recording(recording()), hostSeed)).faults.all;
  const found: Case[] = [];
  for (const one of cases) found.push({ ...one, fault: await locate(one.fault, play, stage.judge.program) });
  return mergeCases(found);
}
