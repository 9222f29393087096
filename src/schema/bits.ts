/** Thrown when bytes end early or hold a value that their schema forbids. Callers drop the packet and count it. */
export class MalformedError extends Error {
  override name = "MalformedError";
}

/** `finish` keeps a view for each length up to a datagram's. */
const MAX_KEPT_VIEW_BYTES = 1200;
const INITIAL_BYTES = 256;
/** Bit positions must stay 32-bit integers. */
const MAX_BYTES = 2 ** 27;
/** With up to 7 bits already in its first byte, this many still fit one 32-bit word. */
export const WORD_BITS = 24;
const MAX_VARINT_BYTES = 8;
const float = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The bits needed for the integers from 0 to `max`, which is below 2^32. */
export function bitsFor(max: number): number {
  return 32 - Math.clz32(max);
}

/** The bits that `varint` takes for a value. */
export function varintBits(value: number): number {
  let bits = 8;
  for (let rest = value; rest >= 128; rest = Math.floor(rest / 128)) bits += 8;
  return bits;
}

/** Packs bits, lowest first, into a buffer that grows and is reused. */
export class BitWriter {
  private buffer: Uint8Array;
  private words: DataView;
  private views: (Uint8Array | undefined)[] = new Array(MAX_KEPT_VIEW_BYTES + 1);
  /** The last position at which a whole word can be stored. */
  private lastWordAt: number;
  /** Generated code reads and sets these two by name. */
  private position = 0;
  /** The bits of the unfinished byte. */
  private partial = 0;

  constructor() {
    this.buffer = new Uint8Array(INITIAL_BYTES);
    this.words = new DataView(this.buffer.buffer);
    this.lastWordAt = INITIAL_BYTES - 4;
  }

  /** Bits written since the last reset. */
  get bitLength(): number {
    return this.position;
  }

  /** Bytes that `finish` would return. */
  get byteLength(): number {
    return (this.position + 7) >> 3;
  }

  /** Starts again, keeping the buffer. */
  reset(): void {
    this.position = 0;
    this.partial = 0;
  }

  /** Takes back all that was written since `bitLength` was this. */
  truncate(bitLength: number): void {
    this.position = bitLength;
    this.partial = (this.buffer[bitLength >> 3] ?? 0) & ((1 << (bitLength & 7)) - 1);
    // `finish` must not show what followed in the unfinished byte.
    this.word(0, 0);
  }

  /** Writes the low `count` bits of `value`; `count` is from 0 to 32. */
  bits(value: number, count: number): void {
    if (count > WORD_BITS) this.wide(value, count);
    else this.word(value & ((1 << count) - 1), count);
  }

  /** Writes one bit. */
  bool(value: boolean): void {
    this.word(value ? 1 : 0, 1);
  }

  /** Writes an integer from 0 to 2^53 - 1, at 8 bits for each 7 of its own. */
  varint(value: number): void {
    if ((value & 127) === value) this.word(value & 127, 8);
    else if ((value & 0x3fff) === value) this.word((value & 127) | 128 | ((value >> 7) << 8), 16);
    else this.longVarint(value);
  }

  private longVarint(value: number): void {
    if (!Number.isSafeInteger(value) || value < 0) {
      throw new RangeError(`varint takes an integer from 0 to 2^53 - 1, not ${value}.`);
    }
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.word((rest & 127) | 128, 8);
    this.word(rest & 127, 8);
  }

  /** Writes any safe integer: its magnitude, then a sign unless it is 0. */
  signedVarint(value: number): void {
    this.varint(Math.abs(value));
    if (value !== 0) this.bool(value < 0);
  }

  /** Writes all 64 bits of a number. */
  f64(value: number): void {
    float.setFloat64(0, value);
    this.wide(float.getInt32(4), 32);
    this.wide(float.getInt32(0), 32);
  }

