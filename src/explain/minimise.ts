/**
 * Drops items for as long as `holds` stays true of the rest, in halves at first and then one at a time. No single
 * item of the result can be dropped. `holds` must be true of all the items together.
 */
export function minimise<Item>(items: readonly Item[], holds: (kept: readonly Item[]) => boolean): readonly Item[] {
  let kept = items;
  // A short list is mostly needed, and halving it would only add tests.
  let size = kept.length > 8 ? Math.ceil(kept.length / 2) : 1;
  for (;;) {
    const count = kept.length;
    // From the end, so that where either of two would do, the earlier stays.
    for (let end = kept.length; end > 0; end -= size) {
      const rest = [...kept.slice(0, Math.max(0, end - size)), ...kept.slice(end)];
      if (holds(rest)) kept = rest;
    }
    // Dropping one item can make another, tested before it, unnecessary.
    if (size === 1 && (kept.length === count || kept.length <= 1)) return kept;
    size = Math.ceil(size / 2);
  }
}
