import type { Piscina } from "piscina";

/** A worker thread, and how many tasks it has been given. */
export interface Thread {
  readonly worker: Piscina;
  tasks: number;
}

const spares: Thread[] = [];
let maxSpares = 0;

/**
 * From now on, this many threads outlive their pools, and later pools start with them. A new thread spends a second or
 * two compiling the lab. It is off by default, since what one project does to a thread would reach the next.
 */
export function keepSpareThreads(count: number): void {
  maxSpares = count;
}

/** Takes a thread that is idle, and ends it unless there is room to keep it. A spare keeps no process alive. */
export async function retire(thread: Thread): Promise<void> {
  if (spares.length < maxSpares) spares.push(thread);
  else await thread.worker.destroy();
}

/** The thread that was retired last, if one is kept. */
export function takeSpare(): Thread | undefined {
  return spares.pop();
}
