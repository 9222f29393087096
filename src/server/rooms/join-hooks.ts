// The host's hooks that decide who someone is in a room. Whatever goes wrong with one affects only that person.

import type { Game } from "../../game/types.js";
import { describe } from "../../text/describe.js";
import { within } from "../clock.js";
import { asHost } from "../guard/room-guard.js";
import { DENIALS, type Denial } from "../refusals.js";
import type { Room, ServerOptions } from "../types.js";
import type { ServerContext } from "./context.js";

/** A client gives up a link on which its hello has had no answer for 5 s. */
const JOIN_AS_MS = 4000;

/** The join data that someone gets, or why it gets none. */
export type JoinVerdict = { readonly join: unknown } | Denial;

/** What `identityKey` returns, if there is one. Throws if the hook does, or if it returns no key. */
export function keyOf({ identityKey }: ServerOptions<Game>, identity: unknown): string | undefined {
  if (identityKey === undefined) return undefined;
  const key: unknown = identityKey(identity);
  if (typeof key === "string" && key !== "") return key;
  throw new TypeError(`identityKey must return a string that is not empty, and returned ${describe(key)}.`);
}

/**
 * Asks `joinAs`. If that answers at once, so does this, so that it can count on the room as it saw it. If it fails, the
 * host hears why, and the verdict has fixed words.
 */
export function decideJoin(
  { options, model, clock, reporter }: ServerContext,
  room: Room,
  { identity, join, spectator }: { readonly identity: unknown; readonly join: unknown; readonly spectator: boolean },
): JoinVerdict | Promise<JoinVerdict> {
  const { joinAs } = options;
  if (joinAs === undefined) return { join };
  const read = (answer: unknown): JoinVerdict => {
    if (typeof answer === "string") return { reason: DENIALS.join.reason, message: answer };
    if (typeof answer === "object" && answer !== null) return { join: model.resolveJoin(answer) };
    throw new TypeError(`joinAs must return join data, or a string that refuses, and returned ${describe(answer)}.`);
  };
  const fail = (error: unknown): JoinVerdict => {
    reporter.report(error, { room });
    return DENIALS.join;
  };
  try {
    let answer: unknown;
    asHost(() => {
      answer = joinAs(identity, join as never, room, { spectator });
    });
    if (typeof (answer as Partial<PromiseLike<unknown>> | undefined)?.then !== "function") return read(answer);
    return within(clock, JOIN_AS_MS, "joinAs", () => answer)
      .then(read)
      .catch(fail);
  } catch (error) {
    return fail(error);
  }
}
