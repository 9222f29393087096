import type { Signal } from "./signals.js";

/** A reliable, ordered channel to one other browser. */
export class Peer {
  readonly channel: RTCDataChannel;
  readonly #connection = new RTCPeerConnection();
  readonly #send: (signal: Signal) => void;

  /** Exactly one of the two browsers `calls`. `send` takes a signal to the other's `receive`. */
  constructor(calls: boolean, send: (signal: Signal) => void) {
    this.#send = send;
    this.channel = this.#connection.createDataChannel("inputs", { negotiated: true, id: 0 });
    this.#connection.onicecandidate = ({ candidate }) => candidate && send({ candidate: candidate.toJSON() });
    if (calls) this.#describe().catch(report);
  }

  receive(signal: Signal): void {
    if ("candidate" in signal) this.#connection.addIceCandidate(signal.candidate).catch(report);
    else this.#accept(signal.description).catch(report);
  }

  close(): void {
    this.#connection.close();
  }

  async #accept(description: RTCSessionDescriptionInit): Promise<void> {
    await this.#connection.setRemoteDescription(description);
    if (description.type === "offer") await this.#describe();
  }

  async #describe(): Promise<void> {
    await this.#connection.setLocalDescription();
    this.#send({ description: this.#connection.localDescription as RTCSessionDescription });
  }
}

/** A connection that fails stalls its round, which is then started again. */
function report(error: Error): void {
  console.log(`Could not connect to a peer: ${error.message}`);
}
