import { TIMEOUT_MS } from "../../netcode/protocol.js";
import { hashString } from "../../schema/hash.js";
import type { CorrectionPattern } from "../report.js";
import type { Fault } from "./fault-log.js";
import type { Program } from "./program.js";
import type { SeatHealthData } from "./seat-health.js";
import type { SimulatedClient } from "./simulated-client.js";
import type { MatchSpec } from "./spec.js";
import { Stage } from "./stage.js";

/** A network on which the players have not all joined by then never lets a match start. */
const START_DEADLINE_MS = 60_000;
/** Time for a dead link to time out, for the longest wait before a redial, and for a pause on top. */
const AGREEMENT_DEADLINE_MS = TIMEOUT_MS + 10_000;
const AGREEMENT_SLICE_MS = 100;

/** What one match showed. Plain data, so that it can cross from a worker. */
export interface MatchResult {
  readonly ticks: number;
  readonly digest: number;
  readonly events: Readonly<Record<string, number>>;
  readonly seats: readonly SeatHealthData[];
  readonly patterns: readonly CorrectionPattern[];
  readonly faults: readonly Fault[];
}

/** Plays one match to its end. */
export async function runMatch(program: Program, spec: MatchSpec): Promise<MatchResult> {
  return playOut(await Stage.create(program, spec));
}

/** Plays a match that has been built to its end. */
export async function playOut(stage: Stage): Promise<MatchResult> {
  const { match } = stage.server.end;
  const lastTick = Math.max(1, Math.round(stage.spec.seconds * stage.host.model.game.tickRate));
  stage.tickListeners.push((tick) => {
    if (!tick.ended && tick.number < lastTick) return;
    match.end(tick.ended ? tick.outcome : undefined);
    stage.stop();
  });
  while (!stage.aborted && match.phase !== "ended" && (stage.tick > 0 || stage.clock.now() < START_DEADLINE_MS)) {
    await stage.run(START_DEADLINE_MS);
  }
  return finish(stage);
}

/** Ends a match, heals its network, checks that all machines come to agree, and sums it up. */
export function finish(stage: Stage): MatchResult {
  stage.server.end.match.end();
  stage.heal();
  const deadlineMs = stage.clock.now() + AGREEMENT_DEADLINE_MS;
  const lagging = (): SimulatedClient | undefined =>
    stage.aborted || stage.tick === 0 ? undefined : stage.clients.find((client) => !agrees(stage, client));
  while (lagging() !== undefined && stage.clock.now() < deadlineMs) stage.clock.advance(AGREEMENT_SLICE_MS);
  const late = lagging();
  if (late !== undefined) {
    const message =
      `${AGREEMENT_DEADLINE_MS / 1000} s after the network healed, seat ${late.seat} did not agree with the server: ` +
      `it was at tick ${late.driver?.end.tick} of ${stage.tick}, and lacked ${late.owedEvents.length} events.`;
    stage.faults.add({ kind: "desync", about: "deadline", tick: stage.tick, message });
  }

  stage.audit.close();
  for (const client of stage.clients) client.closeBooks();
  const seats = stage.clients.map((client) => client.health.toData());
  return {
    ticks: stage.tick,
    digest: hashString(JSON.stringify(seats), stage.referee.digest),
    events: Object.fromEntries(stage.referee.events),
    seats,
    patterns: stage.patterns.all,
    faults: stage.faults.all,
  };
}

/** Each snapshot was compared with the server's state as it arrived, so having the last one is agreeing. */
function agrees(stage: Stage, { driver, sawEnd, owedEvents }: SimulatedClient): boolean {
  return driver === null || (sawEnd && owedEvents.length === 0 && driver.end.tick === stage.tick);
}
