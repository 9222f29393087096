import { existsSync } from "node:fs";
import { basename, dirname, join, resolve, win32 } from "node:path";
import { UsageError } from "../../node/usage-error.js";
import { loadForRecordings } from "../../project/load.js";
import { RecordingError } from "../../recording/chunks.js";
import { isCampaign, readManifest } from "../campaign/manifest.js";
import { findTrustedCode, HOW_TO_GET_RULES, ownWorkingDirectory, type TrustOptions } from "../campaign/trusted-code.js";
import { openRecording, wrongKindOfProject } from "../replay/open.js";
import type { BalanceReport } from "../results/balance-report.js";
import { EXISTING_MODE, isOfExisting, type Report } from "../results/check-report.js";
import type { InspectionSet } from "../results/inspection.js";
import { addExamples, chooseExamples } from "./examples.js";
import type { Excerpt } from "./excerpt.js";
import { InspectionBuilder } from "./inspection-builder.js";

/** The most findings whose recordings are put in a page. */
const MAX_RECORDINGS = 12;

export interface InspectOptions extends TrustOptions {
  /** The largest size of the inspection set, as JSON. */
  readonly maxBytes: number;
  /** Keeps server-only values, and all the code that the config imports. */
  readonly fullPage?: boolean | undefined;
  /** Called when the inspector is left out because the game's code is not available. */
  readonly onNotice?: (text: string) => void;
}

const emptySet = (findings: number, patterns: number): InspectionSet => ({
  inspections: [],
  script: null,
  links: { findings: Array(findings).fill(null), patterns: Array(patterns).fill(null) },
  leftOut: [],
});

/** The findings' recordings, and examples of the most telling corrections. Whatever is missing is in `leftOut`. */
export async function inspectReport(
  report: Report | BalanceReport,
  folder: string,
  { maxBytes, fullPage, onNotice, ...rulesOptions }: InspectOptions,
): Promise<InspectionSet> {
  const { findings } = report;
  const patterns = "corrections" in report ? report.corrections.patterns : [];
  const set = emptySet(findings.length, patterns.length);
  if (patterns.length === 0 && findings.every(({ recording }) => recording === null)) return set;

  const rules = await findTrustedCode(folder, rulesOptions);
  if (rules === undefined) {
    const note = `There is no inspector, since making it runs the game's code. ${HOW_TO_GET_RULES}`;
    set.leftOut.push(note);
    // A report whose findings lack their recordings has said this already.
    if (findings.every(({ recording }) => recording !== null)) onNotice?.(note);
    return set;
  }
  const options = rules.isSame ? (await readManifest(folder)).options : undefined;
  const lacksPrograms = isOfExisting(report) && rules.bundle.programs === undefined;
  const { bundle } = lacksPrograms
    ? await loadForRecordings(resolve(rules.bundle.root, rules.bundle.configFile))
    : rules;
  const builder = new InspectionBuilder(set, bundle, maxBytes, fullPage);
  try {
    await addFindings(builder, report, folder, options ? chooseExamples(patterns).length : 0);
    if (options !== undefined) await addExamples(builder, patterns, options);
    else if (patterns.length > 0)
      set.leftOut.push(
        "The inspector has no examples of corrections: only a campaign's matches can be played again, and only by the code that played them.",
      );
  } finally {
    await builder.close();
  }
  return set;
}

/** One recording, whole if it fits. A wrong file or project is thrown as a UsageError. */
export async function inspectRecording(
  file: string,
  project: string | undefined,
  { maxBytes, fullPage, trustCode }: InspectOptions,
): Promise<InspectionSet> {
  const path = resolve(file);
  const { header } = await openRecording(path).catch((error) => {
    throw error instanceof RecordingError ? new UsageError(`${path} ${error.message}`) : error;
  });
  const saved =
    trustCode && isCampaign(dirname(path)) ? await findTrustedCode(dirname(path), { trustCode }) : undefined;
  const { bundle } = saved ?? (await loadForRecordings(project ?? ownWorkingDirectory()));
  if ((bundle.programs !== undefined) !== (header.mode === EXISTING_MODE))
    throw new UsageError(`${path} ${wrongKindOfProject(header, bundle).message}`);
  const builder = new InspectionBuilder(emptySet(0, 0), bundle, maxBytes, fullPage);
  try {
    const result = await builder.ofFile(path, await builder.share(1));
    if ("problem" in result)
      throw new UsageError(result.isFilesFault ? result.problem : `${path} cannot be shown. ${result.problem}`);
    builder.add(basename(path), result.excerpts[0] as Excerpt);
  } finally {
    await builder.close();
  }
  return builder.set;
}

async function addFindings(
  builder: InspectionBuilder,
  report: Report | BalanceReport,
  folder: string,
  othersToCome: number,
): Promise<void> {
  const { links, leftOut } = builder.set;
  const recorded = [...report.findings.entries()].filter(([, { recording }]) => recording !== null);
  const kept = recorded.slice(0, MAX_RECORDINGS);
  if (recorded.length > kept.length)
    leftOut.push(`The inspector has the first ${kept.length} of ${recorded.length} recordings.`);
  for (const [turn, [index, { kind, recording }]] of kept.entries()) {
    const name = win32.basename(recording as string);
    if (kind === "hung" && isOfExisting(report)) {
      leftOut.push(`The inspector lacks the recording ${name}, since its match would hang again.`);
      continue;
    }
    // A folder that was moved, as from CI, has its recordings with it.
    const file = [join(folder, name), recording as string].find(existsSync);
    const maxBytes = await builder.share(kept.length - turn + othersToCome);
    const result = file === undefined ? { problem: "It is no longer there." } : await builder.ofFile(file, maxBytes);
    if ("problem" in result) leftOut.push(`The inspector lacks the recording ${name}. ${result.problem}`);
    else {
      const excerpt = result.excerpts[0] as Excerpt;
      links.findings[index] =
        `${builder.add(`Finding ${index + 1}: ${kind}`, excerpt)}?tick=${excerpt.inspection.focusTick}`;
    }
  }
}
