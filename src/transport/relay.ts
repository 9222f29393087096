import type { Link } from "./link.js";

/** Two ends with something between them, such as a `SimulatedLink`. */
export interface Detour {
  readonly client: Link;
  readonly server: Link;
}

/** A link that passes everything on to another, counts the bytes, and can be made to take a detour at any moment. */
export class Relay implements Link {
  onPacket: ((packet: Uint8Array) => void) | null = null;
  onClose: (() => void) | null = null;
  readonly #link: Link;
  readonly #bytes: { up: number; down: number };
  #detour: Detour | null = null;

  /** The relay adds the bytes that it carries to `bytes`. */
  constructor(link: Link, bytes: { up: number; down: number }) {
    this.#link = link;
    this.#bytes = bytes;
    link.onPacket = (packet) => (this.#detour === null ? this.#deliver(packet) : this.#detour.server.send(packet));
    link.onClose = () => (this.#detour === null ? this.onClose?.() : this.#detour.server.close());
  }

  get backlogBytes(): number {
    return this.#link.backlogBytes + (this.#detour?.client.backlogBytes ?? 0);
  }

  /** Sends packets, both ways, through a detour from now on. What is on an earlier one still arrives. */
  divert(detour: Detour | null): void {
    this.#detour = detour;
    if (detour === null) return;
    detour.server.onPacket = (packet) => this.#link.send(packet);
    detour.server.onClose = () => this.#link.close();
    detour.client.onPacket = (packet) => this.#deliver(packet);
    detour.client.onClose = () => this.onClose?.();
  }

  send(packet: Uint8Array): void {
    this.#bytes.up += packet.length;
    (this.#detour?.client ?? this.#link).send(packet);
  }

  close(): void {
    (this.#detour?.client ?? this.#link).close();
  }

  #deliver(packet: Uint8Array): void {
    this.#bytes.down += packet.length;
    this.onPacket?.(packet);
  }
}
