import { holds } from "../../../game/entities.js";
import type { Model } from "../../../game/model.js";
import type { BitWriter } from "../../../schema/bits.js";
import type { GameEvent, Teleport, Tick } from "../../../simulate/tick.js";
import { Sightlines } from "../../../simulate/visibility/sightlines.js";
import type { AuthorityMatch } from "../../session/authority.js";
import type { Connection } from "../../session/connection.js";
import type { Member } from "../../session/roster.js";
import { MAX_PACKET_BYTES, MAX_STATE_BYTES, TIMEOUT_MS } from "../../wire/protocol.js";
import { checkStateBytes } from "../../wire/transfer.js";
import { eventMessage, teleportMessage } from "../../wire/write-messages.js";
import type { StateFeed } from "../state-feed.js";
import { SharedTick } from "./frame.js";
import { PLAYERS, type Stream, streamsOf } from "./streams.js";
import { ThingSender } from "./thing-sender.js";

/** Events that wait may take this many snapshots' share of the budget at once, and never less than half a packet. */
const MESSAGE_SHARES = 2;
/** A budget that has gone unused is saved for this many snapshots. */
const SAVED_SHARES = 2;
/** The longest pause after a snapshot that was larger than the budget. */
const MAX_DEBT_MS = 2000;

/** What is kept for one connection. */
interface ClientProgress {
  readonly things: ThingSender;
  /** How many snapshots are due. Seats start out of step, so that a big room's work is spread over its ticks. */
  due: number;
  /** The client's unspent budget. While it is negative, the client is sent nothing. */
  creditBytes: number;
  /** The tick of the client's last snapshot. */
  tick: number;
}

/** Sends each client only what it may see, within its budget. */
export class SelectiveFeed implements StateFeed {
  readonly isPaced = true;
  readonly #model: Model;
  readonly #match: AuthorityMatch;
  readonly #sight: Sightlines;
  readonly #frame: SharedTick;
  readonly #streams: readonly Stream[];
  readonly #accounts = new WeakMap<Connection, ClientProgress>();
  readonly #bytesPerTick: number;
  readonly #snapshotsPerTick: number;
  #jumps: (Teleport & { readonly tick: number })[] = [];
  #nowMs = 0;

  constructor(model: Model, match: AuthorityMatch) {
    const { game, netcode } = model;
    this.#model = model;
    this.#match = match;
    this.#sight = new Sightlines(model);
    this.#frame = new SharedTick(model, this.#sight);
    this.#streams = streamsOf(model);
    this.#snapshotsPerTick = netcode.snapshotRate / game.tickRate;
    this.#bytesPerTick = (netcode.maxBytesPerSec || MAX_PACKET_BYTES * netcode.snapshotRate) / game.tickRate;
  }

