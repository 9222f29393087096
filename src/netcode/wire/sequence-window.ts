/** Packets older than this many are dropped as replayed. Reordering never reaches so far. */
const SIZE = 256;

/** Tells a packet that arrives for the first time from a duplicate or a replay. */
export class SequenceWindow {
  newest = 0;
  readonly #seen: number[] = new Array(SIZE).fill(0);

  /** Whether this number, counted from 1, is new. */
  isNew(sequence: number): boolean {
    return sequence > 0 && sequence > this.newest - SIZE && this.#seen[sequence % SIZE] !== sequence;
  }

  mark(sequence: number): void {
    this.#seen[sequence % SIZE] = sequence;
    if (sequence > this.newest) this.newest = sequence;
  }
}
