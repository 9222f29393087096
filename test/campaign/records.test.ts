import { deflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { decodeRecord, encodeRecord } from "../../src/lab/campaign/records.js";
import { lostMatch } from "../../src/lab/results/match-result.js";

const resultOf = (ticks) => ({ ...lostMatch("hung", "It hung.", 1), ticks });

test("a record whose digits changed by +1, -2 and +1, which keeps an Adler-32, is damaged", () => {
  const record = encodeRecord(0, 1, resultOf(555));
  const bodyOf = (ticks) => deflateRawSync(JSON.stringify({ seed: 1, result: resultOf(ticks) }));
  const at = record.indexOf(bodyOf(555));
  const holding = (ticks) =>
    Buffer.concat([record.subarray(0, at), bodyOf(ticks), record.subarray(at + bodyOf(555).length)]);
  expect(decodeRecord(holding(555))).toEqual({ seed: 1, result: resultOf(555) });
  expect(decodeRecord(holding(636))).toBeUndefined();
});

test.each([{ anomalies: undefined }, { seats: [{}] }, { faults: [{ kind: "new" }] }, { ticks: "5" }])(
  "a record with a good checksum and no result's shape is damaged: %o",
  (change) => {
    expect(decodeRecord(encodeRecord(0, 1, { ...resultOf(5), ...change }))).toBeUndefined();
  },
);
