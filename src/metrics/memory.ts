/**
 * The most entries for one owner of one metric: the values that `distinct` has seen, or the starts that await their
 * end.
 */
const MAX_REMEMBERED = 65_536;

/** What a metric keeps by owner and id, up to a bound. */
export class Memory<Value> {
  readonly #owners = new Map<number, Map<unknown, Value>>();

  /** Returns whether it is new. If not, the earlier value stays. */
  add(owner: number, id: unknown, value: Value): boolean {
    let kept = this.#owners.get(owner);
    if (kept === undefined) {
      kept = new Map();
      this.#owners.set(owner, kept);
    }
    if (kept.has(id)) return false;
    if (kept.size === MAX_REMEMBERED)
      throw new RangeError(`it has over ${MAX_REMEMBERED} different values to remember.`);
    kept.set(id, value);
    return true;
  }

  take(owner: number, id: unknown): Value | undefined {
    const kept = this.#owners.get(owner);
    const value = kept?.get(id);
    kept?.delete(id);
    return value;
  }

  clear(): void {
    this.#owners.clear();
  }
}
