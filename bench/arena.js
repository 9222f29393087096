// Times the server's whole tick in a full arena. Bots play a match first, and what the server received is kept. A second
// server is then given the same packets with no client running, so neither their work nor their garbage is counted.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { loadProject } from "../dist/project/load.js";
import { VirtualRoom } from "./growth/virtual-room.js";
import { against, interleaved, RUNS } from "./measure.js";
import { VERSIONS } from "./release.js";

const ARENA = fileURLToPath(new URL("../examples/arena", import.meta.url));
const PLAYERS = 64;
const PLAY_MS = 40_000;
/** Left out: the joins, and the time in which the journal first fills. */
const WARM_UP_MS = 10_000;

/**
 * Returns the `median`, `p99` and `max` of a tick with its packets, in milliseconds: `wall` by the clock, and `cpu` as
 * the process's time on all threads. The first counts waits for a busy machine. The second counts the compiler's and the
 * collector's threads, which do not hold up the tick where a core is free.
 */
export async function measureArena() {
  const { config } = await loadProject(ARENA);
  const { ticks, hash } = play(open(config));

  const stage = open(config);
  const links = [];
  const [wall, cpu] = [[], []];
  for (const { endMs, bytes, arrivals } of ticks) {
    const [startCpu, startMs] = [process.cpuUsage(), performance.now()];
    for (let index = 0, from = 0; index < arrivals.length; index += 3) {
      const to = from + arrivals[index + 2];
      stage.clock.runUntil(arrivals[index + 1]);
      while (links.length <= arrivals[index]) stage.accept(links[links.push({ send() {}, close() {} }) - 1]);
      links[arrivals[index]].onPacket(bytes.subarray(from, to));
      from = to;
    }
    stage.clock.runUntil(endMs);
    const [tookMs, { user, system }] = [performance.now() - startMs, process.cpuUsage(startCpu)];
    if (endMs < WARM_UP_MS) continue;
    wall.push(tookMs);
    cpu.push((user + system) / 1000);
  }
  if (hash === null || close(stage) !== hash)
    throw new Error("The second server did not play the same match to its end, so the times mean nothing.");
  return { wall: percentiles(wall), cpu: percentiles(cpu) };
}

/** A room's budget for explanations is time on its clock, which stands still here, so it explains every correction. */
function open(config) {
  return new VirtualRoom(config, { killLimit: 99 }, { startWith: PLAYERS });
}

/** Closes the room, and returns the hash of its state, or null if the match was no longer on. */
function close({ context, room }) {
  const hash = room.phase === "playing" ? context.model.state.hash(room.driver.end.match.current.state) : null;
  room.close();
  return hash;
}

/** Returns each tick's stretch of time with its packets: their bytes, and for each its link, time and length. */
function play(stage) {
  const { tickMs } = stage.context.model;
  const ticks = [];
  const [packets, arrivals] = [[], []];
  stage.onPacket = (link, packet) => {
    packets.push(packet);
    arrivals.push(link, stage.clock.now(), packet.length);
  };
  for (let seat = 0; seat < PLAYERS; seat++) stage.join();
  // Halfway between two ticks, so that each stretch has exactly one.
  for (let endMs = tickMs / 2; endMs < PLAY_MS; endMs += tickMs) {
    stage.clock.runUntil(endMs);
    ticks.push({ endMs, bytes: Buffer.concat(packets.splice(0)), arrivals: Float64Array.from(arrivals.splice(0)) });
  }
  return { ticks, hash: close(stage) };
}

function percentiles(timesMs) {
  const sorted = timesMs.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1];
  return { median: at(0.5), p99: at(0.99), max: at(1) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await measureArena());

/** Each run has a process of its own, or one version would collect the other's garbage. */
function wallTimesOf(root) {
  const url = JSON.stringify(pathToFileURL(join(root, "bench/arena.js")));
  const script = `console.log(JSON.stringify((await (await import(${url})).measureArena()).wall)); process.exit();`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" }));
}

export async function measure() {
  const measures = { ours: () => wallTimesOf(VERSIONS.ours), released: () => wallTimesOf(VERSIONS.released) };
  const { ours, released } = await interleaved(measures, Math.min(RUNS, 3));
  const row = (name, unit, figureOf) => ({
    name,
    unit,
    ...against({ ours: ours.map(figureOf), released: released.map(figureOf) }),
  });
  return [
    row("Arena, 64 bots on wifi: the server's tick, median", "ms", ({ median }) => median),
    row("The same, 99th percentile", "ms", ({ p99 }) => p99),
    row("The 99th percentile over the median", "times", ({ median, p99 }) => p99 / median),
  ];
}