  /** Writes any string by UTF-16 code units: 7 bits each if all are ASCII, otherwise 16. */
  string(text: string): void {
    let all = 0;
    for (let i = 0; i < text.length; i++) all |= text.charCodeAt(i);
    this.varint(text.length);
    if (text.length > 0) this.bool(all > 127);
    for (let i = 0; i < text.length; i++) this.word(text.charCodeAt(i), all > 127 ? 16 : 7);
  }

  /** Pads with zeros to a whole byte. */
  align(): void {
    this.position = (this.position + 7) & ~7;
    this.partial = 0;
  }

  /** Aligns, then writes the bytes without their length. */
  bytes(bytes: Uint8Array): void {
    this.align();
    const at = this.position >> 3;
    if (at + bytes.length > this.buffer.length) this.grow(at + bytes.length);
    this.buffer.set(bytes, at);
    this.position += bytes.length * 8;
  }

  /** Aligns, then writes a few bytes from within an array. For so few, a loop is quicker than a view and a copy. */
  someBytes(bytes: Uint8Array, start: number, length: number): void {
    this.align();
    const at = this.position >> 3;
    if (at + length > this.buffer.length) this.grow(at + length);
    const { buffer } = this;
    for (let index = 0; index < length; index++) buffer[at + index] = bytes[start + index] as number;
    this.position += length * 8;
  }

  /** What has been written, as a view that is valid until the next write. */
  finish(): Uint8Array {
    const length = this.byteLength;
    if (length > MAX_KEPT_VIEW_BYTES) return this.buffer.subarray(0, length);
    this.views[length] ??= this.buffer.subarray(0, length);
    return this.views[length];
  }

  /** Writes a `value` that has no more than `count` bits, which is at most `WORD_BITS`. */
  word(value: number, count: number): void {
    const position = this.position;
    if (position >> 3 > this.lastWordAt) this.grow((position >> 3) + 4);
    const word = this.partial | (value << (position & 7));
    this.words.setInt32(position >> 3, word, true);
    this.partial = word >> (((position & 7) + count) & 24);
    this.position = position + count;
  }

  /** Makes room for this many calls of `word`, and returns where they go. */
  reserve(words: number): DataView {
    const lastAt = (this.position >> 3) + words * (WORD_BITS >> 3);
    if (lastAt > this.lastWordAt) this.grow(lastAt + 4);
    return this.words;
  }

  private wide(value: number, count: number): void {
    this.word(value & 0xffff, 16);
    this.word((value >>> 16) & ((1 << (count - 16)) - 1), count - 16);
  }

  private grow(neededBytes: number): void {
    if (neededBytes > MAX_BYTES) throw new RangeError(`A message is at most ${MAX_BYTES} bytes.`);
    const larger = new Uint8Array(Math.min(MAX_BYTES, neededBytes * 2));
    larger.set(this.buffer);
    this.buffer = larger;
    this.words = new DataView(larger.buffer);
    this.lastWordAt = larger.length - 4;
    this.views.fill(undefined);
  }
}

/** Reads what a `BitWriter` wrote. Every method throws `MalformedError` rather than read past the end. */
export class BitReader {
  /** What `reset` was last given. */
  source: Uint8Array = new Uint8Array(0);
  private position = 0;
  private end = 0;

  /** Bits not yet read, padding included. */
  get remainingBits(): number {
    return this.end - this.position;
  }

  /** Whole bytes not yet touched. */
  get remainingBytes(): number {
    return (this.end - this.position) >> 3;
  }

  /** Starts on new bytes, which are not copied. Nothing past the longest possible message is read. */
  reset(bytes: Uint8Array): void {
    this.source = bytes;
    this.position = 0;
    this.end = Math.min(bytes.length, MAX_BYTES) * 8;
  }

  /** Starts on the part of some bytes from `start` up to `end`, which spares making a view of it. */
  resetTo(bytes: Uint8Array, start: number, end: number): void {
    this.source = bytes;
    this.position = start * 8;
    this.end = end * 8;
  }

