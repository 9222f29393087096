// The messages between a browser and the signalling server. A player is known by its index in the present round.

/** What one browser tells another, through the server, to set up their connection. */
export type Signal = { readonly description: RTCSessionDescriptionInit } | { readonly candidate: RTCIceCandidateInit };

export interface Lineup {
  readonly round: number;
  readonly players: number;
  readonly you: number;
}

/** `peer` is the receiver on the way to the server, and the sender on the way from it. */
interface Relayed {
  readonly type: "signal";
  readonly round: number;
  readonly peer: number;
  readonly signal: Signal;
}

export type ToServer = Relayed | { readonly type: "stalled"; readonly round: number };
export type FromServer = Relayed | ({ readonly type: "round" } & Lineup);
