import type { Letter, Routes } from "../../../transport/signalling.js";
import { isFinal } from "../../sockets/refused-error.js";
import type { Hosting } from "../rendezvous.js";
import { pause, type SignalApi } from "./api.js";
import { PeerLink } from "./peer-link.js";

/** The wait between failed requests. The first failure is retried at once, before the server gives this host up. */
const RETRY_MS = 1000;

/** What a host needs to take guests. */
export interface HostingOptions {
  readonly api: SignalApi;
  readonly hostToken: string;
  readonly newPeer: () => RTCPeerConnection;
  readonly sharesCauses: boolean;
}

/** A host's dealings with the signalling server. Each poll starts when the last ends, so a hidden tab keeps it up. */
export class SignalledHosting implements Hosting {
  onGuest: Hosting["onGuest"] = null;
  onDeposed: Hosting["onDeposed"] = null;
  readonly #options: HostingOptions;
  readonly #stop = new AbortController();
  /** Each guest's newest call. The server bounds how many guests there are. */
  readonly #calls = new Map<string, { readonly call: number; readonly link: PeerLink }>();
  /** The links that have opened, and whose they are. */
  readonly #guests = new Map<PeerLink, string>();
  #room: { readonly players: number; readonly isOpen: boolean } | undefined;
  #isDescribing = false;
  #hasNews = false;

  constructor(options: HostingOptions) {
    this.#options = options;
    void this.#listen();
  }

  describe(room: { readonly players: number; readonly isOpen: boolean }): void {
    this.#room = room;
    void this.#report();
  }

  close(): void {
    if (this.#stop.signal.aborted) return;
    this.#options.api.tell("host/resign", { hostToken: this.#options.hostToken });
    this.#withdraw();
  }

  /** Gives up hosting without using timers, because the page is closing. */
  abandon(): void {
    this.close();
    for (const link of this.#guests.keys()) link.drop();
    this.onDeposed?.();
  }

  /** Stops taking guests. Links that are open stay so. */
  #withdraw(): void {
    this.#stop.abort();
    for (const { link } of this.#calls.values()) if (!link.isOpen) link.close();
  }

  async #listen(): Promise<void> {
    const { hostToken } = this.#options;
    for (let after = 0; !this.#stop.signal.aborted; ) {
      const reply = await this.#askWithRetries("host/poll", { hostToken, after });
      for (const letter of reply?.letters ?? []) {
        after = letter.number;
        if (!this.#stop.signal.aborted) this.#read(letter);
      }
    }
  }

  #read(letter: Letter): void {
    const known = this.#calls.get(letter.from);
    if (known?.call === letter.call) known.link.take(letter);
    else if (letter.type === "offer") {
      if (known?.link.isOpen === false) known.link.close();
      this.#answer(letter);
    }
  }

  #answer(offer: Letter): void {
    const { hostToken, newPeer, sharesCauses } = this.#options;
    const { from, call } = offer;
    let peer: RTCPeerConnection;
    try {
      peer = newPeer();
    } catch {
      // A page can open only so many peer connections. The guest is told that the host did not answer.
      return;
    }
    let sending: Promise<unknown> = Promise.resolve();
    const link: PeerLink = new PeerLink(peer, {
      say: (signal) => {
        const request = { hostToken, to: from, signal: { ...signal, call, sharesCauses } };
        const isWanted = (): boolean => this.#calls.get(from)?.link === link && !link.isOpen;
        sending = sending.then(() => this.#askWithRetries("host/send", request, isWanted));
      },
      opened: () => {
        this.#guests.set(link, from);
        if (this.onGuest === null) link.close();
        else this.onGuest(link, from);
        void this.#report();
      },
      ended: () => {
        if (this.#calls.get(from)?.link === link) this.#calls.delete(from);
        if (this.#guests.delete(link)) void this.#report();
      },
    });
    this.#calls.set(from, { call, link });
    link.take(offer);
  }

  /** One description is on its way at a time, and changes meanwhile share the next. */
  async #report(): Promise<void> {
    this.#hasNews = true;
    if (this.#isDescribing) return;
    this.#isDescribing = true;
    while (this.#hasNews && this.#room !== undefined) {
      this.#hasNews = false;
      const { players, isOpen } = this.#room;
      const guests = [...new Set(this.#guests.values())];
      await this.#askWithRetries("host/describe", { hostToken: this.#options.hostToken, players, isOpen, guests });
    }
    this.#isDescribing = false;
  }

  /** Repeats a request until it gets a reply, or until repeating it is pointless. */
  async #askWithRetries<R extends keyof Routes>(
    route: R,
    request: Routes[R]["request"],
    isWanted = (): boolean => true,
  ): Promise<Routes[R]["reply"] | undefined> {
    const { signal } = this.#stop;
    for (let failures = 0; !signal.aborted && isWanted(); failures++) {
      try {
        return await this.#options.api.ask(route, request, signal);
      } catch (error) {
        if (signal.aborted) break;
        if (isFinal(error)) {
          // A server that has forgotten the room has given it to nobody else, so the match goes on without it.
          if (error.reason === "deposed" || route === "host/poll") this.#withdraw();
          if (error.reason === "deposed") this.onDeposed?.();
          break;
        }
        if (failures > 0) await pause(RETRY_MS, signal);
      }
    }
    return undefined;
  }
}
