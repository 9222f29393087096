// What a worker does for the inspector. The project's rules run only here, under the pool's watchdog.

import type { Mode } from "../../game/types.js";
import { serverOnlyPaths } from "../../project/config/server-only.js";
import { RecordingError } from "../../recording/chunks.js";
import { Recording } from "../../recording/recording.js";
import { describeThrown } from "../../simulate/call.js";
import { Machine } from "../machine/machine.js";
import { inMode, type Program } from "../machine/program.js";
import { decodeLanes } from "../match/lanes.js";
import { record } from "../match/record.js";
import { playOut } from "../match/run-match.js";
import { Stage } from "../match/stage.js";
import type { CheckOptions } from "../plan/options.js";
import { makePlan } from "../plan/plan.js";
import { specOf } from "../plan/specs.js";
import { openRecording, recordedMode } from "../replay/open.js";
import type { MatchSpec } from "../results/match-spec.js";
import { type Excerpt, excerptOf, type Window } from "./excerpt.js";
import { listenToClients } from "./sent-log.js";
import { TextMask } from "./server-only.js";
import type { OpenedRecording } from "./tick-log.js";

/** What is kept before and after an example, and the gap at which two examples of a match get a window each. */
export const BEFORE_MS = 5000;
export const AFTER_MS = 3000;
const MAX_GAP_MS = 20_000;

interface FileWork {
  readonly file: string;
  /** Whether to run the current rules to find the causes that the recording does not hold. */
  readonly runsRules: boolean;
  readonly maxBytes: number;
}

interface MatchWork {
  readonly options: CheckOptions;
  readonly match: { readonly mode: string; readonly network: string; readonly seed: number };
  readonly ticks: readonly number[];
  readonly maxBytes: number;
}

/** A recording's file, or a match of a check to play again for the sake of some of its ticks. */
export type InspectWork = (FileWork | MatchWork) & {
  /** Whether to keep server-only values. */
  readonly isFull?: boolean;
};

/** The excerpts that were made, or a sentence that says why there are none. */
export type Inspected =
  | { readonly excerpts: Excerpt[]; readonly hasRenderer: boolean }
  | { readonly problem: string; readonly isFilesFault?: boolean };

export async function inspectWork(program: Program, work: InspectWork): Promise<Inspected> {
  const { isFull = false } = work;
  try {
    const excerpts = await ("file" in work ? ofFile(program, work, isFull) : ofMatch(program, work, isFull));
    if (excerpts.length === 0) return { problem: "Not even one tick of it fits in the page." };
    return { excerpts, hasRenderer: program.config.renderer !== undefined };
  } catch (error) {
    if (error instanceof RecordingError && "file" in work)
      return { problem: `${work.file} ${error.message}`, isFilesFault: true };
    return { problem: describeThrown(error) };
  }
}

async function ofFile(program: Program, { file, runsRules, maxBytes }: FileWork, isFull: boolean): Promise<Excerpt[]> {
  const recording = await openRecording(file);
  const isSame = recording.header.codeHash === program.bundle.hash;
  const source = await sourceOf(program, recording, runsRules ? (isSame ? "same" : "other") : "unusable", isFull);
  return [excerptOf(source, { fromTick: 0, toTick: Number.POSITIVE_INFINITY, maxBytes }) ?? []].flat();
}

async function ofMatch(
  program: Program,
  { options, match, ticks, maxBytes }: MatchWork,
  isFull: boolean,
): Promise<Excerpt[]> {
  const plan = makePlan(options, program.config);
  const spec: MatchSpec = { ...specOf(plan, match.network, 0, match.mode as Mode), seed: match.seed, closeUp: false };
  const stage = await Stage.create(program, spec);
  const { model } = stage.judge.host;
  const finish = record(stage.judge, stage);
  const groups: number[][] = [];
  for (const tick of ticks.toSorted((a, b) => a - b)) {
    const group = groups.at(-1);
    if (group !== undefined && tick - (group.at(-1) as number) <= model.ticksIn(MAX_GAP_MS)) group.push(tick);
    else groups.push([tick]);
  }
  const windows = groups.map(
    (group): Window => ({
      fromTick: Math.min(...group) - model.ticksIn(BEFORE_MS),
      toTick: Math.max(...group) + model.ticksIn(AFTER_MS),
      focusTick: ticks.find((tick) => group.includes(tick)),
      maxBytes: maxBytes / groups.length,
    }),
  );
  const isWanted = (tick: number): boolean =>
    windows.some(({ fromTick, toTick }) => tick >= fromTick && tick <= toTick);
  const delivered = model.isSelective ? listenToClients(stage, isWanted) : undefined;
  // A second more lets the last packets and corrections arrive. A shorter `seconds` would be another match.
  await playOut(stage, (windows.at(-1) as Window).toTick + model.ticksIn(1000));
  const source = await sourceOf(program, new Recording(finish({ spec })), "same", isFull);
  const deliveries = delivered?.();
  return windows.flatMap((window) => excerptOf({ ...source, deliveries }, window) ?? []);
}

async function sourceOf(
  program: Program,
  recording: Recording,
  rules: OpenedRecording["rules"],
  isFull: boolean,
): Promise<OpenedRecording> {
  const instance = (name: string): Promise<Machine> =>
    Machine.create(inMode(program, recordedMode(recording)), { name, seed: 0, nowMs: () => 0 });
  const { model } = await instance("explainer");
  const serverOnly = isFull ? [] : serverOnlyPaths(model.game);
  return {
    mask: serverOnly.length === 0 ? undefined : new TextMask(serverOnly),
    recording,
    model,
    rebuilder: (await instance("rebuilder")).model,
    rules,
    lanes: recording.lanes && decodeLanes(recording.lanes),
    heartbeat: program.heartbeat,
  };
}
