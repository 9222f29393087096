/*
 * The common case of each operation in numbers.ts, as source text. An engine allocates a box for every fraction
 * that it passes to a function it has not inlined, so a generated struct passes only integers.
 */
import { bitsFor } from "./bits.js";
import { angleGrid, TIE } from "./grid.js";
import { stirSource } from "./hash.js";
import { sizeBitsFor } from "./index-code.js";
import type { Grid, SchemaNode } from "./node.js";
import { MAX_F32 } from "./numbers.js";

/** Source text for one number. It may use the scratch variables `x` and `k`, and `w`, `r` and `h`. */
export interface InlineNumber {
  /** A test of the number `x`. When it holds, `settled` is the result, and there is no fault. */
  readonly fits: string;
  readonly settled: string;
  hash(value: string): string;
  /** A statement that writes a value which differs from its base. */
  encodeChange(value: string, base: string): string;
  /** An expression that reads a value whose leading 1 has been read. */
  decodeChange(base: string): string;
}

function indexed(
  last: number,
  indexOf: (value: string) => string,
  valueAt: (index: string) => string,
): Omit<InlineNumber, "fits" | "settled"> {
  const widths = `${bitsFor(last)}, ${sizeBitsFor(bitsFor(last))}`;
  return {
    hash: (value) => stirSource(indexOf(value)),
    encodeChange: (value, base) => `writeIndex(w, ${indexOf(value)}, ${indexOf(base)}, ${widths});`,
    decodeChange: (base) => valueAt(`(readChange(r, ${indexOf(base)}, ${widths}, ${last | 0}) >>> 0)`),
  };
}

function onGrid({ min, max, offset, stride, scale, first, last }: Grid): InlineNumber {
  const position = (value: string): string => `(${value} * ${scale} - ${offset}) / ${stride}`;
  const settled = `(k === ${first} ? ${min} : k === ${last} ? ${max} : (${offset} + k * ${stride}) / ${scale})`;
  return {
    fits: `x >= ${min} && x <= ${max} && Math.abs((k = Math.floor(${position("x")} + 0.5)) - ${position("x")}) < ${TIE}`,
    settled,
    ...indexed(
      last - first,
      (value) => `(${position(value)} - ${first} + 0.5) | 0`,
      (index) => `(k = ${first} + ${index}, ${settled})`,
    ),
  };
}

const finite = (read: string): string => `(x = ${read}, x - x === 0 ? x + 0 : notFinite())`;
const f64Word = (value: string, at: 0 | 4): string =>
  `(floatView.setFloat64(0, ${value} + 0), floatView.getInt32(${at}))`;

function f64(): InlineNumber {
  const widths = `32, ${sizeBitsFor(32)}`;
  const write = (value: string, base: string, at: 0 | 4): string =>
    `writeIndex(w, ${f64Word(value, at)}, ${f64Word(base, at)}, ${widths});`;
  const read = (base: string, at: 0 | 4): string => `readIndex(r, ${f64Word(base, at)}, ${widths}, -1)`;
  return {
    fits: "x - x === 0",
    settled: "x + 0",
    hash: (value) => `(h = ${stirSource(f64Word(value, 0))}, ${stirSource("floatView.getInt32(4)")})`,
    encodeChange: (value, base) => `w.bool(true); ${write(value, base, 0)} ${write(value, base, 4)}`,
    decodeChange: (base) =>
      `(k = ${read(base, 0)}, floatView.setInt32(4, ${read(base, 4)}), floatView.setInt32(0, k), ${finite("floatView.getFloat64(0)")})`,
  };
}

/** The source text for a field, if it is a number. */
export function inlineNumber(node: SchemaNode): InlineNumber | undefined {
  switch (node.kind) {
    case "unpredicted":
    case "serverOnly":
      return inlineNumber(node.inner);
    case "int":
    case "seat":
      return {
        fits: `x >= ${node.min} && x <= ${node.max} && Math.floor(x) === x`,
        settled: "x + 0",
        ...indexed(
          node.max - node.min,
          (value) => `(${value} - ${node.min}) | 0`,
          (index) => `${node.min} + ${index}`,
        ),
      };
    case "fixed":
      return onGrid(node);
    case "angle":
      return onGrid(angleGrid(node.bits));
    case "f32":
      return {
        fits: `Math.abs(x) <= ${MAX_F32}`,
        settled: "Math.fround(x) + 0",
        ...indexed(
          2 ** 32 - 1,
          (value) => `(floatView.setFloat32(0, ${value} + 0), floatView.getInt32(0))`,
          (index) => `(floatView.setUint32(0, ${index}), ${finite("floatView.getFloat32(0)")})`,
        ),
      };
    case "f64":
      return f64();
    default:
      return undefined;
  }
}
