// Carries the stamps of inputs beside the bytes, from a client's JSON.stringify to the server's JSON.parse.
import { Connection } from "../../../virtual/network/connection.js";
import type { SentPacket } from "../../../virtual/network/route.js";
import { type Input, type Ledger, MEMORY_MS, putStamp, Stamp, stampOf } from "./ledger.js";
import { isObject } from "./state-copy.js";

/** Stamps are looked for this deep in a message. */
const MAX_MESSAGE_DEPTH = 8;
/** A text that has not been sent after this long never will be. */
const UNSENT_MS = 5000;
/** A WebSocket's client masks each frame with a key of this many bytes. */
const MASK_BYTES = 4;

/** A message that holds inputs. `text` is empty for a binary one. */
interface Letter {
  readonly seat: number;
  readonly text: string;
  readonly writtenAtMs: number;
  readonly inputs: readonly { readonly keys: readonly string[]; readonly input: Input }[];
  bytes?: Buffer;
  isPosted?: boolean;
}

/** A letter that has reached the server. `isExact` is whether its text was seen in that packet. */
interface Delivery {
  readonly letter: Letter;
  readonly packet: SentPacket;
  readonly isExact: boolean;
  atMs: number;
}

export class Courier {
  /** Set when the server read a text that several seats had sent, long after it came. */
  isAmbiguous = false;
  readonly #ledgers: readonly Ledger[];
  readonly #now: () => number;
  readonly #unsent: Letter[][];
  /** The seats whose texts can be seen in their packets. Compressed ones cannot. */
  readonly #readable = new Set<number>();
  readonly #carried = new Map<SentPacket, Delivery[]>();
  readonly #unread = new Map<string, Delivery[]>();
  #lastRead: Delivery | undefined;
  #sender = { seat: -1, atMs: 0 };
  #sweptAtMs = 0;

  constructor(ledgers: readonly Ledger[], now: () => number) {
    this.#ledgers = ledgers;
    this.#now = now;
    this.#unsent = ledgers.map(() => []);
  }

  /** The `JSON` of a client, or of the server for a null seat. */
  jsonFor(seat: number | null): JSON {
    let written: Letter | undefined;
    const stringify = (value: unknown, replacer?: never, space?: never): string => {
      const text = JSON.stringify(value, replacer, space);
      const inputs = text === undefined ? [] : stampsIn(value, [], []);
      if (inputs.length > 0) written = this.#write({ seat: seat as number, text, writtenAtMs: this.#now(), inputs });
      return text;
    };
    const parse = (text: unknown, reviver?: never): unknown => {
      const source = typeof text === "string" ? text : `${text}`;
      const value = JSON.parse(source, reviver);
      const delivery = seat === null ? this.#read(source) : undefined;
      // A client may copy an input by writing and reading it.
      const letter = delivery?.letter ?? (written?.text === source ? written : undefined);
      if (letter === undefined) return value;
      for (const { keys, input } of letter.inputs) {
        const holder = keys.reduce<unknown>((part, key) => (isObject(part) ? part[key] : undefined), value);
        if (isObject(holder)) putStamp(holder, new Stamp(input, delivery?.packet));
      }
      return value;
    };
    const method = (value: unknown): PropertyDescriptor => ({ value, writable: true, configurable: true });
    return Object.create(JSON, { parse: method(parse), ...(seat !== null && { stringify: method(stringify) }) });
  }

  /** Takes an input of a binary wire to be in the next packet that its seat sends. */
  postBinary(input: Input): void {
    this.#write({ seat: input.seat, text: "", writtenAtMs: this.#now(), inputs: [{ keys: [], input }] });
  }

