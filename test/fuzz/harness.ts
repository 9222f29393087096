// Runs a target's rounds, one seed after another, and fails at a throw, a hang or runaway memory, naming the seed.
import { setImmediate as turn } from "node:timers/promises";
import { getHeapStatistics } from "node:v8";
import { Worker } from "node:worker_threads";
import { createRandom } from "../../src/index.js";

/** What became of a round's inputs. A round of one input may say only whether that was taken. */
type Outcome = boolean | { inputs: number; refused: number };
export type Round = (random: () => number, seed: number) => Outcome | Promise<Outcome>;

const FIRST_SEED = process.env.FUZZ_SEED;
/** A round takes milliseconds, and an input is a few kilobytes. */
const HANG_MS = 20_000;
const MAX_GROWTH_BYTES = 256 * 2 ** 20;

/** No time limit of the test's own thread can end a loop that never yields. */
const WATCHDOG = `
  const { name, seed, hangMs } = require("node:worker_threads").workerData;
  for (let last = 0; ; last = seed[0]) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, hangMs);
    if (seed[0] !== last) continue;
    require("node:fs").writeSync(2, name + ": seed " + last + " hangs.\\n");
    process.kill(process.pid, "SIGKILL");
  }`;

/** Buffers count too, which lie outside the heap and its limit. */
function heldBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

export async function fuzz(name: string, round: Round, inputs: number) {
  const totals = { inputs: 0, refused: 0 };
  const current = new Int32Array(new SharedArrayBuffer(4));
  const watchdog = new Worker(WATCHDOG, { eval: true, workerData: { name, seed: current, hangMs: HANG_MS } });
  const maxBytes = heldBytes() + MAX_GROWTH_BYTES;
  const { stackTraceLimit } = Error;
  // The stacks of refusals would take most of the time.
  if (FIRST_SEED === undefined) Error.stackTraceLimit = 0;
  try {
    for (let seed = Number(FIRST_SEED ?? 1); totals.inputs < inputs; seed++) {
      current[0] = seed;
      // Node lets go of a zlib stream that failed only on the next turn of its loop.
      if (seed % 256 === 0) await turn();
      const outcome = await round(createRandom(seed), seed);
      if (heldBytes() > maxBytes) throw new Error(`Memory grew by over ${MAX_GROWTH_BYTES / 2 ** 20} MB.`);
      totals.inputs += outcome.inputs ?? 1;
      totals.refused += outcome.refused ?? (outcome ? 0 : 1);
    }
    return totals;
  } catch (cause) {
    throw new Error(`Seed ${current[0]}: ${cause.stack}\nFUZZ_SEED=${current[0]} starts there, and gives the stack.`);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    await watchdog.terminate();
  }
}

/** Whether `parse` took its input, or threw this kind of refusal. */
export function takes(parse: () => unknown, Refusal): boolean {
  try {
    parse();
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
