import type { Letter, Signal } from "../../transport/signalling.js";

/** Signals that wait for one peer. They stay until it says that it has them, since a reply can be lost. */
export class Mailbox {
  readonly #bytesPerSender: number;
  #held: { letter: Letter; bytes: number }[] = [];
  #lastNumber = 0;

  /** The bound is for each sender, so that one guest cannot crowd out the others. */
  constructor(bytesPerSender: number) {
    this.#bytesPerSender = bytesPerSender;
  }

  /** Returns false if it does not fit. An offer or an answer starts afresh, and voids its sender's earlier signals. */
  put(from: string, signal: Signal): boolean {
    if (signal.type !== "candidates") this.forget(from);
    const bytes = Buffer.byteLength(JSON.stringify(signal));
    const waiting = this.#held.reduce((sum, each) => sum + (each.letter.from === from ? each.bytes : 0), 0);
    if (waiting + bytes > this.#bytesPerSender) return false;
    this.#held.push({ letter: { ...signal, from, number: ++this.#lastNumber }, bytes });
    return true;
  }

  /** Drops the letters up to that number, and returns the rest. */
  after(number: number): Letter[] {
    this.#held = this.#held.filter(({ letter }) => letter.number > number);
    return this.#held.map(({ letter }) => letter);
  }

  forget(from: string): void {
    this.#held = this.#held.filter(({ letter }) => letter.from !== from);
  }

  clear(): void {
    this.#held = [];
  }
}
