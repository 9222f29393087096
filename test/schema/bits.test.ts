import fc from "fast-check";
import { expect, test } from "vitest";
import { BitReader, BitWriter, MalformedError } from "../../src/schema/bits.js";

function readerOf(bytes) {
  const r = new BitReader();
  r.reset(Uint8Array.from(bytes));
  return r;
}

const plain = (method, values) =>
  values.map((value) => ({ value, write: (w) => w[method](value), read: (r) => r[method](value.length) }));

const item = fc.oneof(
  fc.tuple(fc.nat(32), fc.integer()).map(([count, word]) => ({
    value: (word >>> 0) % 2 ** count,
    write: (w) => w.bits(word, count),
    read: (r) => r.bits(count),
  })),
  plain("bool", fc.boolean()),
  plain("varint", fc.maxSafeNat()),
  plain("signedVarint", fc.maxSafeInteger()),
  plain("f64", fc.double()),
  plain("string", fc.string()),
  plain(
    "string",
    fc.array(fc.nat(0xffff)).map((units) => String.fromCharCode(...units)),
  ),
  plain("string", fc.constant("\udc00 lone \ud800")),
  plain("bytes", fc.uint8Array({ maxLength: 900, size: "max" })),
);

test("whatever a reused writer writes is read back", () => {
  const w = new BitWriter();
  fc.assert(
    fc.property(fc.array(item, { maxLength: 40, size: "max" }), (items) => {
      w.reset();
      for (const { write } of items) write(w);
      const r = readerOf(w.finish());
      for (const { read, value } of items) expect(read(r)).toEqual(value);
      expect(r.remainingBytes).toBe(0);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("finish returns the same view for the same length, with no bits left from before", () => {
  const w = new BitWriter();
  w.bits(0xffff, 16);
  const view = w.finish();
  w.reset();
  w.bits(1, 9);
  expect(w.finish()).toBe(view);
  expect([...view]).toEqual([1, 0]);
});

test.each([
  ["bits past the end", [1], (r) => r.bits(9)],
  ["a bit of nothing", [], (r) => r.bool()],
  ["an integer past 2^53", [255, 255, 255, 255, 255, 255, 255, 16], (r) => r.varint()],
  ["an integer with no end", Array(20).fill(128), (r) => r.varint()],
  ["a string past its limit", [3, 0, 0, 0], (r) => r.string(2)],
  ["a string longer than its bytes", [255, 255, 3, 0], (r) => r.string(65536)],
  ["more bytes than there are", [1, 2], (r) => r.bytes(2 ** 40)],
])("%s is malformed", (_name, bytes, read) => {
  expect(() => read(readerOf(bytes))).toThrow(MalformedError);
});

test("a negative varint is the caller's mistake", () => {
  expect(() => new BitWriter().varint(-1)).toThrow(RangeError);
});
