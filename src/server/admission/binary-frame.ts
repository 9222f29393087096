/** The last frame of a binary message, in RFC 6455. */
const WHOLE_BINARY = 0x82;
const MAX_SHORT_BYTES = 125;
const LONG_LENGTH = 126;

/**
 * A packet, of under 64 kB, as a server's WebSocket frame. `ws` would write the head and the bytes as two chunks, which
 * costs a stream more than this one copy.
 */
export function binaryFrame(packet: Uint8Array): Buffer {
  const isShort = packet.length <= MAX_SHORT_BYTES;
  const headBytes = isShort ? 2 : 4;
  const frame = Buffer.allocUnsafe(headBytes + packet.length);
  frame[0] = WHOLE_BINARY;
  frame[1] = isShort ? packet.length : LONG_LENGTH;
  if (!isShort) frame.writeUInt16BE(packet.length, 2);
  frame.set(packet, headBytes);
  return frame;
}
