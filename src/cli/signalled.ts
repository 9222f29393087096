/**
 * The same signal again within this time is one request. A terminal signals every process of a command, and a launcher
 * among them, such as npx, passes its own copy on.
 */
const ECHO_MS = 200;
const SIGNALS = ["SIGTERM", "SIGINT"] as const;

const waiting: (() => void)[] = [];
let last: { signal: NodeJS.Signals; atMs: number } | undefined;

/** Resolves at the next SIGTERM or Ctrl+C, which then does not end the process. One that nobody waits for still does. */
export function signalled(): Promise<void> {
  for (const signal of SIGNALS) if (!process.listeners(signal).includes(hear)) process.on(signal, hear);
  return new Promise((resolve) => waiting.push(resolve));
}

function hear(signal: NodeJS.Signals): void {
  const atMs = performance.now();
  if (last?.signal === signal && atMs - last.atMs < ECHO_MS) return;
  last = { signal, atMs };
  if (waiting.length === 0) process.off(signal, hear).kill(process.pid, signal);
  for (const resolve of waiting.splice(0)) resolve();
}