  /** The next binary input of the seat whose packet the server is reading. `isFirst` on a connection forgets older ones. */
  readBinary(isFirst: boolean, isWanted: (input: Input) => boolean): Stamp | undefined {
    const waiting = this.#unread.get(`\n${this.#sender.seat}`) ?? [];
    for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) {
      const input = next.letter.inputs[0]?.input as Input;
      if ((!isFirst || next.atMs === this.#sender.atMs) && isWanted(input)) return new Stamp(input, next.packet);
    }
    return undefined;
  }

  /** Call it for each packet that a client sends to the server. */
  sent(seat: number, packet: SentPacket): void {
    const unsent = this.#unsent[seat] as Letter[];
    const [first] = unsent;
    if (first === undefined) return;
    if (unsent.length === 1 && first.text !== "" && occurrences(first, packet.bytes) > 0) {
      unsent.length = 0;
      this.#readable.add(seat);
      this.#post([{ letter: first, packet, isExact: true, atMs: 0 }], packet);
      return;
    }
    const deliveries: Delivery[] = [];
    const done = new Set<Letter>();
    for (const { text } of unsent.filter((letter, index) => letter.text && unsent[index - 1]?.text !== letter.text)) {
      const alike = unsent.filter((letter) => letter.text === text && !done.has(letter));
      const count = alike.length === 0 ? 0 : occurrences(alike[0] as Letter, packet.bytes);
      if (count === 0) continue;
      // Of letters that look alike, older ones were not sent, unless the packet has room for them too.
      const fresh = alike.findIndex(({ writtenAtMs }) => writtenAtMs >= packet.sentAtMs);
      const start = Math.max(0, Math.min(fresh, alike.length - count));
      for (const letter of alike.slice(0, start + count)) done.add(letter);
      for (const letter of alike.slice(start, start + count))
        deliveries.push({ letter, packet, isExact: true, atMs: 0 });
      this.#readable.add(seat);
    }
    for (const letter of unsent) {
      if (done.has(letter) || letter.isPosted || (letter.text !== "" && this.#readable.has(seat))) continue;
      letter.isPosted = true;
      if (letter.text === "") done.add(letter);
      deliveries.push({ letter, packet, isExact: false, atMs: 0 });
    }
    this.#unsent[seat] = unsent.filter((each) => !done.has(each) && each.writtenAtMs > packet.sentAtMs - UNSENT_MS);
    if (deliveries.length > 0) this.#post(deliveries, packet);
  }

  /** Call it whenever the server reads from a seat, with each packet whose first byte it reads. */
  arrived(seat: number, packet: SentPacket | undefined): void {
    const atMs = this.#now();
    this.#sender = { seat, atMs };
    const deliveries = packet && this.#carried.get(packet);
    // Only a datagram can come twice.
    if (packet?.line instanceof Connection) this.#carried.delete(packet);
    for (const carried of deliveries ?? []) {
      const { letter } = carried;
      for (const { input } of letter.inputs) this.#ledgers[input.seat]?.arrived(input, atMs);
      const key = letter.text || `\n${seat}`;
      const waiting = this.#unread.get(key);
      const delivery = { letter, packet: carried.packet, isExact: carried.isExact, atMs };
      if (waiting === undefined) this.#unread.set(key, [delivery]);
      else waiting.push(delivery);
    }
    if (atMs - this.#sweptAtMs > MEMORY_MS) this.#sweep(atMs);
  }

  #post(deliveries: Delivery[], packet: SentPacket): void {
    for (const { letter } of deliveries)
      for (const { input } of letter.inputs) this.#ledgers[input.seat]?.sent(input, packet);
    this.#carried.set(packet, deliveries);
  }

  #write(letter: Letter): Letter {
    const unsent = this.#unsent[letter.seat] as Letter[];
    const last = unsent.at(-1);
    // A message that is written twice, as for a log, is sent once.
    const isRepeat = last?.text === letter.text && last.inputs.at(-1)?.input === letter.inputs.at(-1)?.input;
    if (!isRepeat || last.isPosted) unsent.push(letter);
    return letter;
  }

  #read(text: string): Delivery | undefined {
    const waiting = this.#unread.get(text);
    if (waiting === undefined) return this.#lastRead?.letter.text === text ? this.#lastRead : undefined;
    if (waiting.length === 1) {
      this.#unread.delete(text);
      [this.#lastRead] = waiting;
      return this.#lastRead;
    }
    const { seat, atMs } = this.#sender;
    const isReading = this.#now() - atMs < 1;
    const own = isReading ? waiting.filter(({ letter }) => letter.seat === seat) : [];
    const exact = (own.length > 0 ? own : waiting).filter(({ isExact }) => isExact);
    const pool = exact.length > 0 ? exact : own.length > 0 ? own : waiting;
    // A server that parses at once reads what has just come. One that keeps texts for later reads the oldest.
    const found = (isReading && exact.find((each) => each.atMs === atMs)) || (pool[0] as Delivery);
    this.isAmbiguous ||= pool.some(({ letter }) => letter.seat !== found.letter.seat);
    const rest = waiting.filter((each) => each !== found && (each.isExact || each.letter !== found.letter));
    if (rest.length === 0) this.#unread.delete(text);
    else this.#unread.set(text, rest);
    this.#lastRead = found;
    return found;
  }

  #sweep(nowMs: number): void {
    this.#sweptAtMs = nowMs;
    for (const packet of this.#carried.keys()) if (packet.sentAtMs < nowMs - MEMORY_MS) this.#carried.delete(packet);
    for (const [text, waiting] of this.#unread) {
      const kept = waiting.filter(({ atMs }) => atMs > nowMs - MEMORY_MS);
      if (kept.length === 0) this.#unread.delete(text);
      else this.#unread.set(text, kept);
    }
  }
}

function stampsIn(value: unknown, keys: string[], found: Letter["inputs"][number][]): Letter["inputs"] {
  if (!isObject(value) || keys.length > MAX_MESSAGE_DEPTH || ArrayBuffer.isView(value)) return found;
  const input = stampOf(value)?.input;
  if (input !== undefined) found.push({ keys, input });
  for (const key of Object.keys(value)) {
    const part = value[key];
    if (isObject(part)) stampsIn(part, [...keys, key], found);
  }
  return found;
}

/** How often a letter's text is in some bytes, plain or masked. A mask cancels out between bytes that are a key apart. */
function occurrences(letter: Letter, bytes: Uint8Array): number {
  letter.bytes ??= Buffer.from(letter.text);
  const text = letter.bytes;
  const span = text.length - MASK_BYTES;
  const stride = (of: Uint8Array, at: number): number => (of[at] as number) ^ (of[at + MASK_BYTES] as number);
  let count = 0;
  for (let start = 0; span > 0 && start + text.length <= bytes.length; start++) {
    let at = 0;
    while (at < span && stride(bytes, start + at) === stride(text, at)) at++;
    if (at < span) continue;
    count++;
    start += text.length - 1;
  }
  return count;
}
