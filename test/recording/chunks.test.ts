import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createRandom } from "../../src/index.js";
import { makeChunk } from "../../src/recording/chunks.js";

test("a chunk's checksum is the CRC-32 that gzip ends with, at any length", () => {
  const random = createRandom(1);
  for (const length of [0, 1, 2, 3, 4, 5, 6, 7, 8, 2047, 2048]) {
    const payload = Uint8Array.from({ length }, () => 256 * random());
    expect([...makeChunk("TICK", payload).subarray(-4)]).toEqual([...gzipSync(payload).subarray(-8, -4)]);
  }
});
