import { Blob } from "node:buffer";
import { types } from "node:util";
import { type Channel, type Message, messageOf } from "./channel.js";
import { defineHandlers } from "./web-values.js";

/** Chrome refuses a message that would fill the buffer beyond this. */
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;

/** The standard interface of a channel. */
export class RTCDataChannel extends EventTarget {
  binaryType = "arraybuffer";
  bufferedAmountLowThreshold = 0;
  readonly #channel: Channel;
  #bufferedAmount = 0;
  /** Bytes that have left, and that count as buffered until the present task is over. */
  #leftBytes = 0;
  /** While a Blob is being read: the sends that must stay behind it. */
  #backlog: Promise<void> | undefined;

  constructor(channel: Channel) {
    super();
    this.#channel = channel;
    const fire = (type: string) => (): void => void this.dispatchEvent(new Event(type));
    channel.listener = {
      opened: fire("open"),
      closing: fire("closing"),
      closed: fire("close"),
      drained: (byteCount) => this.#release(byteCount),
      message: (data) => this.dispatchEvent(new MessageEvent("message", { data: this.#present(data) })),
    };
  }

  get id(): number | null {
    return this.#channel.id;
  }

  get readyState(): string {
    return this.#channel.state;
  }

  get bufferedAmount(): number {
    return this.#bufferedAmount;
  }

  get reliable(): boolean {
    const { maxRetransmits, maxPacketLifeTime } = this.#channel.settings;
    return maxRetransmits === null && maxPacketLifeTime === null;
  }

  static {
    for (const name of ["label", "protocol", "ordered", "negotiated", "maxRetransmits", "maxPacketLifeTime"] as const)
      Object.defineProperty(RTCDataChannel.prototype, name, {
        get(this: RTCDataChannel) {
          return this.#channel.settings[name];
        },
      });
    defineHandlers(RTCDataChannel.prototype, ["open", "message", "bufferedamountlow", "closing", "close", "error"]);
  }

  send(data: unknown): void {
    const { state, peer } = this.#channel;
    const failure = "Failed to execute 'send' on 'RTCDataChannel':";
    if (state !== "open")
      throw new DOMException(`${failure} RTCDataChannel.readyState is not 'open'`, "InvalidStateError");
    const content = data instanceof Blob ? data : messageOf(sendable(data));
    const size = content instanceof Blob ? content.size : content.bytes.length;
    if (size > peer.maxMessageBytes)
      throw new TypeError(`${failure} Trying to send message larger than max-message-size`);
    if (this.#bufferedAmount + size > MAX_BUFFERED_BYTES)
      throw new DOMException(`${failure} RTCDataChannel send queue is full`, "OperationError");
    this.#bufferedAmount += size;
    if (content instanceof Blob) {
      const reading = peer.adapter.machine.realWork(() => Blob.prototype.arrayBuffer.call(content));
      this.#postpone(async () => this.#pass(messageOf(new Uint8Array(await reading))));
    } else if (this.#backlog === undefined) this.#pass(content);
    else this.#postpone(() => this.#pass(content));
  }

  close(): void {
    if (this.#backlog === undefined) this.#channel.close();
    else this.#postpone(() => this.#channel.close());
  }

  #postpone(step: () => unknown): void {
    const backlog = (this.#backlog ?? Promise.resolve()).then(step).then(() => {
      if (this.#backlog === backlog) this.#backlog = undefined;
    });
    this.#backlog = backlog;
  }

  #pass(message: Message): void {
    if (this.#channel.state !== "open" || !this.#channel.send(message)) return;
    if (this.#leftBytes === 0) this.#channel.peer.post(this.#releaseLeft);
    this.#leftBytes += message.bytes.length;
  }

  readonly #releaseLeft = (): void => {
    const byteCount = this.#leftBytes;
    this.#leftBytes = 0;
    this.#release(byteCount);
  };

  #release(byteCount: number): void {
    const wasHigh = this.#bufferedAmount > this.bufferedAmountLowThreshold;
    this.#bufferedAmount -= byteCount;
    if (wasHigh && this.#bufferedAmount <= this.bufferedAmountLowThreshold)
      this.dispatchEvent(new Event("bufferedamountlow"));
  }

  /** A binary message has its `ArrayBuffer` to itself. */
  #present(data: string | Buffer): unknown {
    if (typeof data === "string") return data;
    return this.binaryType === "blob" ? new Blob([data]) : data.buffer;
  }
}

function sendable(data: unknown): string | ArrayBufferView {
  if (ArrayBuffer.isView(data)) return data;
  return types.isAnyArrayBuffer(data) ? new Uint8Array(data) : String(data);
}
