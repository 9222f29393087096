import type { Model } from "../../../game/model.js";
import type { Membership } from "../../../transport/signalling.js";
import { credentialsOf, missing } from "../../sockets/open-link.js";
import { isFinal } from "../../sockets/refused-error.js";
import type { PeerRole, Rendezvous } from "../rendezvous.js";
import { fingerprintOf, SignalApi } from "./api.js";
import { callHost, NoRouteError } from "./call-host.js";
import type { PeerLink } from "./peer-link.js";
import { SignalledHosting } from "./signalled-hosting.js";

/**
 * The most requests for a room's host. The server holds each for two seconds, and gives up on the room before they run
 * out.
 */
const MAX_FINDS = 12;
const MAX_CALLS = 3;
const QUICK_FAILURE_MS = 8000;

/** Which room to enter, and how. With neither `room` nor `create`: any listed room, or else a new listed one. */
export interface EnterOptions {
  readonly model: Model;
  readonly url: string;
  readonly room?: string | undefined;
  /** The token of an earlier member of `room`, to return as that member. */
  readonly token?: string | undefined;
  readonly create?: boolean | undefined;
  readonly listed?: boolean | undefined;
  readonly spectator?: boolean | undefined;
  /** For the server's `authenticate` hook. */
  readonly auth?: unknown;
  /** What guests are told whenever this peer is the host. */
  readonly shareCauses?: boolean | undefined;
  /** Default: the global of that name. */
  readonly RTCPeerConnection?: unknown;
  /** The one address on which to listen. Only node-datachannel's peer connections take it. */
  readonly bindAddress?: string | undefined;
}

/**
 * Becomes a member of a room on a signalling server. The first `find` of a peer that made the room gives it the
 * hosting, whatever `canHost` says, and must follow within a few seconds.
 */
export async function enterRoom(options: EnterOptions): Promise<Rendezvous> {
  const { model, url, room, token, create, listed = false, spectator = false, bindAddress } = options;
  const Peer = (options.RTCPeerConnection ?? globalThis.RTCPeerConnection) as typeof RTCPeerConnection | undefined;
  if (Peer === undefined) throw missing("RTCPeerConnection", "node-datachannel/polyfill");
  const api = new SignalApi(url);
  const game = fingerprintOf(model);
  const seats = model.maxSeats;
  const entering = async () => ({ game, auth: await credentialsOf(options) });
  let membership: Membership;
  if (create) membership = await api.ask("create", { ...(await entering()), seats, listed });
  else if (room === undefined) membership = await api.ask("match", { ...(await entering()), seats, spectator });
  else if (token === undefined) membership = await api.ask("join", { ...(await entering()), room, spectator });
  else membership = await api.ask("rejoin", { ...(await entering()), room, token });
  const renew = async (stop: AbortSignal): Promise<void> => {
    try {
      const request = { ...(await entering()), room: membership.room, token: membership.token };
      membership = await api.ask("rejoin", request, stop);
    } catch (error) {
      // The ICE servers that this peer has may still work, so an outage must not keep it from its match.
      if (isFinal(error)) throw error;
    }
  };
  // Node's polyfill keeps and changes what it is given.
  const configuration = () => ({
    iceServers: structuredClone(membership.iceServers),
    ...(bindAddress && { bindAddress }),
  });
  const newPeer = (): RTCPeerConnection => new Peer(configuration() as RTCConfiguration);
  return new SignalledRendezvous(api, membership, { newPeer, renew, sharesCauses: options.shareCauses === true });
}

/** How a member makes its connections. */
interface Connecting {
  readonly newPeer: () => RTCPeerConnection;
  /** Enters the room again, so that `newPeer` has TURN credentials that have not expired. */
  readonly renew: (stop: AbortSignal) => Promise<void>;
  readonly sharesCauses: boolean;
}

class SignalledRendezvous implements Rendezvous {
  readonly room: string;
  readonly identity: string;
  readonly token: string;
  readonly #api: SignalApi;
  readonly #newPeer: () => RTCPeerConnection;
  readonly #renew: Connecting["renew"];
  readonly #sharesCauses: boolean;
  readonly #stop = new AbortController();
  /** The host token of a room that this peer made, kept until its first `find`. */
  #hostToken: string | undefined;
  #hosting: SignalledHosting | undefined;
  #link: PeerLink | undefined;
  #isReturning = false;

  constructor(api: SignalApi, membership: Membership, { newPeer, renew, sharesCauses }: Connecting) {
    this.room = membership.room;
    this.identity = membership.identity;
    this.token = membership.token;
    this.#hostToken = membership.hostToken;
    this.#api = api;
    this.#newPeer = newPeer;
    this.#renew = renew;
    this.#sharesCauses = sharesCauses;
    // Says that the page is leaving, so that the other peers need not wait for a timeout.
    const leavePage = (): void => {
      this.#hosting?.abandon();
      this.#link?.drop();
    };
    globalThis.addEventListener?.("pagehide", leavePage, { signal: this.#stop.signal });
  }

  find(canHost: boolean, done: (result: PeerRole | Error) => void): void {
    this.#find(canHost).then(done, (error) => done(error instanceof Error ? error : new Error(String(error))));
  }

  close(): void {
    this.#stop.abort();
    this.#hosting?.close();
    if (this.#hostToken !== undefined) this.#api.tell("host/resign", { hostToken: this.#hostToken });
    this.#hostToken = undefined;
  }

  async #find(canHost: boolean): Promise<PeerRole> {
    const isReturning = this.#isReturning;
    this.#isReturning = true;
    if (this.#hostToken !== undefined) return this.#host(this.#hostToken, "");
    const { token } = this;
    const stop = this.#stop.signal;
    for (let finds = 0; finds < MAX_FINDS; finds++) {
      const reply = await this.#api.ask("guest/find", { token, canHost }, stop);
      if ("hostToken" in reply) return this.#host(reply.hostToken, reply.formerHost);
      if (reply.term === null) continue;
      if (isReturning) await this.#renew(stop);
      const link = await this.#call(reply.term);
      this.#link = link;
      if (link !== undefined) return { link };
    }
    throw new Error("The room has found no host that stays. Try again, or join another room.");
  }

  /** A missing route takes long to show. A handshake that fails at once, as Node's now and then do, is tried again. */
  async #call(term: number): ReturnType<typeof callHost> {
    const { room, token } = this;
    const stop = this.#stop.signal;
    for (let calls = 1; ; calls++) {
      const startMs = performance.now();
      try {
        return await callHost({ api: this.#api, peer: this.#newPeer(), room, token, term, stop });
      } catch (error) {
        const wasQuick = error instanceof NoRouteError && performance.now() - startMs < QUICK_FAILURE_MS;
        if (!wasQuick || calls === MAX_CALLS || stop.aborted) throw error;
      }
    }
  }

  #host(hostToken: string, formerHost: string): PeerRole {
    const options = { api: this.#api, hostToken, newPeer: this.#newPeer, sharesCauses: this.#sharesCauses };
    this.#hostToken = undefined;
    this.#hosting = new SignalledHosting(options);
    return { hosting: this.#hosting, formerHost };
  }
}
