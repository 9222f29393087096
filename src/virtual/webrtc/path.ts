import type { Route, SentPacket } from "../network/route.js";

const NO_PAYLOAD = new Uint8Array(0);
/** A loss is noticed a round trip after the next few packets have been sent. */
const LOSS_REPORT_MS = 50;
const MAX_RETRANSMIT_MS = 3000;

/** When a sender gives up a message. If both are null, it never does. */
export interface Persistence {
  readonly maxRetransmits: number | null;
  readonly maxPacketLifeTime: number | null;
}

/** One direction between two peers. It sends lost packets again, and delivers each at most once, in any order. */
export class Path {
  readonly route: Route;
  /** While the addresses that ICE chose lead nowhere: what to send when it has found others. */
  #stranded: (() => void)[] | undefined;

  constructor(route: Route) {
    this.route = route;
  }

  /** Whether a packet can pass at present. */
  get isUp(): boolean {
    const { route } = this;
    return this.#stranded === undefined && route.to.machine.world.nowMs >= route.cutUntilMs;
  }

  /** Lets nothing through until `restore`. */
  lose(): void {
    this.#stranded ??= [];
  }

  restore(): void {
    const stranded = this.#stranded ?? [];
    this.#stranded = undefined;
    for (const resend of stranded) resend();
  }

  /** Sends a payload, or a packet of the protocol's own, until it arrives. `arrive` is an event of the receiver. */
  sendReliably(payload: Uint8Array | undefined, arrive: (packet?: SentPacket) => void): void {
    const { route } = this;
    const { machine } = route.to;
    const sentAtMs = route.from.machine.nowMs;
    const byteLength = payload?.length ?? 0;
    const atMs = route.reliableArrivalMs(byteLength);
    const packet = payload && route.noteSent(payload, Number.isFinite(atMs) ? atMs : null, this);
    let dueAtMs = atMs;
    const retry = (timeMs: number): void => {
      dueAtMs = timeMs;
      timer.at(timeMs);
    };
    const timer = machine.timer(() => {
      if (this.#stranded !== undefined) this.#stranded.push(() => retry(route.reliableArrivalMs(byteLength)));
      else if (machine.nowMs < route.cutUntilMs) retry(route.cutUntilMs + route.roundTripMs / 2);
      else {
        if (payload !== undefined) route.noteArrived(dueAtMs - sentAtMs);
        arrive(packet);
      }
    });
    if (Number.isFinite(atMs)) timer.at(atMs);
  }

  /** Sends a payload until it arrives or its limit is reached. `abandon` is an event of the sender. */
  sendWithin(
    limit: Persistence,
    payload: Uint8Array,
    arrive: (packet?: SentPacket) => void,
    abandon: () => void,
  ): void {
    const { route } = this;
    const { machine } = route.from;
    const expiresAtMs = machine.nowMs + (limit.maxPacketLifeTime ?? Number.POSITIVE_INFINITY);
    let hasArrived = false;
    let first: SentPacket | undefined;
    const arriveOnce = (): void => {
      if (hasArrived) return;
      hasArrived = true;
      arrive(first);
    };
    // Only a lost part is sent again, and the payload has been counted, so a later attempt is one empty packet.
    const attempt = (count: number): void => {
      if (this.#stranded === undefined) {
        const packet = route.sendDatagram(count === 0 ? payload : NO_PAYLOAD, arriveOnce, this);
        first ??= packet;
        if (packet.arrivesAtMs !== null) return;
      } else if (count === 0) first = route.noteSent(payload, null, this);
      const atMs = machine.nowMs + Math.min((route.roundTripMs + LOSS_REPORT_MS) * 2 ** count, MAX_RETRANSMIT_MS);
      const isLast = count === limit.maxRetransmits || atMs > expiresAtMs;
      machine.schedule(isLast ? abandon : () => attempt(count + 1), atMs);
    };
    attempt(0);
  }
}
