import type { Network } from "../../src/transport/simulated/network.js";
import { startBrowser } from "../../src/virtual/browser/start.js";
import type { Blocked } from "../../src/virtual/core/blocked.js";
import { Machine } from "../../src/virtual/core/machine.js";
import { World } from "../../src/virtual/core/world.js";
import { isolate } from "../../src/virtual/globals/isolation.js";
import { VirtualNetwork } from "../../src/virtual/network/network.js";
import { startNode } from "../../src/virtual/node/start.js";
import type { Runnable } from "../../src/virtual/program/platform.js";
import { ProgramScript } from "../../src/virtual/program/script.js";

/**
 * A program from the text of an async function's body. It may `require` built-in modules, and reads what the test gives
 * it as `host`. `workers` has the text of each Worker, by its URL.
 */
export function programOf(code: string, host: object = {}, workers: Record<string, string> = {}): Runnable {
  const script = new ProgramScript({ filename: "program.js", code: `\n${code}`, hostName: "host", sloppyNames: null });
  const require = (environment, name) => {
    const found = environment.builtin(name);
    if (found !== undefined) return found;
    throw Object.assign(new Error(`Cannot find module '${name}'`), { code: "MODULE_NOT_FOUND" });
  };
  return {
    file: "/game/program.js",
    run: (environment) => script.run(environment.global, host, (name) => require(environment, name)),
    require,
    worker: (url) => (url in workers ? programOf(workers[url], host) : undefined),
  };
}

/** A world with a network, and a record of what went wrong in it. The first machine that is added is the server. */
export function testWorld({ network = { rttMs: 40 } as Network, seed = 1, directory = undefined } = {}) {
  const crashes: { machine: string; thrown: unknown; how: string }[] = [];
  const blocked: Blocked[] = [];
  const world = new World(seed, {
    crashed: ({ name }, thrown, how) => crashes.push({ machine: name, thrown, how }),
    blocked: (_machine, attempt) => blocked.push(attempt),
  });
  const links = new VirtualNetwork(network, directory);
  const attach = (name: string, clockRate = 1) => links.attach(new Machine(world, name, clockRate));
  const starter =
    (start: typeof startNode) =>
    (name: string, program: Runnable, { env = {}, cwd = process.cwd(), url = "http://localhost:3000/" } = {}) => {
      const adapter = attach(name);
      return { adapter, machine: adapter.machine, ...start({ adapter, program, env, cwd, url }) };
    };
  return {
    world,
    network: links,
    crashes,
    blocked,
    attach,
    node: starter(startNode),
    browser: starter(startBrowser),
    /** Lets this much time pass. */
    async run(durationMs: number, watchesResources = false) {
      const release = isolate(world, { watchesResources });
      await world.run(world.nowMs + durationMs).finally(release);
    },
  };
}
