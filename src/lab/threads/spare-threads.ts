import type { TaskThread } from "./task-thread.js";

const spares: TaskThread[] = [];
let maxSpares = 0;

/**
 * Lets this many threads outlive their pools, so that later pools start with them. A new thread spends a second or two
 * compiling the lab. The default is none, because what one project does to a thread would affect the next project.
 */
export function keepSpareThreads(count: number): void {
  maxSpares = count;
}

/** Keeps an idle thread as a spare if there is room, and otherwise ends it. */
export async function retire(thread: TaskThread): Promise<void> {
  if (spares.length < maxSpares) spares.push(thread);
  else await thread.terminate();
}

/** The thread that was retired last, if one is kept. */
export function takeSpare(): TaskThread | undefined {
  return spares.pop();
}
