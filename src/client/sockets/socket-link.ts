import { Kind, kindOf } from "../../netcode/wire/protocol.js";
import {
  type ClientMessage,
  type Enter,
  type IceServer,
  jsonWithSettings,
  type LobbyRequest,
  readServerMessage,
  type ServerMessage,
} from "../../transport/admission.js";
import type { Link } from "../../transport/link.js";
import type { DataChannel } from "./data-channel.js";
import type { Download } from "./recording-download.js";
import { RefusedError } from "./refused-error.js";

/** How long the server may take to admit a client, and then a required data channel to open. */
const ADMIT_MS = 10_000;
const CHANNEL_MS = 6000;
const SOCKET_OPEN = 1;
/** The code with which a server closes a socket whose frame is too large. */
const CLOSED_TOO_LARGE = 1009;
const TOO_LARGE = "auth and settings take more than the server's limits.frameBytes. Send less, or raise that.";

/** The most news that is kept for a listener that has yet to be set. */
const MAX_EARLY_NEWS = 64;

/** What a room tells its clients beside the game's packets. */
export type RoomNews = Extract<ServerMessage, { type: "people" | "chat" | "declined" | "rematch" }>;

/** A link to one room of a server. The optional members are missing between peers with no server. */
export interface RoomLink extends Link {
  /** The room's code. */
  room: string;
  /** Which way packets go now. It can change at any time. */
  readonly transport: "websocket" | "datagrams";
  /** Whether the server explains corrections and hands out recordings. */
  sharesCauses: boolean;
  /** The number of the room's match when the link opened. */
  readonly match?: number | undefined;
  /** Where the server's own process is, if it said so. */
  readonly address?: string | undefined;
  /** Why the server closed the link, if it said so on the socket. */
  readonly refusal?: RefusedError | undefined;
  say?(request: LobbyRequest): void;
  /** Hands over the room's news, beginning with what has arrived so far. */
  listen?(listener: (news: RoomNews) => void): void;
  /** The room's recording so far. */
  requestRecording(): Promise<Uint8Array>;
  /** WebRTC's own measure of the round trip, or null while packets go by WebSocket. */
  transportRoundTripMs(): Promise<number | null>;
}

/** What a link uses of a WebSocket, so that another framework's connection can stand in for one. */
export interface LinkSocket {
  readonly readyState: number;
  readonly bufferedAmount: number;
  onopen: (() => void) | null;
  onerror: (() => void) | null;
  onclose: ((event?: { code?: number }) => void) | null;
  onmessage: ((event: { data: string | ArrayBuffer | Uint8Array }) => void) | null;
  send(data: string | Uint8Array): void;
  close(): void;
}

/** How to open a `SocketLink`. */
export interface Opening {
  /** Where the socket goes, for messages. */
  readonly place: string;
  readonly enter: Enter;
  readonly open: () => LinkSocket;
  readonly Peer: typeof RTCPeerConnection;
  readonly needsDatagrams: boolean;
  /** Called when the link is ready or has failed. Only the first call counts. */
  readonly settle: (error?: Error) => void;
}

/** A WebSocket, and beside it a data channel that carries the packets for as long as the server says it works. */
export class SocketLink implements RoomLink {
  onPacket: ((packet: Uint8Array) => void) | null = null;
  onClose: (() => void) | null = null;
  room = "";
  sharesCauses = false;
  transport: RoomLink["transport"] = "websocket";
  match: number | undefined;
  address: string | undefined;
  refusal: RefusedError | undefined;
  readonly #earlyNews: RoomNews[] = [];
  #listener: ((news: RoomNews) => void) | undefined;
  readonly #opening: Opening;
  readonly #socket: LinkSocket;
  #channel: DataChannel | undefined;
  #download: Download | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #ready = false;
  #closed = false;

  constructor(opening: Opening) {
    const enter = jsonWithSettings(opening.enter);
    const socket = opening.open();
    const unreachable = (): void => this.#fail(new Error(`Cannot reach ${opening.place}. Is it running there?`));
    this.#opening = opening;
    this.#socket = socket;
    this.#deadline = setTimeout(unreachable, ADMIT_MS);
    socket.onopen = () => socket.send(enter);
    socket.onerror = unreachable;
    socket.onclose = (event) =>
      event?.code === CLOSED_TOO_LARGE ? this.#fail(new RefusedError("abuse", TOO_LARGE)) : unreachable();
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.#deliver(new Uint8Array(data));
      if (!this.#closed) this.#hear(readServerMessage(data));
    };
  }

