// What the benchmarks share. Each of them exports `async function measure()`, which returns rows of the table:
// { name, unit, ours, range?, released?, colyseus?, handWritten?, others?: { [name]: figure } }.

/** Odd, so that the median is a run that happened. `BENCH_RUNS=1` gives a quick look. */
export const RUNS = Number(process.env.BENCH_RUNS ?? 5);

export function median(figures) {
  return [...figures].sort((a, b) => a - b)[figures.length >> 1];
}

/**
 * Takes each of several measures `runs` times, in turn, so that a change in the machine's speed falls on all alike.
 * Returns the figures of each, by its name.
 */
export async function interleaved(measures, runs = RUNS) {
  const figures = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, measure] of Object.entries(measures)) figures[name].push(await measure(run));
  }
  return figures;
}

/** The `ours` and `range` of a row. */
export function summary(figures) {
  return { ours: median(figures), range: [Math.min(...figures), Math.max(...figures)] };
}

/** The same, with the release's figure. */
export function against({ ours, released }) {
  return { ...summary(ours), released: median(released) };
}