  /** Reads `count` bits, from 0 to 32, as an unsigned integer. */
  bits(count: number): number {
    if (count > WORD_BITS) return this.bits(16) + this.bits(count - 16) * 0x10000;
    const position = this.position;
    this.skip(count);
    return (this.bytesBetween(position >> 3, (position + count + 7) >> 3) >> (position & 7)) & ((1 << count) - 1);
  }

  /** The next `WORD_BITS` bits, in the low end. Only those that `skip` then accepts mean anything. */
  peek(): number {
    const { position, source } = this;
    const at = position >> 3;
    // Reading past the end of an array even once would slow every later read.
    const word =
      at + 3 < source.length
        ? (source[at] as number) |
          ((source[at + 1] as number) << 8) |
          ((source[at + 2] as number) << 16) |
          ((source[at + 3] as number) << 24)
        : this.bytesBetween(at, source.length);
    return word >> (position & 7);
  }

  private bytesBetween(start: number, end: number): number {
    let word = 0;
    for (let at = end - 1; at >= start; at--) word = (word << 8) | (this.source[at] as number);
    return word;
  }

  /** Passes over some bits. */
  skip(count: number): void {
    const position = this.position + count;
    if (position > this.end) this.need(count);
    this.position = position;
  }

  /** Reads one bit. */
  bool(): boolean {
    const position = this.position;
    if (position >= this.end) this.need(1);
    this.position = position + 1;
    return (((this.source[position >> 3] as number) >> (position & 7)) & 1) === 1;
  }

  /** Reads an integer from 0 to 2^53 - 1. */
  varint(): number {
    const first = this.byte();
    if (first < 128) return first;
    const second = this.byte();
    const low = (first & 127) | ((second & 127) << 7);
    return second < 128 ? low : this.longVarint(low);
  }

  private byte(): number {
    const { position, source } = this;
    if (position + 8 > this.end) this.need(8);
    this.position = position + 8;
    const word = (source[position >> 3] as number) | ((source[(position + 7) >> 3] as number) << 8);
    return (word >> (position & 7)) & 255;
  }

  private longVarint(lowest: number): number {
    let value = lowest;
    for (let i = 2, weight = 128 * 128; i < MAX_VARINT_BYTES; i++, weight *= 128) {
      const group = this.byte();
      value += (group & 127) * weight;
      if (value > Number.MAX_SAFE_INTEGER) break;
      if (group < 128) return value;
    }
    throw new MalformedError("An integer is too large.");
  }

  /** Reads any safe integer. */
  signedVarint(): number {
    const magnitude = this.varint();
    return magnitude !== 0 && this.bool() ? -magnitude : magnitude;
  }

  /** Reads any double, NaN and the infinities included. */
  f64(): number {
    float.setUint32(4, this.bits(32));
    float.setUint32(0, this.bits(32));
    return float.getFloat64(0);
  }

  /** Reads a string of at most `maxLength` code units. */
  string(maxLength: number): string {
    const length = this.varint();
    if (length > maxLength) throw new MalformedError("A string is too long.");
    const unitBits = length > 0 && this.bool() ? 16 : 7;
    this.need(length * unitBits);
    let text = "";
    for (let i = 0; i < length; i++) text += String.fromCharCode(this.bits(unitBits));
    return text;
  }

  /** Skips to the next whole byte. */
  align(): void {
    this.position = (this.position + 7) & ~7;
  }

  /** Aligns, then reads `length` bytes as a view of the source. */
  bytes(length: number): Uint8Array {
    const at = this.skipBytes(length);
    return this.source.subarray(at, at + length);
  }

  /** Aligns, then passes over `length` bytes. Returns where they start in `source`. */
  skipBytes(length: number): number {
    this.align();
    this.need(length * 8);
    const at = this.position >> 3;
    this.position += length * 8;
    return at;
  }

  private need(bits: number): void {
    if (!(bits >= 0 && bits <= this.end - this.position)) throw new MalformedError("The bytes end too early.");
  }
}