  ticked(tick: Tick): void {
    this.#frame.take(tick);
    const oldest = tick.number - this.#model.ticksIn(TIMEOUT_MS);
    if ((this.#jumps[0]?.tick ?? oldest) < oldest) this.#jumps = this.#jumps.filter((jump) => jump.tick >= oldest);
  }

  jumped(tick: number, { by, key }: Teleport): void {
    this.#jumps.push({ by, key, tick });
  }

  happened(event: GameEvent, inputNumber: number, tick: Tick): void {
    const sight = this.#sight;
    const messages: (Uint8Array | undefined)[] = [];
    for (const { seat, channel } of this.#match.roster.members) {
      const seen = sight.sightOfEvent(sight.viewerOf(seat, tick.state), event, tick);
      if (!seen) continue;
      // Only the client whose move it was has a use for the number.
      if (seat !== null && seat === event.seat)
        channel.send(eventMessage(this.#model, sight.shownEvent(event, seen), inputNumber));
      else {
        const at = seen === "all" ? 1 : 0;
        messages[at] ??= eventMessage(this.#model, sight.shownEvent(event, seen), 0);
        channel.send(messages[at]);
      }
    }
  }

  beginSending(_connections: readonly Connection[], nowMs: number): void {
    this.#nowMs = nowMs;
  }

  roomFor(connection: Connection, nowMs: number): number {
    const account = this.#accountOf(connection);
    const shareBytes = this.#bytesPerTick / this.#snapshotsPerTick;
    account.creditBytes = Math.min(SAVED_SHARES * shareBytes, account.creditBytes + this.#bytesPerTick);
    account.due += this.#snapshotsPerTick;
    if (account.due < 1 - 1e-9) return 0;
    account.due--;
    const linkBytes = account.creditBytes > 0 ? connection.downlink.room(nowMs) : 0;
    if (linkBytes === 0) return 0;
    const { current } = this.#match;
    if (current !== undefined) {
      const member = connection.member as Member;
      account.things.gather((offer) => this.#frame.show(member.seat, offer));
      this.#tellOfJumps(account, member);
      account.tick = current.number;
    }
    if (this.#model.netcode.maxBytesPerSec === 0) return linkBytes;
    return Math.min(linkBytes, Math.max(MAX_PACKET_BYTES / 2, MESSAGE_SHARES * Math.min(shareBytes, MAX_PACKET_BYTES)));
  }

  write(w: BitWriter, connection: Connection): void {
    const account = this.#accountOf(connection);
    w.varint(account.tick);
    const headerBytes = w.byteLength;
    const { things } = account;
    const hasBudget = this.#model.netcode.maxBytesPerSec > 0;
    // With no budget to keep, a joiner is sent all that it may see at once.
    const isWhole = !hasBudget && !things.hasBaseline;
    things.write(w, isWhole ? MAX_STATE_BYTES : Math.min(MAX_PACKET_BYTES, account.creditBytes), this.#nowMs);
    checkStateBytes(w.byteLength - headerBytes);
    // A snapshot may hold a whole tile map. To pay it off in full would keep the client waiting until it timed out.
    const maxDebtBytes = this.#bytesPerTick * this.#model.ticksIn(MAX_DEBT_MS);
    const costBytes = hasBudget ? w.byteLength : Math.min(MAX_PACKET_BYTES, w.byteLength);
    account.creditBytes = Math.max(account.creditBytes - costBytes, -maxDebtBytes);
  }

  newestOf(connection: Connection): number {
    return this.#accountOf(connection).things.number;
  }

  acknowledge(connection: Connection, number: number): number | undefined {
    return this.#accountOf(connection).things.acknowledge(number);
  }

  /** A teleport is sent only to a client that saw the player or entity before it, and still sees it. */
  #tellOfJumps({ things, tick: sinceTick }: ClientProgress, { channel }: Member): void {
    const jumps = this.#jumps;
    let first = jumps.length;
    while ((jumps[first - 1]?.tick ?? -1) > sinceTick) first--;
    for (const jump of jumps.slice(first)) {
      const { by, key, tick } = jump;
      const isSeen =
        by === "seat"
          ? things.hurry(PLAYERS, key)
          : this.#streams.some((_, stream) => stream > PLAYERS && things.hurry(stream, key)) ||
            things.sees((value) => Object.values(value as object).some((field) => holdsEntity(field, key)));
      if (isSeen) channel.send(teleportMessage(tick, jump));
    }
  }

  #accountOf(connection: Connection): ClientProgress {
    let account = this.#accounts.get(connection);
    if (account === undefined) {
      const due = 1 - (((connection.member?.seat ?? 0) * this.#snapshotsPerTick) % 1) - this.#snapshotsPerTick;
      const creditBytes = this.#bytesPerTick / this.#snapshotsPerTick;
      account = { things: new ThingSender(this.#streams), due, creditBytes, tick: this.#match.current?.number ?? -1 };
      this.#accounts.set(connection, account);
    }
    return account;
  }
}

/** Whether an entity is anywhere in a value, such as in a player's own list. */
function holdsEntity(value: unknown, id: number): boolean {
  return holds(value, (object) => "id" in object && object.id === id);
}