  get backlogBytes(): number {
    return this.transport === "datagrams" ? 0 : this.#socket.bufferedAmount;
  }

  send(packet: Uint8Array): void {
    if (this.#closed) return;
    // A goodbye is sent once, just before the channel closes.
    if (this.transport === "datagrams" && kindOf(packet) !== Kind.goodbye) this.#channel?.send(packet.slice());
    else if (this.#socket.readyState === SOCKET_OPEN) this.#socket.send(packet.slice());
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#deadline);
    this.#dropChannel();
    this.#download?.abandon();
    this.#socket.close();
  }

  say(message: ClientMessage): void {
    if (this.#socket.readyState === SOCKET_OPEN) this.#socket.send(JSON.stringify(message));
  }

  listen(listener: (news: RoomNews) => void): void {
    this.#listener = listener;
    for (const news of this.#earlyNews.splice(0)) listener(news);
  }

  async requestRecording(): Promise<Uint8Array> {
    const { Download } = await import("./recording-download.js");
    if (this.#closed) throw new Error("The connection is closed.");
    if (this.#download === undefined) this.say({ type: "recording" });
    this.#download ??= new Download();
    return await this.#download.done;
  }

  async transportRoundTripMs(): Promise<number | null> {
    return (this.transport === "datagrams" ? await this.#channel?.roundTripMs().catch(() => null) : null) ?? null;
  }

  #hear(message: ServerMessage | undefined): void {
    switch (message?.type) {
      case "admitted":
        this.#admitted(message);
        break;
      case "refused":
        this.refusal = new RefusedError(message.reason, message.message, message.retry);
        this.#fail(this.refusal);
        break;
      case "people":
      case "chat":
      case "declined":
      case "rematch":
        if (this.#listener) this.#listener(message);
        else if (this.#earlyNews.push(message) > MAX_EARLY_NEWS) this.#earlyNews.shift();
        break;
      case "answer":
        this.#channel?.takeAnswer(message.sdp);
        break;
      case "candidate":
        this.#channel?.takeCandidate(message);
        break;
      case "route":
        this.transport = message.datagrams && this.#channel ? "datagrams" : "websocket";
        if (this.transport === "datagrams") this.#beReady();
        break;
      case "recording":
      case "no-recording":
        if (this.#download?.hear(message)) this.#download = undefined;
    }
  }

  #admitted({ room, match, address, sharesCauses, iceServers }: Extract<ServerMessage, { type: "admitted" }>): void {
    if (this.room !== "") return;
    this.room = room;
    this.match = match;
    this.address = address ?? undefined;
    this.sharesCauses = sharesCauses;
    if (!this.#opening.needsDatagrams) this.#beReady();
    else {
      clearTimeout(this.#deadline);
      this.#deadline = setTimeout(() => this.#doWithout("no channel opened in time; UDP may be blocked"), CHANNEL_MS);
    }
    if (iceServers) void this.#openChannel(iceServers);
    else this.#doWithout("the server offers none");
  }

  /** Play starts on the socket, so a page need not wait for the channel's code. */
  async #openChannel(iceServers: readonly IceServer[]): Promise<void> {
    try {
      const { DataChannel } = await import("./data-channel.js");
      if (this.#closed) return;
      this.#channel = new DataChannel(this.#opening.Peer, iceServers, {
        say: (message) => this.say(message),
        deliver: (packet) => this.#deliver(packet),
        lost: () => this.#doWithout("the channel failed"),
      });
    } catch (error) {
      this.#doWithout(`WebRTC would not start (${error})`);
    }
  }

  #beReady(): void {
    clearTimeout(this.#deadline);
    this.#ready = true;
    this.#opening.settle();
  }

  #doWithout(cause: string): void {
    this.#dropChannel();
    if (!this.#ready) this.#fail(new Error(`No datagrams: ${cause}. Use transport "auto" to fall back to WebSocket.`));
  }

  #dropChannel(): void {
    this.transport = "websocket";
    this.#channel?.close();
    this.#channel = undefined;
  }

  #deliver(packet: Uint8Array): void {
    if (!this.#closed) this.onPacket?.(packet);
  }

  #fail(error: Error): void {
    if (this.#closed) return;
    this.close();
    this.#opening.settle(error);
    this.onClose?.();
  }
}
