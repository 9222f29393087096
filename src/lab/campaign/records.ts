// The records of a results file. docs/protocol.md has the layout.
import { gzipSync, unzipSync } from "node:zlib";
import { mix } from "../../schema/hash.js";
import type { MatchResult } from "../results/match-result.js";
import { checkRecord, type MatchRecord } from "../results/match-result.js";

const HEADER_BYTES = 12;
/** The size limit of a record. A match of 256 seats takes about a megabyte as JSON. */
const MAX_JSON_BYTES = 64 * 2 ** 20;

/** Where a record lies in its file, header included. */
export interface RecordSpan {
  readonly start: number;
  readonly end: number;
}

/** The record of match number `index`. */
export function encodeRecord(index: number, seed: number, result: MatchResult): Buffer {
  // The format is gzip because it has a CRC-32. zlib's own checksum lets some small changes to JSON through.
  const body = gzipSync(JSON.stringify({ seed, result }));
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE(index, 0);
  header.writeUInt32LE(body.length, 4);
  header.writeUInt32LE(mix(index, body.length), 8);
  return Buffer.concat([header, body]);
}

/** What a record holds, or undefined if it is damaged. Its compression has a checksum. */
export function decodeRecord(record: Buffer): MatchRecord | undefined {
  try {
    const json = unzipSync(record.subarray(HEADER_BYTES), { maxOutputLength: MAX_JSON_BYTES });
    return checkRecord(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

/**
 * Finds the records of a file, by their matches' numbers. A later one replaces an earlier. Damage is passed over a
 * byte at a time, so it costs only the records that it touches. Whatever follows `end` is torn.
 */
export function findRecords(file: Buffer): { extents: Map<number, RecordSpan>; end: number } {
  const extents = new Map<number, RecordSpan>();
  let end = 0;
  for (let start = 0; start + HEADER_BYTES <= file.length; ) {
    const [index, length] = [file.readUInt32LE(start), file.readUInt32LE(start + 4)];
    if (mix(index, length) !== file.readUInt32LE(start + 8) || start + HEADER_BYTES + length > file.length) start++;
    else {
      end = start + HEADER_BYTES + length;
      extents.set(index, { start, end });
      start = end;
    }
  }
  return { extents, end };
}
