import type { Model } from "../../game/model.js";
import type { Clock } from "../../kit/clock.js";
import type { ClientEnd } from "../../netcode/client-end.js";
import type { PeerFollower } from "../../netcode/peers/peer-follower.js";
import type { MatchSetup } from "../../simulate/tick.js";
import type { RoomLink } from "../sockets/open-link.js";
import { type HostOptions, PeerHost } from "./host.js";
import type { Hosting, Rendezvous } from "./rendezvous.js";

const LAST_TIMERS_MS = 50;

/** What a `PeerDialer` needs. */
export interface DialerOptions {
  readonly model: Model;
  readonly rendezvous: Rendezvous;
  /** Makes the clock for a sequencer. The clock is closed, if it can be, when the sequencer stops. */
  readonly hostClock: () => Clock & { close?(): void };
  /** A source of random numbers that cannot be guessed. */
  readonly random: () => number;
  /** The settings of a match that this peer starts. */
  readonly settings: unknown;
  readonly shareCauses: boolean;
  /** Told, while this peer is the host, of each desync that a peer reports. */
  readonly onDesync?: HostOptions["onDesync"];
}

/** Finds a peer its link: to the room's host, or to a sequencer of its own if it has to be the host. */
export class PeerDialer {
  host: PeerHost | undefined;
  readonly #options: DialerOptions;
  #closed = false;

  constructor(options: DialerOptions) {
    this.#options = options;
  }

  dial(end: ClientEnd, done: (result: RoomLink | Error) => void): void {
    const { rendezvous } = this.#options;
    if (this.host !== undefined) {
      done(this.host.ownLink(rendezvous.room, rendezvous.identity));
      return;
    }
    // Only a peer that has the match can carry it on. Before the match there is nothing to carry.
    const canHost = end.follower.confirmedTick >= 0 || (end.snapshots.received > 0 && end.phase === "waiting");
    rendezvous.find(canHost, (result) => {
      if (result instanceof Error) done(result);
      else if ("link" in result) done(result.link);
      else if (this.#closed) result.hosting.close();
      else {
        this.host = this.#startHost(end, result.hosting, result.formerHost);
        done(this.host.ownLink(rendezvous.room, rendezvous.identity));
      }
    });
  }

  /** This peer is done. A host stays a moment longer, for its guests' sake. */
  close(): void {
    this.#closed = true;
    if (this.host === undefined) this.#options.rendezvous.close();
    else this.host.retire();
  }

  #startHost(end: ClientEnd, hosting: Hosting, formerHost: string): PeerHost {
    const { model, random, shareCauses, onDesync, rendezvous } = this.#options;
    const { timeline, migration } = end.follower as PeerFollower;
    const seed = (): number => Math.floor(random() * 2 ** 26) * 2 ** 26 + Math.floor(random() * 2 ** 26);
    const { moveSeed = seed(), stepSeed = seed(), settings = this.#options.settings } = end.welcome ?? {};
    const match: MatchSetup = { moveSeed, stepSeed, settings };
    const hasMatch = timeline !== undefined && timeline.confirmed >= 0;
    const inheritance = hasMatch ? migration.makeInheritance(timeline.at(timeline.confirmed), formerHost) : undefined;
    const clock = this.#options.hostClock();
    const onClosed = (): void => {
      this.host = undefined;
      // The clock stays open a little longer, because this peer's own link needs it to hear that the host closed.
      clock.timer(() => clock.close?.()).at(clock.now() + LAST_TIMERS_MS);
      if (this.#closed) rendezvous.close();
    };
    const newToken = (): string => `${seed().toString(36)}${seed().toString(36)}`;
    return new PeerHost({ model, clock, hosting, match, inheritance, newToken, shareCauses, onDesync, onClosed });
  }
}
