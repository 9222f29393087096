import type { RoomLink } from "../../sockets/socket-link.js";
import type { SignalApi } from "./api.js";
import { PeerLink } from "./peer-link.js";

const NO_ROUTE =
  "WebRTC could not connect to the room's host. Peers on different networks need a STUN server, and behind some " +
  "routers and firewalls a TURN server: give the signalling server iceServers, or --ice-servers.";
const NO_ANSWER = "The room's host did not answer. Try again, or join another room.";
const NO_RECORDING = "Between peers only the host keeps a recording. Ask for it on the host's page.";

/** What a guest needs to call its host. */
export interface HostCall {
  readonly api: SignalApi;
  readonly peer: RTCPeerConnection;
  readonly room: string;
  readonly token: string;
  /** Which of the room's successive hosts the call is for. */
  readonly term: number;
  /** Ends the attempt. A link that has opened is its user's to close. */
  readonly stop: AbortSignal;
}

/** The host answered, and yet no connection came of it. */
export class NoRouteError extends Error {}

/** Opens a link to a room's host. Resolves to undefined if that host goes meanwhile. */
export function callHost({ api, peer, room, token, term, stop }: HostCall): Promise<(RoomLink & PeerLink) | undefined> {
  return new Promise((resolve, reject) => {
    const call = crypto.getRandomValues(new Uint32Array(1))[0] as number;
    const over = new AbortController();
    let sending: Promise<unknown> | undefined;
    let isAnswered = false;

    const fail = (error: unknown): void => {
      if (over.signal.aborted) return;
      reject(error);
      link.close();
    };
    const listen = async (): Promise<void> => {
      for (let after = 0; !over.signal.aborted; ) {
        const { letters, hostHasGone } = await api.ask("guest/poll", { token, term, after }, over.signal);
        if (hostHasGone && !link.isOpen) {
          resolve(undefined);
          link.close();
        }
        for (const letter of letters) {
          after = letter.number;
          if (letter.call !== call) continue;
          if (letter.type === "answer") link.sharesCauses = letter.sharesCauses === true;
          isAnswered = true;
          link.take(letter);
        }
      }
    };
    const bare = new PeerLink(peer, {
      say(signal) {
        const send = () => api.ask("guest/send", { token, term, signal: { ...signal, call } }, over.signal);
        sending = (sending ?? Promise.resolve()).then(send).catch(fail);
        if (signal.type === "offer") sending.then(listen).catch(fail);
      },
      opened() {
        over.abort();
        resolve(link);
      },
      ended() {
        over.abort();
        reject(isAnswered ? new NoRouteError(NO_ROUTE) : new Error(NO_ANSWER));
      },
    });
    const link = Object.assign(bare, {
      room,
      transport: "datagrams" as const,
      sharesCauses: false,
      requestRecording: () => Promise.reject(new Error(NO_RECORDING)),
    });
    const giveUp = (): void => link.close();
    stop.addEventListener("abort", giveUp);
    over.signal.addEventListener("abort", () => stop.removeEventListener("abort", giveUp));
    if (stop.aborted) giveUp();
    else link.offer();
  });
}
