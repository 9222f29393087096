/*
 * The common case of each operation in numbers.ts, as source text. An engine allocates a box for every fraction
 * that it passes to a function it has not inlined, so a generated struct passes only integers.
 */
import { bitsFor, WORD_BITS } from "./bits.js";
import { angleGrid, TIE } from "./grid.js";
import { stirSource } from "./hash.js";
import { maxIndexBits, sizeBitsFor } from "./index-code.js";
import { putSource, throughWriter } from "./inline-writer.js";
import type { Grid, SchemaNode } from "./node.js";
import { MAX_F32 } from "./numbers.js";

/** Up to this many members of an enum, comparing with each in turn is quicker than looking one up. */
const MAX_COMPARED_MEMBERS = 8;

/** Source text for one number or short enum. It may use the scratch variables `x`, `k` and `n`, and `w`, `r` and `h`. */
export interface InlineNumber {
  /** A test of `x`, which has the right type. When it holds, `settled` is the result, and there is no fault. */
  readonly fits: string;
  readonly settled: string;
  hash(value: string): string;
  /** Statements that write a value against its base, inside `writingSource`, and that read one. */
  encode(value: string, base: string): string;
  decode(into: string, base: string): string;
}

type Codec = Pick<InlineNumber, "encode" | "decode">;

/** A codec that sends one bit for no change. `read` is an expression for what follows the other bit. */
const flagged = (write: Codec["encode"], read: (base: string) => string): Codec => ({
  encode: (value, base) =>
    `if (${value} === ${base}) { ${putSource("0", "1")} } else { ${throughWriter(write(value, base))} }`,
  decode: (into, base) => `if (r.bool()) ${into} = ${read(base)}; else ${into} = ${base};`,
});

function indexed(
  last: number,
  indexOf: (value: string) => string,
  valueAt: (index: string) => string,
  stepsFrom = (base: string, value: string): string => `(${indexOf(value)}) - (${indexOf(base)})`,
): Omit<InlineNumber, "fits" | "settled"> {
  const width = bitsFor(last);
  const sizeBits = sizeBitsFor(width);
  const hash = (value: string): string => stirSource(indexOf(value));
  if (maxIndexBits(width) > WORD_BITS) {
    return {
      hash,
      ...flagged(
        (value, base) => `writeIndex(w, ${indexOf(value)}, ${indexOf(base)}, ${width}, ${sizeBits});`,
        (base) => valueAt(`(readChange(r, ${indexOf(base)}, ${width}, ${sizeBits}, ${last | 0}) >>> 0)`),
      ),
    };
  }
  // index-code.ts for a code that fits one word. An engine inlines only so many calls, and this is twice as quick.
  const [whole, head, spare] = [(1 << sizeBits) - 1, sizeBits + 1, 32 - width];
  return {
    hash,
    encode: (value, base) => `k = 0; n = 1;
      if (${value} !== ${base}) {
        k = ${stepsFrom(base, value)} << ${spare} >> ${spare};
        n = 31 - Math.clz32(k = k << 1 ^ k >> 31);
        if (n >>> 0 < ${whole}) { k = (k ^ 1 << n) << ${head} | n << 1 | 1; n += ${head}; }
        else if (n < 0) n = 1;
        else { k = ((${indexOf(value)}) & -1 >>> ${spare}) << ${head} | ${2 * whole + 1}; n = ${head + width}; }
      }
      ${putSource("k", "n")}`,
    decode: (into, base) => `k = r.peek(); n = 1;
      if (k & 1) {
        n = k >> 1 & ${whole};
        k >>= ${head};
        if (n === ${whole}) n = ${width};
        else { k = k & (1 << n) - 1 | 1 << n; k = (${indexOf(base)}) + (k >> 1 ^ -(k & 1)); }
        n += ${head};
        if ((k &= ${2 ** width - 1}) > ${last}) outside();
        ${into} = ${valueAt("k")};
      } else ${into} = ${base};
      r.skip(n);`,
  };
}

function shortEnum(members: readonly string[]): InlineNumber {
  const quoted = members.map((member) => JSON.stringify(member));
  return {
    fits: `(${quoted.map((member) => `x === ${member}`).join(" || ")})`,
    settled: "x",
    ...indexed(
      members.length - 1,
      (value) => `${quoted.map((member, index) => `${value} === ${member} ? ${index} : `).join("")}0`,
      (at) => `${quoted.map((member, index) => `${at} === ${index} ? ${member} : `).join("")}""`,
    ),
  };
}

function onGrid({ min, max, offset, stride, scale, first, last }: Grid): InlineNumber {
  const end = (k: number, value: number): string =>
    (offset + k * stride) / scale === value ? "" : `k === ${k} ? ${value} : `;
  const settled = `(${end(first, min)}${end(last, max)}(${offset} + k * ${stride}) / ${scale})`;
  return {
    fits: `x >= ${min} && x <= ${max}`,
    // `roundEven`, with the tie too: once a call has been made here, the engine boxes every number on the way to it.
    settled: `(n = (x * ${scale} - ${offset}) / ${stride}, k = Math.floor(n + 0.5),
      Math.abs(k - n) < ${TIE} || (k = Math.floor(n), k += Math.abs(k % 2)), ${settled})`,
    ...indexed(
      last - first,
      (value) => `(${value} * ${scale / stride} + ${0.5 - first - offset / stride}) | 0`,
      (index) => `(k = ${first} + ${index}, ${settled})`,
      // A whole turn of the index keeps the sum positive, so that cutting it rounds it, and is lost in the wrapping.
      (base, value) => `((${value} - ${base}) * ${scale / stride} + ${2 ** bitsFor(last - first) + 0.5} | 0)`,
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
    ...flagged(
      (value, base) => `w.bool(true); ${write(value, base, 0)} ${write(value, base, 4)}`,
      (base) =>
        `(k = ${read(base, 0)}, floatView.setInt32(4, ${read(base, 4)}), floatView.setInt32(0, k), ${finite("floatView.getFloat64(0)")})`,
    ),
  };
}

/** The source text for a field, if it is a number or a short enum. */
export function inlineNumber(node: SchemaNode): InlineNumber | undefined {
  switch (node.kind) {
    case "unpredicted":
    case "serverOnly":
      return inlineNumber(node.inner);
    case "int":
    case "seat":
      return {
        fits: `x >= ${node.min} && x <= ${node.max} && Math.floor(x) === x`,
        // A whole number that a rule has left as a float would otherwise make the field a float in every object.
        settled: node.min === (node.min | 0) && node.max === (node.max | 0) ? "x | 0" : "x + 0",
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
    case "enum":
      return node.members.length > MAX_COMPARED_MEMBERS ? undefined : shortEnum(node.members);
    default:
      return undefined;
  }
}
