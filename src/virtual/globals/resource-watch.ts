import { createHook } from "node:async_hooks";
import { errorWithStack } from "../core/blocked.js";
import type { World } from "../core/world.js";
import { isCalledByProgram } from "./callers.js";

/** Resources that lead to the real world as soon as they exist. */
const REAL_AT_ONCE =
  /^(?:Timeout|Immediate|WORKER|STATWATCHER|FSREQ\w+|GET\w+REQWRAP|(?:TCP|PIPE|UDP|PROCESS|QUERY|FSEVENT|SIGNAL)\w*WRAP)$/;
/** Resources that synchronous calls make too. They are real only if they call back. */
const REAL_IF_CALLED = /^(?:ZLIB|MESSAGEPORT|(?!HTTP)[A-Z0-9]+REQUEST)$/;
const MAX_PENDING = 1024;

/** Reports each real asynchronous resource that a program's line makes. Returns the function that ends the watch. */
export function watchResources(world: World): () => void {
  const pending = new Map<number, () => void>();
  function init(id: number, type: string): void {
    const machine = world.current;
    if (type === "PROMISE" || machine === undefined) return;
    const isReal = REAL_AT_ONCE.test(type);
    if (!(isReal || REAL_IF_CALLED.test(type)) || !isCalledByProgram(init, true)) return;
    const name = `a real asynchronous resource (${type})`;
    const error = errorWithStack(`A simulated machine made ${name}.`);
    const report = (): void => void machine.block({ kind: "escape", name }, error);
    if (isReal) report();
    else pending.set(id, report);
    if (pending.size > MAX_PENDING) pending.delete(pending.keys().next().value as number);
  }
  function before(id: number): void {
    const report = pending.get(id);
    // While the clock is frozen, a resource that calls back is serving `realWork`.
    if (pending.delete(id) && !world.isFrozen) report?.();
  }
  const hook = createHook({ init, before }).enable();
  return () => void hook.disable();
}
