// The host's hooks that a client waits for as it comes in. Each depends on other services, so each may fail or hang.

import type { Clock } from "../../kit/clock.js";
import type { IceServer } from "../../transport/admission.js";
import { within } from "../clock.js";
import { readIceServers } from "../options.js";
import type { IceClient, IceServers } from "../types.js";

/** A client waits 10 s to be admitted, and must still be there to hear that it may try again. */
const AUTHENTICATE_MS = 8000;
const ICE_SERVERS_MS = 3000;

/** What `authenticate` returns. Rejects if the hook throws, rejects or takes too long. */
export function identify(authenticate: () => unknown, clock: Clock): Promise<unknown> {
  return within(clock, AUTHENTICATE_MS, "authenticate", authenticate);
}

/** The ICE servers for one client. Rejects if a function for them fails, takes too long or returns no such list. */
export async function iceServersFor(
  source: IceServers | undefined,
  client: IceClient,
  clock: Clock,
): Promise<readonly IceServer[]> {
  if (typeof source !== "function") return source ?? [];
  return readIceServers(await within(clock, ICE_SERVERS_MS, "iceServers", () => source(client)));
}
