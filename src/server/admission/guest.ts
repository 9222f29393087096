import type { Writable } from "node:stream";
import type { Clock, Timer } from "../../kit/clock.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { Member } from "../../netcode/session/roster.js";
import { isEarlierSession } from "../../netcode/wire/handshake.js";
import { type DropReason, Kind, kindOf, readKind, SESSION_BITS } from "../../netcode/wire/protocol.js";
import { BitReader } from "../../schema/bits.js";
import type { Enter, IceServer, LobbyRequest } from "../../transport/admission.js";
import { normalRoomCode } from "../../transport/admission.js";
import { addressKey } from "../addresses.js";
import { after } from "../clock.js";
import { DENIALS, type Denial } from "../refusals.js";
import type { ServerContext } from "../rooms/context.js";
import { LiveRoom } from "../rooms/room.js";
import type { Rooms } from "../rooms/rooms.js";
import { type AddressBuckets, MINUTE_MS, TokenBucket } from "../token-bucket.js";
import type { DatagramOptions, Entrant, LeaveReason } from "../types.js";
import { DatagramPeer } from "../webrtc/datagram-peer.js";
import { loadWebRtc, type WebRtc } from "../webrtc/library.js";
import { BadPacketLimit } from "./bad-packet-limit.js";
import { readClientMessage } from "./client-messages.js";
import { GuestLink, type GuestSocket } from "./guest-link.js";
import { iceServersFor, identify } from "./hooks.js";

/** More packets than this between two ticks are read at once. */
const MAX_HELD_PACKETS = 8;
/** A packet's kind and session. */
const HEADER_BYTES = 3;
const reader = new BitReader();

/** What a guest needs of the server that it has come to. */
export interface Lobby {
  readonly context: ServerContext;
  readonly rooms: Pick<Rooms, "place">;
  readonly recordings: AddressBuckets;
  /** Undefined if datagrams are off. */
  datagrams(): DatagramOptions | undefined;
}

/** Who is at the other end of a guest's socket. */
export interface Caller {
  readonly address: string;
  /** Returns its identity. A falsy result refuses it, and after a throw it may try again. */
  readonly authenticate?: ((entrant: Entrant) => unknown) | undefined;
  readonly onSeated?: (member: Member) => void;
}

/** Counts a refusal, and the limit behind it. */
export function countDenial({ metrics }: ServerContext, { reason, limit }: Denial): void {
  metrics.refusals.inc({ reason });
  if (limit !== undefined) metrics.limitHits.inc({ limit });
}

/** One client's connection, from the upgrade to the close: it reads all that the client sends, within the limits. */
export class Guest {
  readonly link: GuestLink;
  arrival: Entrant | undefined;
  identity: unknown;
  connection: Connection | undefined;
  readonly #lobby: Lobby;
  readonly #clock: Clock;
  readonly #socket: GuestSocket;
  readonly #caller: Caller;
  readonly #controls: TokenBucket;
  readonly #packets: TokenBucket;
  readonly #badPackets: BadPacketLimit;
  readonly #helloDeadline: Timer;
  /** Inputs that wait for the next tick, which is the first to need them. Reading a room's together takes less time. */
  readonly #held: { data: Buffer; atMs: number }[] = [];
  #room: LiveRoom | undefined;
  /** Set from the admission until the client's one offer. */
  #webRtc: { readonly library: WebRtc; readonly iceServers: readonly IceServer[] } | undefined;
  #isSendingRecording = false;
  #isAdmitted = false;
  /** The session in which the client last spoke to an earlier match. */
  #pastSession: number | undefined;
  /** How many rematches came before the client's hello, which may have been on its way and would then be said again. */
  #hellosOvertaken = 0;

