// The messages between a pool and its worker threads.

import { inspect, types } from "node:util";
import { deserialize, serialize } from "node:v8";
import { UsageError } from "../../node/usage-error.js";
import type { ProjectCode } from "../../project/bundle.js";

/** The indexes into a task's `status`. */
export const Status = {
  /** A count of heartbeats. */
  beats: 0,
  /** The last confirmed tick. */
  tick: 1,
  /** The heap after the task. */
  heapMb: 2,
  /** The thread's `ownThreadId`. */
  threadId: 3,
  /** How long the task has worked. The watchdog writes it, and the guards tell the time by it. */
  workedMs: 4,
  /** What `workedMs` was when a guarded loop last came closer to its bound. */
  progressMs: 5,
} as const;

/** A bundle in shared memory, so that every task can carry it without a copy. `id` is unique in this process. */
export interface SharedBundle {
  readonly id: number;
  readonly bytes: Uint8Array;
  /** Whether its game has its own netcode. */
  readonly isExisting: boolean;
}

export type TaskName = "play" | "investigate" | "inspect";

/** What a worker thread is sent. */
export interface Task {
  readonly name: TaskName;
  readonly bundle: SharedBundle;
  readonly work: unknown;
  /** The time limit of the guard to put in every loop, or null to run without guards. */
  readonly guardMs: number | null;
  /** Shared memory, so that the watchdog can read it while the thread is busy. */
  readonly status: Int32Array;
}

/** A worker thread's answer to a task. */
export type Reply =
  | { readonly type: "task-result"; readonly result: unknown }
  | { readonly type: "task-error"; readonly error: PackedError };

/** An error as plain data, because an error that is cloned for another thread loses its class. */
interface PackedError extends Pick<Error, "name" | "message" | "stack"> {
  readonly isUsage: boolean;
}

export function packError(thrown: unknown): PackedError {
  const { name, message, stack } = types.isNativeError(thrown) ? thrown : new Error(inspect(thrown));
  return { name, message, stack, isUsage: thrown instanceof UsageError };
}

export function unpackError({ name, message, stack, isUsage }: PackedError): Error {
  return Object.assign(isUsage ? new UsageError(message) : new Error(message), { name, stack });
}

let lastId = 0;

export function shareBundle(bundle: ProjectCode): SharedBundle {
  const packed = serialize(bundle);
  const bytes = new Uint8Array(new SharedArrayBuffer(packed.length));
  bytes.set(packed);
  return { id: ++lastId, bytes, isExisting: bundle.programs !== undefined };
}

export function readShared({ bytes }: SharedBundle): ProjectCode {
  return deserialize(bytes);
}
