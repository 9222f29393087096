import { resolve } from "node:path";
import { toJson } from "../../game/json-form.js";
import { type Model, modelOf, withMode } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { deriveSeed } from "../../math/random.js";
import { UsageError } from "../../node/usage-error.js";
import { refuseUnknownKeys, show } from "../../node/values.js";
import { isInspected } from "../../project/debug-map.js";
import { isExistingProject, loadForRecordings } from "../../project/load.js";
import { RecordingError } from "../../recording/chunks.js";
import { Recorder } from "../../recording/recorder.js";
import { Recording } from "../../recording/recording.js";
import type { Tick } from "../../simulate/tick.js";
import { keepNamed } from "../campaign/pruning.js";
import { ownWorkingDirectory } from "../campaign/trusted-code.js";
import { locate } from "../diagnose/locate.js";
import { type Case, Findings, mergeCases, toFinding } from "../faults/findings.js";
import { guarded } from "../machine/guard.js";
import { Machine } from "../machine/machine.js";
import { inMode, type Program, programOf } from "../machine/program.js";
import type { Play } from "../machine/tracer.js";
import { runMatch } from "../match/run-match.js";
import { shellWord } from "../plan/reproduce.js";
import { anomaliesOf } from "../results/anomalies.js";
import { EXISTING_MODE } from "../results/check-report.js";
import type { Fault } from "../results/fault.js";
import { REPLAY_FORMAT, type ReplayReport } from "../results/replay-report.js";
import { SERVER } from "../results/whereabouts.js";
import { RecordedCorrections } from "./corrections.js";
import { DesyncStory } from "./desync.js";
import { extentOf, openRecording, recordedMode, wrongKindOfProject } from "./open.js";
import { readOrigin } from "./origin.js";
import { type Rerun, rerun } from "./rerun.js";

/** How to replay a recording. */
export interface ReplayOptions {
  /** The project's folder, or its config file. Default: the working directory. */
  readonly project?: string | undefined;
  /** The tick whose state to report. Default: the first finding's, or else the last. */
  readonly tick?: number | undefined;
}

/**
 * Runs a recording through a project's code in this thread, and returns what `tickproof replay` prints.
 * A failed replay is a report too. Only a wrong option, project or file throws.
 */
export async function replay(file: string, options: ReplayOptions = {}): Promise<ReplayReport> {
  if (typeof file !== "string" || file === "") throw new UsageError(`Name a recording's file, not ${show(file)}.`);
  refuseUnknownKeys(options, ["project", "tick"], "A replay has no option");
  const path = resolve(file);
  await keepNamed(path);
  try {
    return await replayFile(path, options);
  } catch (error) {
    throw error instanceof RecordingError ? new UsageError(`${path} ${error.message}`) : error;
  }
}

