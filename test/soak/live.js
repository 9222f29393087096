// `npm run soak:live`: 200 clients come and go for ten minutes, on four servers in another process, over loopback.
// docs/architecture.md says what must hold. A crash or an unhandled rejection in either process fails the run.
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createRandom } from "../../dist/index.js";
import { footprint } from "./live/footprint.js";
import { GAMES, load } from "./live/games.js";
import {
  judgeCoverage,
  judgeFootprint,
  judgeHooks,
  judgeLedgers,
  judgeMetrics,
  judgeRefusals,
  judgeStates,
} from "./live/judge.js";
import { draw, Visit } from "./live/visit.js";

/** A first round, in which code is loaded and compiled. What is left after it is what the run must come back to. */
const WARM_UP_SEC = 30;
/** For a vanished client to time out, its seat to be freed and its room to close: 20 s if no tick is dropped. */
const EMPTYING_MS = 90_000;
/** For loading, and for the processes to end. */
const SPARE_MS = 120_000;
/** How often the owner of a server closes a room with people in it. */
const CLOSE_EVERY_MS = 15_000;

function wholeNumber(flag, text, max) {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
  console.error(`${flag} must be a whole number from 1 to ${max}, not "${text}".`);
  process.exit(2);
}

const { values } = parseArgs({
  options: { clients: { type: "string", default: "200" }, seconds: { type: "string", default: "600" } },
});
const clients = wholeNumber("--clients", values.clients, 500);
const seconds = wholeNumber("--seconds", values.seconds, 3600);

function giveUp(why) {
  console.error(`FAIL: ${why}`);
  process.exit(1);
}

const child = fork(new URL("./live/servers.js", import.meta.url));
const crashed = (code, signal) => giveUp(`The servers' process ended, with ${signal ?? `status ${code}`}.`);
child.on("exit", crashed);
process.on("exit", () => child.kill("SIGKILL"));
setTimeout(giveUp, 1000 * (WARM_UP_SEC + seconds) + 2 * EMPTYING_MS + SPARE_MS, "The run did not end in time.").unref();

const waiting = new Map();
let lastRequest = 0;
child.on("message", ({ id, answer }) => waiting.get(id)(answer));
const answerTo = (id) => new Promise((resolve) => waiting.set(id, resolve)).finally(() => waiting.delete(id));
function ask(request, details) {
  child.send({ id: ++lastRequest, request, details });
  return answerTo(lastRequest);
}

await answerTo(0);
const venues = {};
for (const [name, url] of Object.entries(await ask("urls")))
  venues[name] = { name, url, config: await (await load(name))(), invitations: [], rooms: new Map() };
const shares = Object.fromEntries(Object.entries(GAMES).map(([name, { share }]) => [name, share]));
const random = createRandom(1);
const problems = [];
let lastVisit = 0;

/** Keeps `clients` visits going for a time, waits for the servers to empty, and returns the figures. */
async function round(durationSec) {
  const figures = {};
  const count = (name) => Object.assign(figures, { [name]: (figures[name] ?? 0) + 1 });
  const books = { problems, count, ask, visits: [], refusals: [], fingerprints: [] };
  const before = await ask("metrics");
  const untilMs = performance.now() + 1000 * durationSec;
  const closing = setInterval(() => {
    const { name, rooms } = venues[draw(shares, random)];
    const code = [...rooms.values()][Math.floor(rooms.size * random())];
    if (code !== undefined) void ask("closeRoom", { name, code });
  }, CLOSE_EVERY_MS);
  const comeAndGo = async () => {
    for (await sleep(5000 * random()); performance.now() < untilMs; await sleep(200 * random()))
      await new Visit(++lastVisit, venues[draw(shares, random)], books).run(untilMs);
  };
  await Promise.all(Array.from({ length: clients }, comeAndGo));
  clearInterval(closing);

  const metrics = await untilEmpty();
  const served = await ask("takeBooks");
  problems.push(...served.problems);
  judgeHooks(served, problems);
  return {
    ...Object.fromEntries(Object.entries({ ...figures, ...served.counts }).sort()),
    ...judgeRefusals(books, served, problems),
    ...judgeStates(books, served, problems),
    ...judgeLedgers(books, served, problems),
    ...judgeMetrics(before, metrics, problems),
  };
}

/** Resolves to the servers' metrics, once they have no room, player or connection. */
async function untilEmpty() {
  for (const endMs = performance.now() + EMPTYING_MS; ; await sleep(500)) {
    const metrics = await ask("metrics");
    const left = Object.entries(metrics).filter(
      ([series, n]) => /^(rooms|players|connections)\{/.test(series) && n > 0,
    );
    if (left.length > 0 && performance.now() < endMs) continue;
    if (left.length > 0) problems.push(`With everyone gone, the servers still have ${left.join("; ")}.`);
    return metrics;
  }
}

const footprints = async () => ({ servers: await ask("footprint"), clients: await footprint() });

await round(Math.min(WARM_UP_SEC, seconds));
const start = await footprints();
console.log(`Warmed up. ${clients} clients now come and go for ${seconds} s.`);
const figures = await round(seconds);
judgeCoverage(figures, problems);
const end = await footprints();
for (const who of Object.keys(end)) Object.assign(figures, judgeFootprint(who, start[who], end[who], problems));
for (const [name, value] of Object.entries(figures)) console.log(name.padEnd(56), value.toLocaleString("en"));
for (const problem of problems.slice(0, 50)) console.error(problem);

child.off("exit", crashed).disconnect();
const [status, signal] = await once(child, "exit");
if (status !== 0) crashed(status, signal);
if (problems.length > 0) giveUp(`${problems.length} problems.`);
console.log("PASS");
