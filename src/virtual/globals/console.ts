import { Console } from "node:console";
import type { Machine } from "../core/machine.js";

const ignore = (): void => {};

/** A `console` that prints to a machine's log, and times with its clock. */
export function createMachineConsole(machine: Machine): Console {
  // With `ignoreErrors` off, Node calls only `write`, so a line costs no more than its formatting.
  const stdout = { write: (text: string) => machine.print(text) } as unknown as NodeJS.WritableStream;
  const own = new Console({ stdout, ignoreErrors: false, colorMode: false });
  const { log } = own;
  const startedMs = new Map<string, number>();
  const timeLog = (label = "default", ...values: unknown[]): void => {
    const startMs = startedMs.get(label);
    if (startMs !== undefined) log("%s: %sms", label, (machine.uptimeMs() - startMs).toFixed(3), ...values);
  };
  const counts = new Map<string, number>();
  // Node's own timers read the real clock, and its counters warn on the real process.
  return Object.assign(own, {
    time(label = "default") {
      if (!startedMs.has(label)) startedMs.set(label, machine.uptimeMs());
    },
    timeLog,
    timeEnd(label = "default") {
      timeLog(label);
      startedMs.delete(label);
    },
    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log("%s: %d", label, counts.get(label));
    },
    countReset: (label = "default") => void counts.delete(label),
    profile: ignore,
    profileEnd: ignore,
    timeStamp: ignore,
    createTask: () => ({ run: (task: () => unknown) => task() }),
    context: () => own,
    Console,
  });
}
