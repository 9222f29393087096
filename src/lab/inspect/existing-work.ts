// What a worker does for the inspector of an existing game. The seed decides the match, so it is played again.
import type { ExistingConfig } from "../../project/config/existing.js";
import { RecordingError } from "../../recording/chunks.js";
import { describeThrown } from "../../simulate/call.js";
import type { PlayableExisting } from "../existing/playable-existing.js";
import { makePlan } from "../plan/plan.js";
import { specOf } from "../plan/specs.js";
import { openRecording } from "../replay/open.js";
import { readExisting } from "../replay/origin.js";
import type { Inspection } from "../results/inspection.js";
import type { Excerpt } from "./excerpt.js";
import { clipped } from "./packet-text.js";
import { Stretch, trace } from "./tracer.js";
import { AFTER_MS, BEFORE_MS, type Inspected, type InspectWork } from "./work.js";

/** The bytes kept free for an inspection's title, facts, notes and fault. */
const LABEL_BYTES = 8000;

export async function inspectExisting(
  game: PlayableExisting,
  config: ExistingConfig,
  work: InspectWork,
): Promise<Inspected> {
  try {
    const excerpts = await excerptsOf(game, config, work);
    return excerpts.length === 0
      ? { problem: "Not even one moment of it fits in the page." }
      : { excerpts, hasRenderer: false };
  } catch (error) {
    if (error instanceof RecordingError && "file" in work)
      return { problem: `${work.file} ${error.message}`, isFilesFault: true };
    return { problem: describeThrown(error) };
  }
}

async function subjectOf(config: ExistingConfig, work: InspectWork) {
  if ("file" in work) {
    const { spec, finding, digest } = readExisting(await openRecording(work.file), config);
    const fault: Inspection["fault"] = { tick: finding.tick, kind: finding.kind, message: clipped(finding.message) };
    return { spec, fault, digest, moments: [finding.tick] };
  }
  const { network, seed } = work.match;
  const spec = { ...specOf(makePlan({ ...work.options, mode: undefined }, config), network, 0), seed };
  return { spec, fault: null, digest: undefined, moments: work.ticks };
}

async function excerptsOf(game: PlayableExisting, config: ExistingConfig, work: InspectWork): Promise<Excerpt[]> {
  const { spec, fault, digest, moments } = await subjectOf(config, work);
  const endMs = Math.ceil(1000 * spec.seconds);
  const stretches: Stretch[] = [];
  for (const moment of moments) {
    const atMs = Math.max(0, Math.min(endMs, Math.round(moment)));
    if (!stretches.some((each) => each.has(atMs)))
      stretches.push(new Stretch(Math.max(0, atMs - BEFORE_MS), atMs, Math.min(endMs, atMs + AFTER_MS)));
  }
  const match = game.newMatch(spec);
  trace(match, stretches);
  const result = await match.play();
  const machines = match.participants.map(({ machine }) => machine.name);
  return stretches.flatMap((stretch): Excerpt[] => {
    const log = stretch.pack(machines, work.maxBytes / stretches.length - LABEL_BYTES);
    if (log === undefined) return [];
    const notes = [
      digest !== undefined &&
        digest !== result.digest &&
        "The project's code plays this match otherwise than it was recorded.",
      config.existing.step === undefined && "Set existing.step to see input fates, corrections and states too.",
      stretch.isNarrowed && "The excerpt was shortened to fit in the page.",
    ].filter((note) => note !== false);
    const inspection = {
      isExisting: true,
      facts: [spec.network, `seed ${spec.seed}`],
      notes,
      firstTick: stretch.fromMs,
      lastTick: Math.max(stretch.focusMs, Math.min(stretch.toMs, result.ticks || endMs)),
      focusTick: stretch.focusMs,
      fault,
      log,
    };
    const corrections = stretch.entries
      .filter(({ kind }) => kind === "correction")
      .map(({ lane, atMs, text }) => ({ seat: lane - 1, tick: atMs, text: text.slice(text.indexOf(" ") + 1) }));
    return [{ inspection, corrections }];
  });
}
