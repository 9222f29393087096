// A channel as node-datachannel offers it, with that package's errors.
import { Duplex, type DuplexOptions } from "node:stream";
import { type Channel, type Message, messageOf } from "./channel.js";

/** The id of a channel that has none yet. */
const NO_ID = 65_535;

export function requireFunction<Callback>(callback: Callback): Callback {
  if (typeof callback !== "function") throw new TypeError("Function expected");
  return callback;
}

/** An opening or a message that finds no callback waits for one. */
export class DataChannel {
  readonly #channel: Channel;
  readonly #unread: (string | Buffer)[] = [];
  #isDestroyed = false;
  #owesOpen = false;
  #lowThreshold = 0;
  #onOpen: (() => void) | undefined;
  #onClosed: (() => void) | undefined;
  #onLow: (() => void) | undefined;
  #onMessage: ((data: string | Buffer) => void) | undefined;

  constructor(channel: Channel) {
    this.#channel = channel;
    channel.listener = {
      opened: () => {
        this.#owesOpen = true;
        this.#tellOpen();
      },
      message: (data) => {
        this.#unread.push(data);
        this.#tellMessage();
      },
      drained: (byteCount) => {
        const { bufferedBytes } = channel;
        if (bufferedBytes <= this.#lowThreshold && bufferedBytes + byteCount > this.#lowThreshold) this.#onLow?.();
      },
      closed: () => {
        try {
          this.#onClosed?.();
        } finally {
          this.#isDestroyed ||= this.#onClosed !== undefined;
        }
      },
    };
  }

  getLabel(): string {
    return this.#live("getLabel").settings.label;
  }

  getId(): number {
    return this.#live("getId").id ?? NO_ID;
  }

  getProtocol(): string {
    return this.#live("getProtocol").settings.protocol;
  }

  isOpen(): boolean {
    return this.#channel.state === "open";
  }

  bufferedAmount(): number {
    return this.#isDestroyed ? 0 : this.#channel.bufferedBytes;
  }

  maxMessageSize(): number {
    return this.#isDestroyed ? 0 : this.#channel.peer.maxMessageBytes;
  }

  setBufferedAmountLowThreshold(byteCount: number): void {
    this.#live("setBufferedAmountLowThreshold");
    this.#lowThreshold = byteCount;
  }

  sendMessage(text: unknown): boolean {
    this.#live("sendMessage");
    if (typeof text !== "string" && text !== null) throw new TypeError("String or Null expected");
    return this.#send(messageOf(String(text)));
  }

  sendMessageBinary(bytes: unknown): boolean {
    // The package spells the name this way in its error.
    this.#live("sendMessagBinary");
    if (!ArrayBuffer.isView(bytes)) throw new TypeError("Buffer expected");
    return this.#send(messageOf(bytes));
  }

  close(): void {
    this.#isDestroyed = true;
    this.#onOpen = this.#onMessage = this.#onLow = undefined;
    this.#channel.close();
  }

  onOpen(callback: () => void): void {
    const { peer } = this.#live("onOpen");
    this.#onOpen = requireFunction(callback);
    if (this.#owesOpen) peer.post(() => this.#tellOpen());
  }

  onMessage(callback: (data: string | Buffer) => void): void {
    const { peer } = this.#live("onMessage");
    this.#onMessage = requireFunction(callback);
    for (const _ of this.#unread) peer.post(() => this.#tellMessage());
  }

  onClosed(callback: () => void): void {
    this.#live("onClosed");
    this.#onClosed = requireFunction(callback);
  }

  onBufferedAmountLow(callback: () => void): void {
    this.#live("onBufferedAmountLow");
    this.#onLow = requireFunction(callback);
  }

  /** A simulated channel has no error other than those that its methods throw. */
  onError(callback: (message: string) => void): void {
    this.#live("onError");
    requireFunction(callback);
  }

  #tellOpen(): void {
    if (!this.#owesOpen || this.#onOpen === undefined) return;
    this.#owesOpen = false;
    this.#onOpen();
  }

  #tellMessage(): void {
    if (this.#unread.length > 0) this.#onMessage?.(this.#unread.shift() as string | Buffer);
  }

  #send(message: Message): boolean {
    const { state, peer } = this.#channel;
    const failure = "libdatachannel error while sending data channel message:";
    if (state !== "open")
      throw new Error(`${failure} DataChannel ${state === "connecting" ? "not open" : "is closed"}`);
    if (message.bytes.length > peer.maxMessageBytes) throw new Error(`${failure} Message size exceeds limit`);
    return this.#channel.send(message);
  }

  #live(method: string): Channel {
    if (this.#isDestroyed) throw new Error(`${method}() called on destroyed channel`);
    return this.#channel;
  }
}

/** A channel as a stream of whole messages. */
export class DataChannelStream extends Duplex {
  readonly #channel: DataChannel;
  #wantsMore = true;

  constructor(channel: DataChannel, options?: DuplexOptions) {
    super({ allowHalfOpen: false, ...options, objectMode: true });
    this.#channel = channel;
    channel.onMessage((data) => {
      this.#wantsMore &&= this.push(data);
    });
    channel.onClosed(() => {
      this.push(null);
      this.destroy();
    });
    if (channel.isOpen()) return;
    this.cork();
    channel.onOpen(() => this.uncork());
  }

  get label(): string {
    return this.#channel.getLabel();
  }

  get id(): number {
    return this.#channel.getId();
  }

  get protocol(): string {
    return this.#channel.getProtocol();
  }

  override _read(): void {
    this.#wantsMore = true;
  }

  override _write(data: unknown, _encoding: string, done: (error?: Error) => void): void {
    let failure: Error | undefined;
    try {
      const isSent = typeof data === "string" ? this.#channel.sendMessage(data) : this.#channel.sendMessageBinary(data);
      if (!isSent) failure = new Error("Failed to write to DataChannel");
    } catch (error) {
      failure = error as Error;
    }
    done(failure);
  }

  override _final(done: () => void): void {
    if (!this.allowHalfOpen) this.destroy();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#channel.close();
    done(error);
  }
}
