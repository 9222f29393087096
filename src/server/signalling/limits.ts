/** Each limit's default, and what it bounds. docs/signalling.md and `tickproof signal --help` list the same. */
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
