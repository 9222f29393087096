import { withCoverage } from "../machine/coverage.js";
import type { Program } from "../machine/program.js";
import { record } from "../match/record.js";
import { playOut, runMatch } from "../match/run-match.js";
import { Stage } from "../match/stage.js";
import { troublesOf } from "../plan/conditions.js";
import type { Fault } from "../results/fault.js";
import type { Investigation, Playable, Sighting } from "../results/playable.js";
import type { LabOrigin } from "../results/recording-origin.js";
import { locate } from "./locate.js";

/** A game that was written with `defineGame`, as threads and shrinking see it. `prepare` may add guards. */
export function playableGame(plain: Program, prepare = (program: Program): Program => program): Playable {
  const program = prepare(plain);
  const { config } = program;
  let marked: Program | undefined;
  return {
    minPlayers: config.game.seats.min,
    tickRate: config.game.tickRate,
    troublesOf: (spec) => troublesOf(spec, config),
    play: (spec) => {
      marked ??= prepare(withCoverage(plain));
      return runMatch(marked, spec);
    },
    examine: (sighting) => examine({ ...program, suspectTick: sighting.fault.tick }, sighting),
  };
}

async function examine(program: Program, { spec, fault: seen }: Sighting): Promise<Investigation> {
  const play = async (form: Program): Promise<readonly Fault[]> => (await runMatch(form, spec)).faults;
  const fault = await locate(seen, play, program);

  const stage = await Stage.create(program, spec);
  const recording = record(stage.judge, stage);
  await playOut(stage);
  const { kind, key, message, tick } = fault;
  const origin: LabOrigin = { spec: { ...spec, gaps: undefined }, finding: { kind, key, message, tick } };
  return { spec, fault, recording: recording(origin) };
}