  constructor(lobby: Lobby, socket: GuestSocket, caller: Caller, stream?: Writable) {
    const { clock, limits } = lobby.context;
    this.link = new GuestLink(lobby.context, socket, stream);
    this.#lobby = lobby;
    this.#clock = clock;
    this.#socket = socket;
    this.#caller = caller;
    this.#controls = new TokenBucket(limits.controlsPerMin, MINUTE_MS);
    this.#packets = new TokenBucket(limits.packetsPerSec, 1000);
    this.#badPackets = new BadPacketLimit(limits, clock);
    this.#helloDeadline = after(clock, limits.helloMs, () => this.#deny(DENIALS.helloMs));
    // Another framework's socket may reuse its buffers, and a wrapped link keeps its own time.
    const mayHold = stream !== undefined && lobby.context.internals.wrapLink === undefined;
    socket.on("message", (data: Buffer, isBinary) => {
      if (mayHold && isBinary && this.#hold(data)) return;
      this.readHeld();
      if (data.length > limits.frameBytes) this.#deny(DENIALS.frameBytes);
      else if (isBinary) this.#packet(plain(data), "websocket");
      else if (!this.link.closed) this.#control(data.toString());
    });
    socket.on("ping", () => this.#mayControl());
    socket.on("pong", () => this.#mayControl());
    socket.on("error", ({ code = "" }: NodeJS.ErrnoException) => {
      if (code.startsWith("WS_ERR")) this.#deny(code.endsWith("_LENGTH") ? DENIALS.frameBytes : DENIALS.malformed);
    });
    socket.on("close", () => {
      this.readHeld();
      this.#leave();
    });
  }

  /** Reads the packets that were held, each as of its arrival. */
  readHeld(): void {
    for (let held = this.#held.shift(); held !== undefined; held = this.#held.shift()) {
      this.link.heldSinceMs = held.atMs;
      this.#packet(plain(held.data), "websocket");
      this.link.heldSinceMs = undefined;
    }
  }

  /** Called when the client's hello has been answered with a welcome. */
  seated(member: Member): void {
    this.#helloDeadline.cancel();
    this.#caller.onSeated?.(member);
  }

  /** Leaves the match that has ended, and asks the client for a hello to the new one. */
  startOver(): void {
    if (!this.#isAdmitted) return;
    if (this.connection?.session == null) this.#hellosOvertaken++;
    this.#detach();
    this.#helloDeadline.at(this.#clock.now() + this.#lobby.context.limits.helloMs);
    this.link.say({ type: "rematch", match: (this.#room as LiveRoom).match });
  }

  /** Tells the client why, and closes. Unless it may try again, its seat is free at once. */
  sendAway({ reason, message, retry }: Denial): void {
    if (this.connection?.member) this.#room?.driver.end.dismiss(this.connection, { reason, message }, !retry);
    else this.link.say({ type: "refused", reason, message, retry: retry === true });
    this.#leave(retry ? undefined : "abuse");
  }

  #detach(): void {
    const { connection, link } = this;
    if (connection !== undefined) this.#room?.driver.end.release(connection);
    this.#pastSession = connection?.session ?? this.#pastSession;
    this.connection = undefined;
    link.onPacket = link.onClose = null;
  }

  /** Whether a packet was meant for an earlier match. One from a session that follows an overtaken hello starts afresh. */
  #isStale(packet: Uint8Array): boolean {
    if ((this.#pastSession === undefined && this.#hellosOvertaken === 0) || packet.length < HEADER_BYTES) return false;
    const kind = readKind(reader, packet);
    const session = reader.bits(SESSION_BITS);
    const present = this.connection?.session;
    if (session === present) return false;
    if (present != null && this.#hellosOvertaken > 0 && isEarlierSession(present, session)) {
      this.#hellosOvertaken--;
      this.#detach();
    }
    if (this.#pastSession === undefined || isEarlierSession(this.#pastSession, session)) return false;
    // The client left before it heard of the rematch.
    if (kind === Kind.goodbye && this.connection === undefined) this.#leave("left");
    return true;
  }

  #hold(data: Buffer): boolean {
    if (!this.connection?.member || kindOf(data) !== Kind.inputs || this.#held.length >= MAX_HELD_PACKETS) return false;
    if (data.length > this.#lobby.context.limits.frameBytes) return false;
    this.#held.push({ data, atMs: this.#clock.now() });
    return true;
  }

  #deny(denial: Denial): void {
    if (this.link.closed) return;
    countDenial(this.#lobby.context, denial);
    this.sendAway(denial);
    // Nothing more of a flood is worth parsing.
    if (denial.reason === "abuse") this.#socket.pause();
  }

  #leave(reason?: LeaveReason): void {
    const { link } = this;
    this.#helloDeadline.cancel();
    this.#room?.part(this, reason);
    if (link.closed) return;
    link.close();
    link.onClose?.();
  }

  #mayControl(): boolean {
    if (!this.#controls.take(this.#clock.now())) this.#deny(DENIALS.controlsPerMin);
    return !this.link.closed;
  }

  #control(text: string): void {
    const message = readClientMessage(text);
    if ("reason" in message) this.#deny(message);
    else if (message.type === "ready" || message.type === "choose" || message.type === "chat") this.#ask(message);
    else if (!this.#mayControl()) return;
    else if (message.type === "enter" && this.arrival === undefined) {
      this.#enter(message).catch((error) => {
        this.#deny(DENIALS.error);
        this.#lobby.context.reporter.report(error);
      });
    } else if (message.type === "offer" && this.#webRtc !== undefined)
      this.#answer(this.#webRtc.library, this.#webRtc.iceServers, message.sdp);
    else if (message.type === "candidate" && this.#room !== undefined) this.link.peer?.takeCandidate(message);
    else if (message.type === "recording" && this.#room !== undefined) this.#sendRecording(this.#room);
    else this.#deny(DENIALS.malformed);
  }

  /** A request within its own limit does not count as a control frame. One beyond it does, so a flood is sent away. */
  #ask(request: LobbyRequest): void {
    if (this.#room === undefined) this.#deny(DENIALS.malformed);
    else if (!this.#room.lobby.hear(this, request)) this.#mayControl();
  }

  async #enter({ auth, room: code, create = false, spectator = false, tags = {}, ...asked }: Enter): Promise<void> {
    const { settings, datagrams } = asked;
    const { context, rooms } = this.#lobby;
    const { shareCauses = false } = context.options;
    const { address, authenticate } = this.#caller;
    const arrival = { auth, address, room: code && normalRoomCode(code), create, spectator, tags };
    this.arrival = arrival;
    if (authenticate !== undefined) {
      try {
        this.identity = await identify(() => authenticate(arrival), this.#clock);
      } catch (error) {
        context.reporter.report(error);
        return this.#deny(DENIALS.unavailable);
      }
      if (!this.identity) return this.#deny(DENIALS.auth);
    }
    const offered = datagrams ? this.#lobby.datagrams() : undefined;
    const library = offered && (await loadWebRtc());
    if (this.link.closed) return;

    // Nothing is awaited between finding a seat and promising it, so no two clients are promised one seat.
    const room = rooms.place(arrival, addressKey(address), settings);
    if (!(room instanceof LiveRoom)) return this.#deny(room);
    this.#room = room;
    room.guests.add(this);
    if ((code === undefined || create) && !spectator) room.seating.promised.add(this);
    if (typeof library === "object") this.#webRtc = { library, iceServers: await this.#iceServers(offered, room) };
    const iceServers = this.#webRtc?.iceServers ?? null;
    this.#isAdmitted = true;
    const whereabouts = { room: room.code, match: room.match, address: context.options.address };
    this.link.say({ type: "admitted", ...whereabouts, sharesCauses: shareCauses, iceServers });
  }

  /** If the ICE servers cannot be had, a direct channel may still open, and the WebSocket works in any case. */
  #iceServers(options: DatagramOptions | undefined, room: LiveRoom): Promise<readonly IceServer[]> {
    const client = { address: this.#caller.address, identity: this.identity };
    return iceServersFor(options?.iceServers, client, this.#clock).catch((error) => {
      this.#lobby.context.reporter.report(error, { room });
      return [];
    });
  }

  #answer(library: WebRtc, iceServers: readonly IceServer[], offer: string): void {
    const { link } = this;
    const { limits, metrics } = this.#lobby.context;
    this.#webRtc = undefined;
    try {
      link.peer = new DatagramPeer(library, { ...this.#lobby.datagrams(), iceServers }, limits.frameBytes, {
        clock: this.#clock,
        say: (message) => link.say(message),
        deliver: (packet) => this.#packet(packet, "datagrams"),
        stray: () => this.#notePacket("malformed"),
      });
      link.peer.answer(offer);
    } catch {
      // Play goes on over the WebSocket.
      link.peer?.close();
      metrics.refusals.inc({ reason: "datagrams" });
    }
  }

  #packet(packet: Uint8Array, transport: GuestLink["transport"]): void {
    const { link, arrival } = this;
    const { metrics, internals } = this.#lobby.context;
    const room = this.#room;
    if (link.closed) return;
    metrics.bytes.in[transport] += packet.length;
    if (room === undefined || arrival === undefined) this.#notePacket("unexpected");
    else if (!this.#packets.take(this.#clock.now())) {
      metrics.limitHits.inc({ limit: "packetsPerSec" });
      this.#notePacket("flood");
    } else if (!this.#isStale(packet)) {
      // Attaching waits for the first packet, or the netcode's timeout would run while the data channel opens.
      this.connection ??= room.driver.attach(
        internals.wrapLink?.(link, arrival, room) ?? link,
        internals.seatOf?.(arrival, room),
        (dropped) => this.#notePacket(dropped),
      );
      link.onPacket?.(packet);
    }
  }

  #notePacket(dropped: DropReason | undefined): void {
    if (dropped !== undefined) this.#lobby.context.metrics.droppedPackets.inc({ reason: dropped });
    if (!this.#badPackets.tolerates(dropped)) this.#deny(DENIALS.badPacketsPerMin);
  }

  #sendRecording(room: LiveRoom): void {
    const { context, recordings } = this.#lobby;
    const decline = (message: string, cause: Partial<Denial> = {}): void => {
      countDenial(context, { reason: "recording", message, ...cause });
      this.link.say({ type: "no-recording", message });
    };
    if (!context.options.shareCauses)
      decline("This server keeps its recordings. Its owner can share them with shareCauses, or --share-causes.");
    else if (context.keepsSecrets)
      decline("A recording holds what this game hides from its players, so the server keeps it.");
    else if (!this.connection?.member) decline("Only a player or a spectator gets the room's recording.");
    else if (this.#isSendingRecording || !recordings.of(addressKey(this.#caller.address)).take(this.#clock.now())) {
      decline("Recordings were asked for too often. Try again in a minute.", { limit: "recordingsPerMin" });
    } else {
      this.#isSendingRecording = true;
      this.link.sendRecording(room.recording(), () => {
        this.#isSendingRecording = false;
      });
    }
  }
}

/** A Buffer's `slice` shares its bytes, where the netcode counts on a copy. */
function plain(data: Buffer): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.length);
}
