import { UsageError } from "../../node/usage-error.js";
import { errorAt } from "../../project/sites.js";
import { errorWithStack } from "../../virtual/core/blocked.js";
import type { MatchResult } from "../results/match-result.js";
import type { ExistingMatch } from "./existing-match.js";
import type { ProgramSites } from "./program-sites.js";

const CAUSE =
  "Something outside the simulation reaches the game, such as a real clock or a file that changes, so there is no verdict. " +
  "Find where that value comes from, and put that module in stub or alias.";

/**
 * Plays one match twice, and throws a UsageError unless both go the same way. A verdict or a command that repeats a
 * finding means nothing for a game that its seed does not decide.
 */
export async function playTwice(newMatch: () => ExistingMatch, sites: ProgramSites): Promise<MatchResult> {
  const first = newMatch();
  const digests: number[] = [];
  first.network.traffic.onSend.push(() => digests.push(first.network.traffic.digest));
  const result = await first.play();

  const second = newMatch();
  let sent = 0;
  let parting: UsageError | undefined;
  second.network.traffic.onSend.push(({ from, sentAtMs }) => {
    if (parting !== undefined || digests[sent++] === second.network.traffic.digest) return;
    const time = `${second.timeOf(sentAtMs) / 1000} s`;
    const message = `One seed gave different packets in two plays, first from ${from.name} at ${time}. ${CAUSE}`;
    const site = sites.ofStack(String(errorWithStack(message).stack));
    parting = site === null ? new UsageError(message) : errorAt(site, message);
  });
  const again = await second.play(true);
  if (parting !== undefined) throw parting;
  const outcomeOf = ({ digest, faults }: MatchResult): string => `${digest} ${faults.map(({ key }) => key)}`;
  if (outcomeOf(again) !== outcomeOf(result))
    throw new UsageError(`One seed gave different packets, events or faults in two plays. ${CAUSE}`);
  return result;
}
