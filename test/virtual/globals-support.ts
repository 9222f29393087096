import type { Machine } from "../../src/virtual/core/machine.js";
import { defineCommonGlobals } from "../../src/virtual/globals/common.js";
import { GlobalObject, sharedGlobals } from "../../src/virtual/program/global-object.js";
import { ProgramScript } from "../../src/virtual/program/script.js";
import { testWorld } from "./support.js";

const shared = sharedGlobals(["process"]);

/** A world whose machines have the common globals, `setTimeout` and `sleep`, and no platform. */
export function bareWorld(seed = 1) {
  const lab = testWorld({ seed });
  const results: Record<string, any> = {};
  const start = (name: string, code: string, host: object = {}): Machine => {
    const { machine } = lab.attach(name);
    const global = new GlobalObject(shared);
    defineCommonGlobals(global, machine);
    const setTimeout = (callback: () => void, delayMs = 0) => machine.timer(callback).after(delayMs);
    global.define({ setTimeout, sleep: (delayMs: number) => new Promise<void>((done) => setTimeout(done, delayMs)) });
    const script = new ProgramScript({
      filename: "program.js",
      code: `\n${code}`,
      hostName: "host",
      sloppyNames: null,
    });
    machine.schedule(async () => {
      results[name] = await script.run(global, host, undefined).catch((error) => ({ error }));
    });
    return machine;
  };
  return { ...lab, start, results };
}

/** Runs one program for ten seconds. `result` is what it returned, or `{ error }`. */
export async function runAlone(code: string, { seed = 1, host = {}, watches = false } = {}) {
  const lab = bareWorld(seed);
  const machine = lab.start("one", code, host);
  await lab.run(10_000, watches);
  return { ...lab, machine, result: lab.results.one };
}
