import type { Call, CallObserver, RuleFault } from "../../game/call.js";
import { type Model, modelOf } from "../../game/model.js";
import type { LoadedConfig } from "../config.js";
import type { Factory } from "../project/factory.js";
import { createGlobals } from "../project/globals.js";
import type { FaultLog } from "./fault-log.js";

/** One simulated machine: its own instance of the project's modules, with its own globals. */
export interface Machine {
  readonly config: LoadedConfig;
  readonly model: Model;
  /** Reports what this machine's rules leave that does not fit the schema. */
  readonly observer: CallObserver;
}

export async function createMachine(
  factory: Factory,
  seed: number,
  nowMs: () => number,
  faults: FaultLog,
): Promise<Machine> {
  const config = await factory.instantiate(createGlobals({ seed, nowMs, onAmbient: () => undefined }));
  const observer = {
    enter(): void {},
    exit(): void {},
    fault({ rule, tick }: Call, { kind, path, message }: RuleFault): void {
      faults.add({ kind, tick, field: path, message: `After ${rule}, ${path}: ${message}` });
    },
  };
  return { config, model: modelOf(config.game), observer };
}
