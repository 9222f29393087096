import { describeExplanation, describeWhy } from "../../explain/describe.js";
import { Explainer } from "../../explain/explainer.js";
import type { Model } from "../../game/model.js";
import type { Clock } from "../../kit/clock.js";
import type { Inheritance } from "../../netcode/peers/handover.js";
import type { MatchOptions } from "../../netcode/server-match.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import type { Member } from "../../netcode/session/roster.js";
import type { SkipReason } from "../../netcode/wire/messages.js";
import { explanationMessage } from "../../netcode/wire/write-messages.js";
import { Recorder } from "../../recording/recorder.js";
import { describeThrown } from "../../simulate/call.js";
import type { MatchSetup } from "../../simulate/tick.js";
import type { Link } from "../../transport/link.js";
import { ServerDriver } from "../../transport/server-driver.js";
import { SimulatedLink } from "../../transport/simulated/simulated-link.js";
import type { RoomLink } from "../sockets/open-link.js";
import type { Hosting } from "./rendezvous.js";

/** How much the host's journal keeps: enough for a desync's evidence and for the causes of corrections. */
const JOURNAL_MS = 4000;
const RECORDED_SEC = 30;
/** Spectators are limited because each adds a stream of bundles to the hosting player's uplink. */
const MAX_SPECTATORS = 8;
/** The most links to one host, counting those that have not yet said hello. */
const MAX_LINKS = 32;
/** The bad packets that a guest may send in a minute, which is the same as on a server. */
const MAX_BAD_PACKETS_PER_MIN = 200;
const MINUTE_MS = 60_000;
const ABUSE = {
  reason: "badPacketsPerMin",
  message: "The host closed this connection, which sent too many bad packets.",
};
/** Time for the bundle of the host's own leave, or for the last of a match, to reach the guests through a lost packet or two. */
const CLOSE_DELAY_MS = 500;
/** The host is playing too, so explaining may take this share of its time. */
const EXPLAINING_SHARE = 0.05;

/** The settings and callbacks with which a live check observes a host. */
export interface Supervisor extends Pick<MatchOptions, "observer" | "startWith" | "journalTicks" | "onTick"> {
  /** The seat that a guest is given, if it is free. */
  seatOf(identity: string): number | undefined;
  admitted(connection: Connection): void;
  onError(error: unknown): void;
}

/** What a peer needs to be the host. */
export interface HostOptions {
  readonly model: Model;
  readonly clock: Clock;
  readonly hosting: Hosting;
  readonly match: MatchSetup;
  readonly inheritance: Inheritance | undefined;
  readonly newToken: () => string;
  readonly shareCauses: boolean;
  readonly onDesync?: MatchOptions["onDesync"];
  readonly supervisor?: Supervisor;
  /** Called when the host has stopped, for whatever reason. */
  readonly onClosed: () => void;
}

/** A sequencer in one player's browser. That player's own client joins it like any other, over a link with no delay. */
export class PeerHost {
  readonly driver: ServerDriver;
  readonly #options: HostOptions;
  readonly #recorder: Recorder;
  #explainer: Explainer | undefined;
  #explainsAfterMs = 0;
  #described = "";
  #closed = false;

  constructor(options: HostOptions) {
    const { model, clock, hosting, match, inheritance, newToken, shareCauses, onDesync, supervisor } = options;
    this.#options = options;
    this.#recorder = new Recorder({ model, match, keepSec: RECORDED_SEC });
    this.driver = new ServerDriver({
      model,
      clock,
      match,
      inheritance,
      newToken,
      onDesync,
      maxSpectators: MAX_SPECTATORS,
      observer: supervisor?.observer,
      startWith: supervisor?.startWith,
      journalTicks: supervisor?.journalTicks ?? model.ticksIn(JOURNAL_MS),
      onTick: (tick) => {
        this.#recorder.addTick(tick);
        supervisor?.onTick?.(tick);
      },
      afterTick: () => this.#describe(),
      onMisprediction: shareCauses ? (member, claim) => this.#explain(member, claim) : undefined,
      onError: (error) => this.#fail(error),
    });
    hosting.onGuest = (link, identity) => this.#admit(link, identity);
    hosting.onDeposed = () => this.close();
  }

  /** A link for this peer's own client. */
  ownLink(room: string, identity: string): RoomLink {
    const { clock, shareCauses } = this.#options;
    const { client, server } = new SimulatedLink({ clock, network: { rttMs: 0 }, seed: 0 });
    this.driver.attach(server).identity = identity;
    return Object.assign(client, {
      room,
      transport: "datagrams" as const,
      sharesCauses: shareCauses,
      requestRecording: async () => this.#recorder.finish({}),
      transportRoundTripMs: async () => null,
    });
  }

  /** Stops once what is on its way has had time to arrive. */
  retire(): void {
    const { clock } = this.#options;
    clock.timer(() => this.close()).at(clock.now() + CLOSE_DELAY_MS);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    const { end } = this.driver;
    this.driver.stop();
    this.#options.hosting.close();
    for (const connection of end.connections) end.close(connection);
    this.#options.onClosed();
  }

  #admit(link: Link, identity: string): void {
    const { driver } = this;
    const { supervisor } = this.#options;
    if (this.#closed || driver.end.connections.length >= MAX_LINKS) {
      link.close();
      return;
    }
    let [badPackets, sinceMs] = [0, Number.NEGATIVE_INFINITY];
    const connection = driver.attach(link, supervisor?.seatOf(identity), (dropped) => {
      // Duplicates do not count as bad packets, because networks make them. Too many are dropped as a flood.
      if (dropped === undefined || dropped === "replayed") return;
      const nowMs = this.#options.clock.now();
      if (nowMs - sinceMs > MINUTE_MS) [badPackets, sinceMs] = [0, nowMs];
      if (++badPackets > MAX_BAD_PACKETS_PER_MIN) driver.end.dismiss(connection, ABUSE);
    });
    connection.identity = identity;
    supervisor?.admitted(connection);
  }

  #describe(): void {
    const { roster, phase } = this.driver.end.match;
    const room = { players: roster.seated, isOpen: phase !== "ended" && roster.seated < this.#options.model.maxSeats };
    const text = `${room.players} ${room.isOpen}`;
    if (text !== this.#described) this.#options.hosting.describe(room);
    this.#described = text;
  }

  #explain(member: Member, claim: Misprediction): void {
    const { model, match, clock } = this.#options;
    const startMs = clock.now();
    const skip = (reason: SkipReason): void => member.channel.send(explanationMessage(claim.toTick, "", reason));
    if (startMs < this.#explainsAfterMs) {
      skip("budget");
      return;
    }
    this.#explainer ??= new Explainer(model, match, this.driver.end.match.journal);
    try {
      const explanation = this.#explainer.explain(claim);
      this.#recorder.addMisprediction(claim);
      const { tick, cause } = explanation;
      member.channel.send(explanationMessage(tick, cause, describeExplanation(explanation), describeWhy(explanation)));
    } catch {
      // A made-up claim can make a rule throw in a replay, and that must not end the match.
      skip("failed");
    }
    this.#explainsAfterMs = startMs + (clock.now() - startMs) / EXPLAINING_SHARE;
  }

  /** Every peer runs the same rules, so another host would only meet the same error. */
  #fail(error: unknown): void {
    this.#options.supervisor?.onError(error);
    const { end } = this.driver;
    const refusal = { reason: "error", message: `The match stopped on its host: ${describeThrown(error)}` };
    for (const connection of end.connections) end.dismiss(connection, refusal);
    this.retire();
  }
}
