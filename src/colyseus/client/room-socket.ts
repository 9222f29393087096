import type { RefusedError } from "../../client/sockets/refused-error.js";
import type { LinkSocket } from "../../client/sockets/socket-link.js";
import { Kind, kindOf } from "../../netcode/wire/protocol.js";
import type { ServerMessage } from "../../transport/admission.js";
import { DOOR, PACKET } from "../wire.js";
import type { SdkRoom } from "./types.js";

/** One connection of the SDK, from its matchmaking on, as the socket that a link reads and writes. */
export class RoomSocket implements LinkSocket {
  onopen: LinkSocket["onopen"] = null;
  onerror: LinkSocket["onerror"] = null;
  onclose: LinkSocket["onclose"] = null;
  onmessage: LinkSocket["onmessage"] = null;
  #room: SdkRoom | undefined;
  #saidGoodbye = false;
  #closed = false;

  /** `joining` gives a room or a refusal, and rejects if the server is not reached. */
  constructor(joining: Promise<SdkRoom | RefusedError>) {
    joining.then(
      (result) => (result instanceof Error ? this.#refuse(result) : this.#open(result)),
      () => this.onerror?.(),
    );
  }

  get readyState(): number {
    return this.#room?.connection.isOpen ? 1 : 0;
  }

  get bufferedAmount(): number {
    const transport: { ws?: { bufferedAmount: number } } | undefined = this.#room?.connection.transport;
    return transport?.ws?.bufferedAmount ?? 0;
  }

  send(data: string | Uint8Array): void {
    if (typeof data === "string") this.#room?.send(DOOR, data);
    else {
      this.#saidGoodbye ||= kindOf(data) === Kind.goodbye;
      this.#room?.sendBytes(PACKET, data);
    }
  }

  close(): void {
    this.#closed = true;
    // Any other close must look like a drop, or Colyseus would not hold the seat.
    if (this.#room?.connection.isOpen) this.#room.leave(this.#saidGoodbye);
  }

  #open(room: SdkRoom): void {
    this.#room = room;
    // The SDK's own would replay stale packets, and knows nothing of the game's grace period. The client dials again.
    room.reconnection.enabled = false;
    room.onMessage(PACKET, (data) => this.onmessage?.({ data }));
    room.onMessage(DOOR, (data) => this.onmessage?.({ data }));
    room.onLeave(() => this.onclose?.());
    if (this.#closed) this.close();
    else this.onopen?.();
  }

  #refuse({ reason, message, retry }: RefusedError): void {
    this.onmessage?.({ data: JSON.stringify({ type: "refused", reason, message, retry } satisfies ServerMessage) });
  }
}
