// What a live server costs in CPU time, beside Colyseus and a server on bare ws, and what its explanations add.
import { against, interleaved, median, RUNS, summary } from "./measure.js";
import { VERSIONS } from "./release.js";
import { underLoad } from "./server/load.js";
import { ENTITIES, PATCH_RATE, SPEED, TICK_RATE } from "./server/world.js";

/** A server that delivers less than this share of its inputs or patches has not done the job. */
const MIN_SHARE = 0.85;
/** Corrections are rare, so the code that explains them is compiled late. */
const DUEL_WARM_UP_MS = 35_000;
const unit = "µs";

/** Throws unless `isServed(client, earlier, seconds)` holds for every client. */
function verify(name, { before, after }, isServed) {
  const seconds = (after.load.atMs - before.load.atMs) / 1000;
  for (const [index, client] of after.load.clients.entries()) {
    const earlier = before.load.clients[index];
    if (client.patches - earlier.patches < MIN_SHARE * PATCH_RATE * seconds || !isServed(client, earlier, seconds))
      throw new Error(`Client ${index} of ${name} was not served in full. Run this on an idle machine.`);
  }
}

async function circles(setUp, root) {
  const run = await underLoad(setUp, { root });
  verify(setUp, run, ({ entities, moves }, earlier, seconds) => {
    const flies = ({ x, y, vx, vy }, index) =>
      (x !== earlier.entities[index].x || y !== earlier.entities[index].y) &&
      Math.abs(Math.hypot(vx, vy) - SPEED) < 0.1;
    return (
      entities.length === ENTITIES && entities.every(flies) && moves - earlier.moves >= MIN_SHARE * TICK_RATE * seconds
    );
  });
  return run.costsUs;
}

async function duel(explanations) {
  const run = await underLoad("duel", { argument: explanations, warmUpMs: DUEL_WARM_UP_MS });
  verify("the duel", run, ({ status }) => status === "playing");
  const { before, after, clients, costsUs } = run;
  const explained = after.server.explained - before.server.explained;
  if (explained > 0 !== (explanations === "on") || after.server.skipped - before.server.skipped > explained / 100)
    throw new Error(`With explanations ${explanations}, ${explained} were made and ${after.server.skipped} skipped.`);
  return { costsUs, perMin: explained / clients / ((after.server.atMs - before.server.atMs) / 60_000) };
}

export async function measure() {
  const cost = (setUp, root) => async () => median(await circles(setUp, root));
  const rounds = await interleaved(
    {
      ours: cost("tickproof"),
      rival: cost("colyseus"),
      released: cost("tickproof", VERSIONS.released),
      bare: cost("bare"),
    },
    Math.min(RUNS, 3),
  );
  const { ours } = rounds;
  const [colyseus, handWritten] = [median(rounds.rival), median(rounds.bare)];
  const shareOf = (costs) => costs.map((cost, round) => cost / rounds.rival[round]);
  const share = against({ ours: shareOf(ours), released: shareOf(rounds.released) });
  // Side by side, so that a change in the machine's speed falls on both alike. Two processes still differ by a few percent.
  const { pairs } = await interleaved({ pairs: () => Promise.all([duel("on"), duel("off")]) }, RUNS);
  const extra = summary(
    pairs.map(([on, off]) => median(on.costsUs.map((cost, at) => 100 * (cost / off.costsUs[at] - 1)))),
  );
  const [on, off] = [0, 1].map((side) => pairs.map((pair) => median(pair[side].costsUs)));
  return [
    {
      name: "Server CPU for a client-second: 25 rooms of 4, 100 entities",
      unit,
      ...against(rounds),
      colyseus,
      handWritten,
    },
    {
      name: "The same, as a share of Colyseus's",
      unit: "times",
      ...share,
      handWritten: handWritten / colyseus,
    },
    {
      name: `Server CPU for a client-second: 25 duels, ${Math.round(pairs[0][0].perMin)} corrections a player-minute`,
      unit,
      ...summary(on),
      others: { "without explanations": median(off) },
    },
    { name: "What explanations add to that", unit: "%", ...extra },
  ];
}
