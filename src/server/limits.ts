/** Each limit's default, and what it bounds. docs/hosting.md and `tickproof serve --help` list the same. */
export const LIMITS = {
  connections: [2000, "open connections in all"],
  connectionsPerAddress: [32, "open connections from one address"],
  connectsPerMin: [240, "new connections a minute from one address"],
  rooms: [200, "rooms at once"],
  createsPerMin: [30, "rooms that one address makes in a minute"],
  guessesPerMin: [20, "unknown room codes a minute from one address"],
  listsPerMin: [60, "lists of rooms a minute asked for by one address"],
  spectatorsPerRoom: [16, "spectators in one room"],
  helloMs: [15_000, "time from connecting to being seated"],
  frameBytes: [16_384, "one frame from a client"],
  controlsPerMin: [120, "control frames a minute on one connection"],
  chatsPerMin: [30, "chat messages a minute from one person"],
  roomChatsPerMin: [600, "chat messages a minute in one room"],
  chatLength: [500, "characters in one chat message"],
  choicesPerMin: [120, "changes of choice or readiness a minute by one person"],
  packetsPerSec: [3000, "packets a second on one connection"],
  badPacketsPerMin: [200, "dropped packets a minute on one connection"],
  queuedBytes: [8_388_608, "unread bytes waiting for one client"],
  emptyRoomMs: [60_000, "how long a room with no people lasts"],
  endedRoomMs: [15_000, "how long a room lasts after its match"],
  drainMs: [25_000, "how long matches may go on while draining"],
  hookMs: [10_000, "how long a shutdown waits for async hooks"],
  ruleMs: [2000, "how long a room's code may run without returning"],
  explainMsPerSec: [20, "time a second that a room spends on explanations"],
  explainSpanMs: [4000, "the longest stretch of play that is explained"],
  recordingSec: [60, "how much of a match a recording keeps"],
  recordingsPerMin: [4, "recordings a minute handed to one address"],
  savedRecordings: [100, "recordings of failed rooms written to disk"],
} as const;

/** The bounds on what clients can take from a server. */
export type Limits = Record<keyof typeof LIMITS, number>;

/** A table's defaults, with `given` over them. */
export function withDefaults<Name extends string>(
  table: Record<Name, readonly [number, string]>,
  given: Partial<Record<Name, number>> = {},
): Record<Name, number> {
  const entries = (Object.keys(table) as Name[]).map((name) => [name, given[name] ?? table[name][0]]);
  return Object.fromEntries(entries);
}

/** Each limit's default, and what it bounds. docs/modes.md and `tickproof signal --help` list the same. */
export const SIGNAL_LIMITS = {
  guessesPerMin: [20, "requests a minute from one address that name a code and no token"],
  hostRequestsPerMin: [120, "requests a minute from one address with a host token"],
  guestRequestsPerMin: [480, "requests a minute from one address with a member's token"],
  lobbyRequestsPerMin: [60, "requests a minute from one address for the lobby, or for any room in it"],
  createsPerMin: [30, "rooms that one address makes in a minute"],
  rooms: [500, "rooms at once"],
  membersPerRoom: [32, "players and spectators that one room remembers"],
  bodyBytes: [8192, "one request's body, and one peer's unread signals to another"],
  hostSilenceMs: [4000, "how long a host may go without polling before another may take over"],
  hostlessRoomMs: [60_000, "how long a room lasts with no host"],
} as const;

/** The bounds on what peers can take from a signalling server. */
export type SignalLimits = Record<keyof typeof SIGNAL_LIMITS, number>;

/** The limits that are counted for each address. */
export type Rate = Extract<keyof SignalLimits, `${string}PerMin`>;
