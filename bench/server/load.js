// Starts a server and its clients, each in a process, and measures the server's CPU time.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RUNS } from "../measure.js";
import { VERSIONS } from "../release.js";

const ROOMS = 25;
/** Long enough for the compiler to finish, and for a room's journal to fill. */
const WARM_UP_MS = 9000;
const WINDOW_MS = 2500;

function start(root, ...args) {
  const child = fork(join(root, "bench/server/child.js"), args, { execArgv: [], stdio: ["ignore", 2, 2, "ipc"] });
  const died = once(child, "exit").then(([code]) => Promise.reject(new Error(`${args.join(" ")} ended with ${code}.`)));
  const next = async () => (await Promise.race([once(child, "message"), died]))[0];
  const read = () => {
    child.send("read");
    return next();
  };
  return { ready: next(), read, stop: () => child.kill("SIGKILL") && died.catch(() => {}) };
}

/** Returns the µs of a client-second in each of `RUNS` windows, and both sides' readings before and after them. */
export async function underLoad(setUp, { root = VERSIONS.ours, argument = "", warmUpMs = WARM_UP_MS } = {}) {
  const server = start(root, setUp, "server", argument);
  let load;
  try {
    load = start(root, setUp, "clients", await server.ready, String(ROOMS));
    const clients = await load.ready;
    await sleep(warmUpMs);
    const before = { load: await load.read(), server: await server.read() };
    const costsUs = [];
    let last = before.server;
    for (let run = 0; run < RUNS; run++) {
      await sleep(WINDOW_MS);
      const now = await server.read();
      costsUs.push((now.cpuUs - last.cpuUs) / (clients * ((now.atMs - last.atMs) / 1000)));
      last = now;
    }
    return { costsUs, clients, before, after: { load: await load.read(), server: last } };
  } finally {
    await Promise.all([load?.stop(), server.stop()]);
  }
}
