/**
 * Runs `count` jobs, at most `window` at a time, and hands their results over in the order of the jobs. So what is
 * made of them does not depend on which finished first, and memory does not grow with their number.
 */
export async function inOrder<Result>(
  count: number,
  window: number,
  start: (index: number) => Promise<Result>,
  take: (result: Result, index: number) => void,
): Promise<void> {
  const running: Promise<Result>[] = [];
  for (let index = 0; index < count; index++) {
    while (running.length < window && index + running.length < count) {
      const job = start(index + running.length);
      // Its failure is met below, in its turn.
      job.catch(() => undefined);
      running.push(job);
    }
    take(await (running.shift() as Promise<Result>), index);
  }
}
