// Turns the payloads of an existing game's packets into text.
import { isUtf8 } from "node:buffer";
import { constants, inflateRawSync } from "node:zlib";

/** The most characters of one payload that are shown, and the most bytes that are shown as hex. */
export const MAX_TEXT = 2000;
const MAX_HEX_BYTES = 128;
/** A longer WebSocket message ends the decoding of its direction. */
const MAX_MESSAGE_BYTES = 2 ** 22;
const DEFLATE_WINDOW_BYTES = 2 ** 15;
const DEFLATE_TAIL = Buffer.of(0, 0, 0xff, 0xff);
const EMPTY: Buffer = Buffer.alloc(0);
const CONTROL_FRAMES: Readonly<Record<number, string>> = { 8: "close", 9: "ping", 10: "pong" };
/** The type, namespace and acknowledgement number that socket.io puts before its JSON. */
const SOCKET_IO_PREFIX = /^[0-6](?:[0-6](?:\d+-)?(?:\/[^,]*,)?\d*)?(?=[[{])/;

export function clipped(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text;
}

function payloadText(bytes: Buffer): string {
  const text = isUtf8(bytes) ? bytes.toString("utf8", 0, 4 * MAX_TEXT) : undefined;
  if (text !== undefined && !/[^\P{Cc}\t\r\n]/u.test(text)) return text.replace(SOCKET_IO_PREFIX, "");
  const hex = bytes.toString("hex", 0, MAX_HEX_BYTES).replace(/..(?=.)/g, "$& ");
  return bytes.length > MAX_HEX_BYTES ? `${hex} …` : hex;
}

/** Reads one direction of one connection. It must be given every packet, since a frame may span several. */
export class PacketReader {
  #isWebSocket = false;
  #unread = EMPTY;
  #message = EMPTY;
  #isDeflated = false;
  #dictionary = EMPTY;

  read(packet: Uint8Array): string {
    const bytes = Buffer.from(packet);
    if (this.#isWebSocket) return clipped(this.#frames(bytes).join("\n") || "(part of a WebSocket message)");
    const headEnd = /^(GET |HTTP\/1\.1 101)/.test(bytes.toString("latin1", 0, 12)) ? bytes.indexOf("\r\n\r\n") : -1;
    const head = bytes.toString("latin1", 0, Math.max(0, headEnd));
    this.#isWebSocket = /^upgrade: *websocket/im.test(head);
    return clipped(
      this.#isWebSocket ? [head, ...this.#frames(bytes.subarray(headEnd + 4))].join("\n") : payloadText(bytes),
    );
  }

  /** The texts of the messages that these bytes complete. */
  #frames(more: Buffer): string[] {
    const texts: string[] = [];
    let bytes = Buffer.concat([this.#unread, more]);
    while (bytes.length >= 2) {
      const [first, second] = [bytes.readUInt8(0), bytes.readUInt8(1)];
      const short = second & 0x7f;
      const maskAt = short === 127 ? 10 : short === 126 ? 4 : 2;
      const start = maskAt + (second & 0x80 ? 4 : 0);
      if (bytes.length < start) break;
      const length = short === 127 ? Number(bytes.readBigUInt64BE(2)) : short === 126 ? bytes.readUInt16BE(2) : short;
      if (length + this.#message.length > MAX_MESSAGE_BYTES) {
        this.#isWebSocket = false;
        return [...texts, payloadText(bytes)];
      }
      if (bytes.length < start + length) break;
      const payload = bytes.subarray(start, start + length);
      if (start > maskAt)
        for (let at = 0; at < length; at++) payload[at] = payload.readUInt8(at) ^ bytes.readUInt8(maskAt + (at & 3));
      bytes = bytes.subarray(start + length);
      const control = CONTROL_FRAMES[first & 0x0f];
      if (control !== undefined) {
        texts.push(`(${control}) ${payloadText(payload)}`.trim());
        continue;
      }
      if ((first & 0x0f) !== 0) this.#isDeflated = (first & 0x40) !== 0;
      this.#message = Buffer.concat([this.#message, payload]);
      if ((first & 0x80) === 0) continue;
      texts.push(payloadText(this.#isDeflated ? this.#inflated(this.#message) : this.#message));
      this.#message = EMPTY;
    }
    this.#unread = bytes;
    return texts;
  }

  /** A message that does not inflate is left as it is. */
  #inflated(message: Buffer): Buffer {
    try {
      const plain = inflateRawSync(Buffer.concat([message, DEFLATE_TAIL]), {
        finishFlush: constants.Z_SYNC_FLUSH,
        maxOutputLength: MAX_MESSAGE_BYTES,
        ...(this.#dictionary.length > 0 && { dictionary: this.#dictionary }),
      });
      this.#dictionary = Buffer.concat([this.#dictionary, plain]).subarray(-DEFLATE_WINDOW_BYTES);
      return plain;
    } catch {
      return message;
    }
  }
}
