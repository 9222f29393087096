import type { Machine } from "../core/machine.js";

/** One event that waits longer than this in all is waiting for another thread, which cannot run meanwhile. */
const MAX_WAIT_MS = 60_000;

interface Waiter {
  readonly buffer: ArrayBufferLike;
  readonly offset: number;
  readonly wake: () => void;
}

/** A page and its Workers share these. */
const waitersOf = new WeakMap<Machine, Set<Waiter>>();

const offsetOf = (array: Int32Array, index: number): number => array.byteOffset + index * array.BYTES_PER_ELEMENT;

/** An `Atomics` that waits on a machine's clock. */
export function createAtomics(machine: Machine): Atomics {
  const waiters = waitersOf.get(machine) ?? new Set();
  waitersOf.set(machine, waiters);
  return Object.assign(Object.create(Atomics), {
    wait(array: Int32Array, index: number, value: number, timeoutMs = Number.POSITIVE_INFINITY): string {
      if (Atomics.wait(array, index, value, 0) === "not-equal") return "not-equal";
      if (!(machine.nowMs - machine.world.nowMs + timeoutMs <= MAX_WAIT_MS)) {
        throw machine.block(
          { kind: "unsupported", name: "Atomics.wait" },
          "Atomics.wait would wait for another thread.",
        );
      }
      const untilMs = machine.uptimeMs() + timeoutMs;
      // A machine spends time within an event by reading its clock.
      while (machine.uptimeMs() < untilMs);
      return "timed-out";
    },
    waitAsync(array: Int32Array, index: number, value: number, timeoutMs = Number.POSITIVE_INFINITY): object {
      const atOnce = Atomics.wait(array, index, value, 0);
      if (atOnce === "not-equal" || timeoutMs <= 0) return { async: false, value: atOnce };
      const outcome = new Promise((resolve) => {
        const wake = (): void => machine.schedule(() => resolve("ok"));
        const waiter = { buffer: array.buffer, offset: offsetOf(array, index), wake };
        waiters.add(waiter);
        const expire = (): unknown => waiters.delete(waiter) && resolve("timed-out");
        if (Number.isFinite(timeoutMs)) machine.timer(expire).after(timeoutMs);
      });
      return { async: true, value: outcome };
    },
    notify(array: Int32Array, index: number, count = Number.POSITIVE_INFINITY): number {
      const woken = [...waiters]
        .filter(({ buffer, offset }) => buffer === array.buffer && offset === offsetOf(array, index))
        .slice(0, Math.max(count, 0));
      for (const waiter of woken) {
        waiters.delete(waiter);
        waiter.wake();
      }
      return woken.length;
    },
  });
}
