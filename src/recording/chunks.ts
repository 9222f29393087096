/*
 * A recording is a signature, a format version, and chunks. All integers here are little-endian.
 *
 *   signature (8 bytes), version (2), the version's complement (2)
 *   type (4 letters), length (4), CRC-32 of those eight bytes (4), payload, CRC-32 of the payload (4)
 *
 * A length has its own checksum so that a damaged one is never taken for a file that was cut short.
 */

/** A file is no recording, or not one that can be read here. The message completes "This file ...". */
export class RecordingError extends Error {
  override readonly name = "RecordingError";
}

/** The format version rises only when an older reader would misread a file. A new type of chunk does not raise it. */
const FORMAT_VERSION = 2;

/** The types of chunk that this version writes. A reader skips any other. */
export const ChunkType = {
  header: "HEAD",
  settings: "SETS",
  ticks: "TICK",
  hashedTicks: "HASH",
  outputs: "FULL",
  unfinished: "OPEN",
  lanes: "LANE",
  desync: "SYNC",
  end: "DONE",
} as const;

/** One checked chunk. `payload` is a view of the file. */
export interface Chunk {
  readonly type: string;
  readonly payload: Uint8Array;
  readonly offset: number;
}

/** The high bit and the line ends show a file that was handled as text. */
const SIGNATURE = [0x89, 0x54, 0x50, 0x52, 0x0d, 0x0a, 0x1a, 0x0a];
const PREAMBLE_BYTES = 12;
const HEAD_BYTES = 12;
const CHECKSUM_BYTES = 4;
/** Far more than a recorder makes within its byte limit. */
const MAX_CHUNKS = 1_000_000;

/** Four tables of 256: what a byte adds to the checksum when 0, 1, 2 or 3 more bytes follow it. */
const CRC_TABLES = /* @__PURE__ */ Int32Array.from({ length: 4 * 256 }, (_, index) => {
  let crc = index & 255;
  for (let bits = 8 * (1 + (index >> 8)); bits > 0; bits--) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

const share = (following: number, byte: number): number => CRC_TABLES[(following << 8) | (byte & 255)] as number;

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  let i = 0;
  // Four look-ups that do not wait for each other take little longer than one.
  for (; i + 4 <= bytes.length; i += 4) {
    crc =
      share(3, crc ^ (bytes[i] as number)) ^
      share(2, (crc >> 8) ^ (bytes[i + 1] as number)) ^
      share(1, (crc >> 16) ^ (bytes[i + 2] as number)) ^
      share(0, (crc >> 24) ^ (bytes[i + 3] as number));
  }
  for (; i < bytes.length; i++) crc = share(0, crc ^ (bytes[i] as number)) ^ (crc >>> 8);
  return ~crc >>> 0;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The error for a damaged file. */
export function corrupt(why: string): RecordingError {
  return new RecordingError(`is corrupt: ${why}. Copy it again from where it was made, as a binary file.`);
}

/** A copy of `payload`, framed as a chunk. */
export function makeChunk(type: string, payload: Uint8Array): Uint8Array {
  const chunk = new Uint8Array(HEAD_BYTES + payload.length + CHECKSUM_BYTES);
  const view = viewOf(chunk);
  for (let i = 0; i < 4; i++) chunk[i] = type.charCodeAt(i);
  view.setUint32(4, payload.length, true);
  view.setUint32(8, crc32(chunk.subarray(0, 8)), true);
  chunk.set(payload, HEAD_BYTES);
  view.setUint32(HEAD_BYTES + payload.length, crc32(payload), true);
  return chunk;
}

/** A file made of these chunks. */
export function joinChunks(chunks: readonly Uint8Array[]): Uint8Array {
  const file = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, PREAMBLE_BYTES));
  file.set(SIGNATURE);
  viewOf(file).setUint16(8, FORMAT_VERSION, true);
  viewOf(file).setUint16(10, ~FORMAT_VERSION, true);
  let offset = PREAMBLE_BYTES;
  for (const chunk of chunks) {
    file.set(chunk, offset);
    offset += chunk.length;
  }
  return file;
}

/** A file's whole chunks, each checked. The last is of type `end` unless the file was cut short. */
export function splitChunks(file: Uint8Array): Chunk[] {
  checkPreamble(file);
  const view = viewOf(file);
  const chunks: Chunk[] = [];
  for (let offset = PREAMBLE_BYTES; offset + HEAD_BYTES <= file.length; ) {
    const damaged = (): RecordingError => corrupt(`the chunk at byte ${offset} fails its checksum`);
    if (view.getUint32(offset + 8, true) !== crc32(file.subarray(offset, offset + 8))) throw damaged();
    const end = offset + HEAD_BYTES + view.getUint32(offset + 4, true);
    if (end + CHECKSUM_BYTES > file.length) break;
    const payload = file.subarray(offset + HEAD_BYTES, end);
    if (view.getUint32(end, true) !== crc32(payload)) throw damaged();
    const type = String.fromCharCode(...file.subarray(offset, offset + 4));
    if (chunks.push({ type, payload, offset }) > MAX_CHUNKS) throw corrupt(`it has over ${MAX_CHUNKS} chunks`);
    offset = end + CHECKSUM_BYTES;
    if (type === ChunkType.end && offset < file.length) throw corrupt(`it goes on past its end, at byte ${offset}`);
  }
  return chunks;
}

/** The format version of a file that has at least one chunk. */
export function formatOf(file: Uint8Array): number {
  return viewOf(file).getUint16(8, true);
}

function checkPreamble(file: Uint8Array): void {
  if (file.length === 0) throw new RecordingError("is empty.");
  const agreesUpTo = (end: number): boolean => file.subarray(0, end).every((byte, i) => byte === SIGNATURE[i]);
  if (!agreesUpTo(4)) throw new RecordingError("is not a tickproof recording. Recordings end in .tpr.");
  if (!agreesUpTo(SIGNATURE.length)) throw corrupt("its signature is damaged");
  if (file.length < PREAMBLE_BYTES) return;
  const version = formatOf(file);
  if (version === 0 || (version ^ viewOf(file).getUint16(10, true)) !== 0xffff) throw corrupt("its version is damaged");
  if (version > FORMAT_VERSION) {
    throw new RecordingError(
      `is in format ${version}, which is newer than this tickproof reads (${FORMAT_VERSION}). Upgrade tickproof.`,
    );
  }
}