async function replayFile(file: string, options: ReplayOptions): Promise<ReplayReport> {
  const startMs = performance.now();
  const recording = await openRecording(file);
  const project = await loadForRecordings(options.project ?? ownWorkingDirectory());
  const { header, cutShort } = recording;
  if (isExistingProject(project) !== (header.mode === EXISTING_MODE)) throw wrongKindOfProject(header, project.bundle);
  const command = `tickproof replay ${shellWord(file)} ${shellWord(project.bundle.configFile)}`;
  if (isExistingProject(project)) {
    if (options.tick !== undefined)
      throw new UsageError("An existing game has no recorded state to show. Leave out --tick, and set a breakpoint.");
    return (await import("./replay-existing.js")).replayExisting(recording, project, { file, command, startMs });
  }
  const { bundle, factory, config } = project;
  const mode = recordedMode(recording);
  const model = modelOf(withMode(config.game, mode));
  const setup = recording.setup(model);
  const { spec, finding } = readOrigin(header.origin, config, setup.settings);
  const { firstTick, lastTick, unfinished } = extentOf(recording, model);
  const asked = options.tick;
  if (asked !== undefined && !(Number.isInteger(asked) && asked >= firstTick && asked <= lastTick)) {
    throw new UsageError(`--tick must be a recorded tick, from ${firstTick} to ${lastTick}, not ${show(asked)}.`);
  }

  const plain = { ...inMode(await programOf(bundle, factory), mode), suspectTick: finding?.tick };
  // A guard would take a stop at a breakpoint for a loop that does not end.
  const program = isInspected() && finding?.kind !== "hung" ? plain : guarded(plain);
  const hostSeed = deriveSeed(spec?.seed ?? 0, SERVER.name);
  // Which tick to show is known only at the end. Keeping them all saves running the rules once more.
  const results = new Recorder({ model, match: setup, maxBytes: Number.POSITIVE_INFINITY });
  const rebuilder = recording.desync && (await Machine.create(program, { name: "rebuilder", seed: 0, nowMs: () => 0 }));
  const desync = rebuilder && DesyncStory.of(recording, rebuilder.model, program.heartbeat);
  let atDesync: State | undefined;
  const now = await rerun(program, recording, hostSeed, (tick) => {
    results.addTick(tick);
    // The first tick of a part of a match is taken as it was recorded, and not run.
    if (tick.number === desync?.tick && tick.number > firstTick) atDesync = model.state.clone(tick.state);
  });
  const { difference } = now;
  const codeChanged = header.codeHash === null ? null : header.codeHash !== bundle.hash;
  const corrections = await RecordedCorrections.explain(program, recording, !(codeChanged ?? difference !== null));
  addDisagreements(now, corrections, codeChanged);

  const plays: [Play, readonly Fault[]][] = [
    [async (form) => (await rerun(form, recording, hostSeed)).faults.all, now.faults.all],
  ];
  let { anomalies } = now;
  if (spec !== undefined && firstTick === 0 && !cutShort) {
    const played = await runMatch(program, spec);
    plays.push([async (form) => (await runMatch(form, spec)).faults, played.faults]);
    // The same code plays the same match, and that also knows the clients' skew and which inputs were held.
    if (codeChanged === false) anomalies = played.anomalies;
  }
  const seed = spec?.seed ?? header.stepSeed;
  const findings = (await casesOf(program, plays)).map((one) => toFinding({ ...one, spec: { seed } }, command, file));
  // It is never folded under its cause, because it alone has the tick, the field and the values.
  const reported = desync?.fault(atDesync, findings);
  if (reported !== undefined)
    findings.unshift(toFinding({ spec: { seed }, fault: reported, count: 1, consequences: {} }, command, file));

  // A room's recording does not say why its last tick is unfinished.
  const stopped = findings.some(({ kind }) => kind === "hung") ? "hung" : "threw";
  const saved =
    finding ??
    reported ??
    (unfinished ? ({ kind: stopped, message: "A rule did not finish.", tick: lastTick } as const) : undefined);
  const isRegression = difference !== null && saved === undefined;
  const failed = isRegression || findings.some(({ severity }) => severity === "error");
  if (!failed && cutShort && finding !== undefined && lastTick < finding.tick) {
    throw new RecordingError(
      `is cut short at tick ${lastTick}, before its fault at tick ${finding.tick}, so it cannot show that the fault is gone. Copy or record it again.`,
    );
  }
  const wanted = asked ?? findings[0]?.tick ?? lastTick;
  const shown = tickAt(new Recording(results.finish()), model, wanted);
  return {
    format: REPLAY_FORMAT,
    game: header.game,
    verdict: failed ? "fail" : "pass",
    file,
    wallSec: Math.round(performance.now() - startMs) / 1000,
    firstTick,
    lastTick,
    cutShort,
    codeChanged,
    savedFor:
      saved === undefined
        ? null
        : {
            kind: saved.kind,
            message: saved.message,
            tick: saved.tick,
            showsNow: findings.some(({ kind }) => kind === saved.kind),
          },
    difference,
    findings,
    corrections: corrections.around(wanted),
    anomalies: anomaliesOf(anomalies, seed),
    tick: shown?.number ?? firstTick,
    state: toJson(shown?.state ?? null),
    events: shown?.events.map(({ name, data, seat }) => ({ name, data: toJson(data), seat })) ?? [],
  };
}

/** With the rules unchanged, whatever fails to come out as it was recorded is a fault of theirs. */
function addDisagreements(
  { faults, difference }: Rerun,
  { unexplained }: RecordedCorrections,
  codeChanged: boolean | null,
): void {
  if (unexplained !== undefined) {
    const message = `No replay reproduces a correction of seat ${unexplained.seat}. ${unexplained.explanation}`;
    faults.add({ kind: "unexplained", about: "", tick: unexplained.tick, message });
  }
  if (codeChanged !== false || difference === null) return;
  if (difference.byHash !== undefined) {
    const { tick, byHash } = difference;
    const field = byHash.later?.fields[0]?.field ?? null;
    const shows = field === null ? "" : ` By tick ${byHash.later?.tick}, ${field} differs.`;
    const message = `With the same code and the same inputs, tick ${tick} no longer gives the recorded result.${shows}`;
    faults.add({ kind: "desync", about: "recording", tick, field, message });
  } else if (difference.field !== null) {
    const { rule, tick, field } = difference;
    const message = `With the same code and the same inputs, ${rule} no longer gives the recorded ${field}.`;
    faults.add({ kind: "desync", about: "recording", tick, field, message });
  }
}

/** The distinct faults of several plays of one match, each with its line. */
async function casesOf(program: Program, plays: readonly [Play, readonly Fault[]][]): Promise<Case<Play>[]> {
  const findings = new Findings<Play>();
  for (const [play, faults] of plays) findings.add(play, faults);
  const cases: Case<Play>[] = [];
  for (const { spec: play, fault, consequences } of findings.cases) {
    const once = Object.fromEntries(Object.keys(consequences).map((kind) => [kind, 1]));
    cases.push({ spec: play, fault: await locate(fault, play, program), count: 1, consequences: once });
  }
  return mergeCases(cases);
}

/** The tick with this number, or the nearest that the recording has. */
function tickAt(recording: Recording, model: Model, number: number): Tick | undefined {
  let found: Tick | undefined;
  for (const entry of recording.entries(model)) {
    if (entry.kind === "tick") found = entry.tick;
    if (found !== undefined && found.number >= number) break;
  }
  return found;
}
