import { TIMEOUT_MS } from "../../netcode/wire/protocol.js";
import { OVERDUE_MS, VANISH_SEC, WATCH_SEC } from "../plan/isolation.js";
import type { Bystanders, MatchResult } from "../results/match-result.js";
import type { SimulatedClient } from "./simulated-client.js";
import type { Stage } from "./stage.js";

/** Limits the wait for the vanished player's removal, because a grace period can be a day. */
const MAX_WAIT_MS = 180_000;
/** An outage that outlasts any match of the scenario. */
const FOR_GOOD_MS = 2 * MAX_WAIT_MS;

/** Plays one match of the disconnect scenario. Only its `bystanders` are of use. */
export async function playIsolation(stage: Stage, startDeadlineMs: number): Promise<MatchResult> {
  const bystanders = await watchBystanders(stage, startDeadlineMs);
  for (const client of stage.judge.clients) client.left();
  return { ...stage.judge.close(), ...(bystanders && !stage.judge.aborted && { bystanders }) };
}

async function watchBystanders(stage: Stage, startDeadlineMs: number): Promise<Bystanders | undefined> {
  const { judge, clock } = stage;
  const { model } = judge.host;
  const leaver = stage.clients.at(-1) as SimulatedClient;
  const others = judge.clients.slice(0, -1);
  const vanishTick = model.ticksIn(1000 * VANISH_SEC);
  let isOver = false;
  let removedAtMs: number | undefined;
  judge.tickListeners.push((tick) => {
    isOver ||= tick.ended;
    if (tick.leaves.includes(leaver.seat)) removedAtMs ??= clock.now();
    if (isOver || tick.number === vanishTick) stage.stop();
  });
  await stage.run(startDeadlineMs);
  if (isOver || judge.tick < vanishTick) return undefined;

  const fromMs = clock.now();
  const vanishes = judge.spec.isolation === "vanish";
  if (vanishes) vanish(leaver);
  const countCorrections = (): number => others.reduce((sum, { health }) => sum + health.counts.corrections, 0);
  const correctionsBefore = countCorrections();
  let longestGapMs = 0;
  const gapEnders = others.map((client) => {
    let tickedAtMs = fromMs;
    client.onTick = () => {
      longestGapMs = Math.max(longestGapMs, clock.now() - tickedAtMs);
      tickedAtMs = clock.now();
    };
    return client.onTick;
  });
  await stage.run(1000 * WATCH_SEC);
  // A bystander that is still waiting has a gap too.
  for (const endGap of gapEnders) endGap();
  const seen = {
    watchedSec: Math.max(model.tickMs, clock.now() - fromMs) / 1000,
    longestGapMs: Math.round(longestGapMs),
    corrections: countCorrections() - correctionsBefore,
  };

  if (vanishes) {
    // The others play on, or the match might end for want of them. Nothing more is measured of them.
    const endMs = fromMs + Math.min(MAX_WAIT_MS, TIMEOUT_MS + model.netcode.graceMs + OVERDUE_MS);
    while (removedAtMs === undefined && !isOver && !judge.aborted && clock.now() < endMs) clock.advance(model.tickMs);
  }
  const removedAfterMs = removedAtMs === undefined ? null : Math.round(removedAtMs - fromMs);
  return { ...seen, removedAfterMs, waitedMs: clock.now() - fromMs };
}

/** Stops a client as a power cut would: it runs no more, and nothing tells the other end. */
function vanish({ clock, network }: SimulatedClient): void {
  clock.pause(FOR_GOOD_MS);
  network.cut("up", FOR_GOOD_MS);
  network.cut("down", FOR_GOOD_MS);
}
