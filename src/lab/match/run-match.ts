import { AGREEMENT_DEADLINE_MS } from "../judge/judge.js";
import { MAX_CATCH_UP_MS } from "../judge/playable/seat-progress.js";
import type { Program } from "../machine/program.js";
import { conditionsOf } from "../plan/conditions.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { playIsolation } from "./isolation-match.js";
import { Stage } from "./stage.js";

/** A network on which the players have not all joined by then never lets a match start. */
const START_DEADLINE_MS = 60_000;
const AGREEMENT_SLICE_MS = 100;
/** A client that gains on the server in this last part of the deadline is slow, and not out of step. */
const LAST_LOOK_MS = 3000;

/** Plays one match to its end. */
export async function runMatch(program: Program, spec: MatchSpec): Promise<MatchResult> {
  const stage = await Stage.create(program, spec);
  return spec.isolation === undefined ? playOut(stage) : playIsolation(stage, START_DEADLINE_MS);
}

/** Plays a match that has been built to its end, or to an earlier tick. */
export async function playOut(stage: Stage, untilTick = Number.POSITIVE_INFINITY): Promise<MatchResult> {
  const { judge } = stage;
  const { match } = stage.server.end;
  const lastTick = Math.min(judge.lastTick, untilTick);
  judge.play.start(stage.clock, conditionsOf(judge.spec, judge.program.config), stage.clients);
  judge.tickListeners.push((tick) => {
    if (!tick.ended && tick.number < lastTick) return;
    match.end(tick.ended ? tick.outcome : undefined);
    stage.stop();
  });
  while (!judge.aborted && match.phase !== "ended" && (judge.tick > 0 || stage.clock.now() < START_DEADLINE_MS)) {
    await stage.run(START_DEADLINE_MS);
  }
  // The time in which a link is down does not count towards the watch's own limit.
  const decidedByMs = stage.clock.now() + 2 * MAX_CATCH_UP_MS;
  while (!judge.aborted && judge.play.isUndecided && stage.clock.now() < decidedByMs)
    stage.clock.advance(AGREEMENT_SLICE_MS);
  judge.play.stop();
  return finish(stage);
}

/** Ends a match, heals its network, checks that all machines come to agree, and sums it up. */
export function finish(stage: Stage): MatchResult {
  const { judge, clock } = stage;
  stage.server.end.match.end();
  stage.heal();
  const deadlineMs = clock.now() + AGREEMENT_DEADLINE_MS;
  clock.timer(() => judge.play.noteLags()).at(deadlineMs - LAST_LOOK_MS);
  while (judge.lagging !== undefined && clock.now() < deadlineMs) clock.advance(AGREEMENT_SLICE_MS);
  for (const client of stage.clients) client.closeBooks();
  return judge.close();
}
