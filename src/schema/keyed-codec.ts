/*
 * A changed keyed list is sent as edits to its base, in key order:
 *
 *   1, n, n kept items, 1              the base's next item is gone
 *   1, n, n kept items, 0, gap, item   a new item, whose key is the previous key + 1 + gap
 *   0, the base's other items          the end
 *
 * A kept item is a delta against itself in the base, and a new one against the defaults.
 */
import { MalformedError, varintBits } from "./bits.js";
import type { KeyedLayout } from "./keyed.js";
import { truncate } from "./list.js";
import type { Part } from "./part.js";
import type { KeyedWalks } from "./struct.js";

/** The codec of a keyed list, given its operations as a plain one. */
export function keyedCodec(
  { item, key, keyOf, maxKey, maxLength }: KeyedLayout,
  { equal, copy }: Part<unknown[]>,
  walks?: KeyedWalks,
): Pick<Part<unknown[]>, "maxBits" | "encode" | "decode"> {
  const { create, encode, decode } = item;
  const blank = create() as Record<string, unknown>;
  const editBits = 3 + varintBits(maxLength);
  return {
    maxBits: 2 + maxLength * (2 * editBits + varintBits(maxKey) + item.maxBits),
    encode(w, value, base) {
      const changed = !equal(value, base);
      w.bool(changed);
      if (!changed) return;
      if (walks !== undefined && value.length === base.length) {
        // Most lists of the same length have the same items, which spares a walk to find out.
        const start = w.bitLength;
        w.bool(false);
        if (walks.encodeKept(w, value, 0, base, 0, value.length)) return;
        w.truncate(start);
      }
      for (let i = 0, j = 0; ; ) {
        const most = Math.min(value.length - i, base.length - j);
        let kept = 0;
        while (kept < most && keyOf(value[i + kept]) === keyOf(base[j + kept])) kept++;
        const edits = i + kept < value.length || j + kept < base.length;
        w.bool(edits);
        if (edits) w.bool(kept > 0);
        if (edits && kept > 0) w.varint(kept);
        if (walks !== undefined) walks.encodeKept(w, value, i, base, j, kept);
        else for (let k = 0; k < kept; k++) encode(w, value[i + k], base[j + k]);
        i += kept;
        j += kept;
        if (!edits) return;
        const gone = j < base.length && (i === value.length || keyOf(base[j]) < keyOf(value[i]));
        w.bool(gone);
        if (gone) j++;
        else {
          w.varint(i === 0 ? keyOf(value[i]) : keyOf(value[i]) - keyOf(value[i - 1]) - 1);
          blank[key] = keyOf(value[i]);
          encode(w, value[i++], blank);
        }
      }
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      // Each turn uses up an item of the base or adds one to the result, and both are bounded.
      for (let i = 0, j = 0; ; ) {
        const edits = r.bool();
        let kept = edits ? (r.bool() ? r.varint() : 0) : base.length - j;
        if (j + kept > base.length || i + kept > maxLength) throw new MalformedError("A list keeps too many items.");
        if (kept > 0 && i > 0 && keyOf(base[j]) <= keyOf(into[i - 1])) {
          throw new MalformedError("A list is out of order.");
        }
        for (; kept > 0; kept--) {
          if (i === into.length) into.push(create());
          decode(r, into[i++], base[j++]);
        }
        if (!edits) return truncate(into, i);
        if (r.bool()) {
          if (j++ === base.length) throw new MalformedError("A list removes an item it never had.");
        } else {
          const next = (i === 0 ? 0 : keyOf(into[i - 1]) + 1) + r.varint();
          if (next > maxKey || i === maxLength) throw new MalformedError("A list adds an item that it cannot hold.");
          if (i === into.length) into.push(create());
          blank[key] = next;
          decode(r, into[i++], blank);
        }
      }
    },
  };
}
