import type { Clock } from "../../kit/clock.js";
import { systemClock } from "../../transport/system-clock.js";

const SCRIPT =
  "const t={};onmessage=({data:[id,turn,ms]})=>{clearTimeout(t[id]);t[id]=setTimeout(()=>{delete t[id];postMessage([id,turn])},ms)}";

/**
 * The system's time, with timers that a Worker keeps. A hidden tab's own fire once a second at best, and a Worker's do
 * not slow down. Each is also set on the page, which is all there is where a policy forbids Workers.
 */
export function workerClock(): Clock & { close(): void } {
  const armed = new Map<number, (turn: number) => void>();
  const worker = startWorker();
  worker?.addEventListener("message", ({ data: [id, turn] }) => armed.get(id)?.(turn));
  let timers = 0;
  return {
    now: () => systemClock.now(),
    close: () => worker?.terminate(),
    timer(callback) {
      const id = timers++;
      let turn = 0;
      let dueMs = 0;
      const cancel = (): void => {
        turn++;
        armed.delete(id);
        onPage.cancel();
      };
      const at = (timeMs: number): void => {
        dueMs = timeMs;
        armed.set(id, fire);
        onPage.at(timeMs);
        worker?.postMessage([id, ++turn, Math.max(0, Math.ceil(timeMs - systemClock.now()))]);
      };
      const fire = (firedTurn: number): void => {
        if (firedTurn !== turn) return;
        if (systemClock.now() < dueMs) at(dueMs);
        else {
          cancel();
          callback();
        }
      };
      const onPage = systemClock.timer(() => fire(turn));
      return { at, cancel };
    },
  };
}

function startWorker(): Worker | undefined {
  try {
    const url = URL.createObjectURL(new Blob([SCRIPT], { type: "text/javascript" }));
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    return worker;
  } catch {
    return undefined;
  }
}
