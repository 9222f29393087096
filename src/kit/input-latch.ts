// Stands between key events, which come at any time, and inputs, which are taken once a tick. It is the wrong choice
// for text, where order matters.

/** A key that is hammered faster than the tick rate has this many presses kept for the following inputs. */
const MAX_WAITING_PRESSES = 3;

/** Remembers each key's presses until an input takes them, so that a tap acts exactly once. */
export class InputLatch {
  readonly #down = new Set<string>();
  readonly #presses = new Map<string, number>();

  /** A key went down. A repeat while it is held is no press. */
  down(code: string): void {
    if (this.#down.has(code)) return;
    this.#down.add(code);
    this.#presses.set(code, Math.min(MAX_WAITING_PRESSES, (this.#presses.get(code) ?? 0) + 1));
  }

  up(code: string): void {
    this.#down.delete(code);
  }

  /** Whether the key is down, or was since the last input. */
  held(code: string): boolean {
    return this.#down.has(code) || this.#presses.has(code);
  }

  /** Whether the key has a press for this input. */
  pressed(code: string): boolean {
    return this.#presses.has(code);
  }

  /** Call it after taking each input: it spends one press of every key. */
  next(): void {
    for (const [code, count] of this.#presses) {
      if (count > 1) this.#presses.set(code, count - 1);
      else this.#presses.delete(code);
    }
  }

  /** @internal Forgets the presses that no input has taken, as when play starts. */
  clearPresses(): void {
    this.#presses.clear();
  }

  /** Lets go of everything, as when the window loses the focus and will not hear the keys come up. */
  reset(): void {
    this.#down.clear();
    this.#presses.clear();
  }
}
