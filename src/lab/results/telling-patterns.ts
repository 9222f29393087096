import type { CorrectionPattern } from "./check-report.js";

const MAX_EXAMPLES = 4;

/**
 * Whether the mispredicted fields are not those that `step` wrote, but follow from them. Such a cause is hard to find
 * by hand.
 */
export function isIndirect({ evidence, fields }: CorrectionPattern): boolean {
  return evidence.wrote.length > 0 && !evidence.wrote.some((field) => fields.includes(field));
}

/**
 * Picks the patterns to show: an unexplained one, the most frequent, the indirect ones, one in which the player saw
 * another field change, and then one of each other cause.
 */
export function tellingPatterns(patterns: readonly CorrectionPattern[]): CorrectionPattern[] {
  const unexplained = patterns.filter((pattern) => pattern.cause === "unexplained");
  const preferred = new Set([
    ...unexplained.slice(0, 1),
    ...patterns.slice(0, 1),
    ...firstOfEach(patterns.filter(isIndirect), ({ evidence }) => evidence.wrote.join()).slice(0, 2),
    ...patterns.filter(({ evidence }) => evidence.seen !== undefined).slice(0, 1),
    ...firstOfEach(patterns, ({ cause }) => cause),
    ...firstOfEach(patterns, ({ cause, evidence }) => `${cause} ${evidence.events}`),
  ]);
  return [...preferred].slice(0, MAX_EXAMPLES).sort((a, b) => b.count - a.count);
}

export function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const first = new Map<string, Item>();
  for (const item of items) if (!first.has(keyOf(item))) first.set(keyOf(item), item);
  return [...first.values()];
}
