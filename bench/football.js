// The football on Rapier: the speed of its check, and whether its WebAssembly memory stays level in a long match.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { VirtualRoom } from "./growth/virtual-room.js";
import { runLab } from "./lab-run.js";
import { interleaved, RUNS, summary } from "./measure.js";

const CHECK = { network: "wifi", players: 4, matches: 20, workers: 1 };
/** Rapier's allocator has reached its working size by then. */
const WARM_UP_MINUTES = 6;
const MINUTES = 60;
const TURNOVER_MS = 20_000;

/** The football's config with Rapier, as one module that imports the built tickproof. */
async function bundle() {
  const built = ({ path }) => ({
    path: new URL(`${path.replace("tickproof", "../dist")}/index.js`, import.meta.url).href,
    external: true,
  });
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("../examples/football/tickproof.config.ts", import.meta.url))],
    bundle: true,
    format: "esm",
    write: false,
    plugins: [{ name: "built", setup: (plugin) => plugin.onResolve({ filter: /^tickproof/ }, built) }],
  });
  return outputFiles[0].text;
}

/** Loads a copy of the game with a Rapier of its own, as each machine has. Rapier does not export its memory. */
async function loadMachine(code, name) {
  const { instantiate } = WebAssembly;
  let memory;
  WebAssembly.instantiate = async (...args) => {
    const result = await instantiate(...args);
    // Node has WebAssembly of its own.
    if (result.instance?.exports.rawphysicspipeline_step) memory = result.instance.exports.memory;
    return result;
  };
  try {
    const module = await import(`data:text/javascript;base64,${Buffer.from(`${code}// ${name}`).toString("base64")}`);
    return { config: module.default, mb: () => memory.buffer.byteLength / 2 ** 20 };
  } finally {
    WebAssembly.instantiate = instantiate;
  }
}

/**
 * Plays a match of four in which one peer stays. Every 20 s it reconnects, another leaves and a new one joins. Returns
 * the memory after the warm-up and `minutes` later. Nothing waits for the event loop meanwhile, so no finalizer runs,
 * and whatever is not freed by a call counts as a leak.
 */
export async function measureMemory(minutes = MINUTES) {
  const code = await bundle();
  const server = await loadMachine(code, "server");
  const peer = await loadMachine(code, "peer");
  const others = await loadMachine(code, "others");
  const stage = new VirtualRoom(server.config, { matchSec: 7200 });
  const stayer = stage.join(peer.config);
  const guests = Array.from({ length: 3 }, () => stage.join(others.config));
  stage.clock.advance(TURNOVER_MS);
  const play = (forMinutes) => {
    for (const endMs = stage.clock.now() + forMinutes * 60_000; stage.clock.now() < endMs; ) {
      guests.shift().stop(true);
      stayer.reconnect();
      // If the goodbye is lost, the seat stays taken for the grace period.
      while (stage.room.players.length === 4) stage.clock.advance(1000);
      guests.push(stage.join(others.config));
      stage.clock.advance(TURNOVER_MS);
    }
    return { server: server.mb(), peer: peer.mb() };
  };
  const [early, late] = [play(WARM_UP_MINUTES), play(minutes)];
  if (stage.room.phase !== "playing" || stage.room.players.filter(({ connected }) => connected).length !== 4)
    throw new Error("The four did not play to the end, so the figures mean nothing.");
  stage.room.close();
  return { early, late };
}

export async function measure() {
  const { speeds } = await interleaved(
    { speeds: async () => (await runLab("check", "football", CHECK, { oneCore: true })).speed },
    Math.min(RUNS, 3),
  );
  const { early, late } = await measureMemory();
  const memory = (name, machine) => ({
    name,
    unit: "MB",
    ours: late[machine],
    range: [early[machine], late[machine]],
  });
  return [
    {
      name: `check, four-player football on wifi, one core, ${CHECK.matches} matches`,
      unit: "times real time",
      ...summary(speeds),
    },
    memory("Football for an hour: WebAssembly memory on the server", "server"),
    memory("The same, on a peer", "peer"),
  ];
}
