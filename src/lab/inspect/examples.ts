import type { CheckOptions } from "../plan/options.js";
import type { CorrectionPattern } from "../results/check-report.js";
import { firstOfEach, tellingPatterns } from "../results/telling-patterns.js";
import type { InspectionBuilder } from "./inspection-builder.js";

/** The most matches that are played again. */
const MAX_EXAMPLE_MATCHES = 8;
/** After this long, only the matches of the examples that the terminal shows are still played. */
const BUDGET_MS = 1500;

type Example = CorrectionPattern["example"];

const matchOf = ({ mode, network, seed }: Example): string => `${mode} ${network} ${seed}`;

/** The examples to show, grouped by match, with the most informative first. */
export function chooseExamples(patterns: readonly CorrectionPattern[]): Example[][] {
  const matches = new Map<string, Example[]>();
  for (const { example } of new Set([...tellingPatterns(patterns), ...firstOfEach(patterns, ({ cause }) => cause)])) {
    matches.set(matchOf(example), [...(matches.get(matchOf(example)) ?? []), example]);
  }
  return [...matches.values()].slice(0, MAX_EXAMPLE_MATCHES);
}

/** Plays the chosen matches again, and links every pattern whose example falls in a window that was kept. */
export async function addExamples(
  builder: InspectionBuilder,
  patterns: readonly CorrectionPattern[],
  options: CheckOptions,
): Promise<void> {
  const { links, leftOut } = builder.set;
  const matches = chooseExamples(patterns);
  const shown = new Set(tellingPatterns(patterns).map(({ example }) => example));
  const startMs = performance.now();
  for (const [index, examples] of matches.entries()) {
    if (performance.now() - startMs > BUDGET_MS && !examples.some((example) => shown.has(example))) break;
    const match = examples[0] as Example;
    const name = `Seed ${match.seed} on ${match.network}`;
    const maxBytes = await builder.share(matches.length - index);
    const result = await builder.run({ options, match, ticks: examples.map(({ tick }) => tick), maxBytes });
    if ("problem" in result) {
      leftOut.push(`${name} could not be played again for the inspector, and no later match was. ${result.problem}`);
      break;
    }
    for (const excerpt of result.excerpts) {
      const { isExisting, firstTick, lastTick } = excerpt.inspection;
      const range = isExisting
        ? `Seconds ${firstTick / 1000} to ${lastTick / 1000}`
        : `Ticks ${firstTick} to ${lastTick}`;
      const route = builder.add(`${range} of a match`, excerpt);
      for (const [at, { example }] of patterns.entries()) {
        if (matchOf(example) !== matchOf(match)) continue;
        const found = excerpt.corrections.findIndex(
          ({ seat, tick, text }) => seat === example.seat && tick === example.tick && text === example.explanation,
        );
        if (found !== -1) links.patterns[at] ??= `${route}?tick=${example.tick}&correction=${found + 1}`;
      }
    }
  }
  const linked = links.patterns.filter((link) => link !== null).length;
  if (linked < patterns.length) {
    leftOut.push(
      `The inspector has an example of ${linked} of the ${patterns.length} correction patterns, with a few seconds round each.`,
    );
  }
}
