import { deserialize, serialize } from "node:v8";
import type { ProjectCode } from "../../project/bundle.js";

/** The words of a task's `pulse`: a count of signs of life, the last confirmed tick, and the heap after the task. */
export const Pulse = { beats: 0, tick: 1, heapMb: 2 } as const;

/** A bundle in shared memory, so that every task can carry it at no cost. `id` tells it from this process's others. */
export interface SharedBundle {
  readonly id: number;
  readonly bytes: Uint8Array;
}

/** What a worker thread is sent. */
export interface Task<Work> {
  readonly bundle: SharedBundle;
  readonly work: Work;
  /** Whether to run with a guard in every loop. */
  readonly guard: boolean;
  /** Shared with the watchdog. */
  readonly pulse: Int32Array;
}

let lastId = 0;

export function shareBundle(bundle: ProjectCode): SharedBundle {
  const packed = serialize(bundle);
  const bytes = new Uint8Array(new SharedArrayBuffer(packed.length));
  bytes.set(packed);
  return { id: ++lastId, bytes };
}

export function readShared({ bytes }: SharedBundle): ProjectCode {
  return deserialize(bytes);
}
