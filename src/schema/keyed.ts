import { describe } from "../text/describe.js";
import { prefixPaths, report } from "./faults.js";
import { keyedCodec } from "./keyed-codec.js";
import { listPart, truncate, usableLength } from "./list.js";
import { type Part, simplified } from "./part.js";
import { keySegment } from "./path.js";
import { isKey } from "./scalars.js";
import { isStructLike, type KeyedWalks } from "./struct.js";

/** Insertion allocates nothing and suits a few late arrivals. Past this many moves an item, the engine's sort takes over. */
const MAX_MOVES_PER_ITEM = 8;

/** A list whose items are known by a key and kept in the order of it. */
export interface KeyedLayout {
  readonly item: Part;
  readonly key: "id" | "seat";
  readonly keyOf: (item: unknown) => number;
  readonly maxKey: number;
  readonly maxLength: number;
}

function sortStably(list: unknown[], keyOf: KeyedLayout["keyOf"]): void {
  let movesLeft = list.length * MAX_MOVES_PER_ITEM;
  for (let i = 1; i < list.length && movesLeft >= 0; i++) {
    const item = list[i];
    let at = i;
    for (; at > 0 && keyOf(list[at - 1]) > keyOf(item); at--) list[at] = list[at - 1];
    list[at] = item;
    movesLeft -= i - at;
  }
  if (movesLeft < 0) sortNatively(list, keyOf);
}

function sortNatively(list: unknown[], keyOf: KeyedLayout["keyOf"]): void {
  list.sort((a, b) => keyOf(a) - keyOf(b));
}

function settling({ item, key, keyOf, maxKey, maxLength }: KeyedLayout): Part<unknown[]>["settle"] {
  const { create, settle } = item;
  return (into, raw, faults) => {
    const length = usableLength(raw, maxLength, faults);
    let count = 0;
    let previous = -1;
    let ordered = true;
    for (let i = 0; i < length; i++) {
      const rawItem = (raw as unknown[])[i];
      const rawKey: unknown = isStructLike(rawItem) ? keyOf(rawItem) : undefined;
      if (!isKey(rawKey, maxKey)) {
        const what = isStructLike(rawItem) ? `its ${key} is ${describe(rawKey)}` : `it is ${describe(rawItem)}`;
        const rule = `Each needs an integer ${key} from 0 to ${maxKey}.`;
        const isEntity = key === "id" && isStructLike(rawItem);
        const code = Number.isNaN(rawKey) ? (isEntity ? "nan-id" : "nan-value") : isEntity ? "bad-id" : undefined;
        report(faults, "bad-value", "", `The item at position ${i} was dropped: ${what}. ${rule}`, code);
        continue;
      }
      if (count === into.length) into.push(create());
      const known = faults.length;
      const settledKey = keyOf(settle(into[count++], rawItem, faults));
      if (faults.length !== known) prefixPaths(faults, known, keySegment(key, settledKey));
      ordered &&= settledKey > previous;
      previous = settledKey;
    }
    truncate(into, count);
    if (ordered) return into;
    sortStably(into, keyOf);
    let unique = 1;
    for (let i = 1; i < count; i++) {
      const value = keyOf(into[i]);
      if (value !== keyOf(into[unique - 1])) into[unique++] = into[i];
      else
        report(faults, "bad-value", keySegment(key, value), `Two items have ${key} ${value}; the later was dropped.`);
    }
    return truncate(into, unique);
  };
}

/** `t.entities` and `seated`. Being ordered, they copy, compare and hash as plain lists do. */
export function keyedPart(layout: KeyedLayout, walks?: KeyedWalks): Part<unknown[]> {
  const { item, keyOf } = layout;
  const { create, copy, lerp, distanceSquared, equalUnpredicted } = item;
  const list = listPart(item, layout.maxLength, walks);
  const seek = (items: unknown[], from: number, key: number): number => {
    let at = from;
    while (at < items.length && keyOf(items[at]) < key) at++;
    return at;
  };
  const part: Part<unknown[]> = {
    ...list,
    ...keyedCodec(layout, list, walks),
    settle: walks?.settling(settling(layout), layout.maxLength) ?? settling(layout),
    equalUnpredicted(a, b) {
      if (a.length !== b.length) return false;
      for (let i = 0; i < a.length; i++) if (keyOf(a[i]) !== keyOf(b[i]) || !equalUnpredicted(a[i], b[i])) return false;
      return true;
    },
    lerp(into, a, b, alpha) {
      const members = alpha >= 1 ? b : a;
      const others = alpha >= 1 ? a : b;
      for (let i = 0, j = 0; i < members.length; i++) {
        if (i === into.length) into.push(create());
        const member = members[i];
        j = seek(others, j, keyOf(member));
        if (j === others.length || keyOf(others[j]) !== keyOf(member)) copy(into[i], member);
        else if (alpha >= 1) lerp(into[i], others[j], member, alpha);
        else lerp(into[i], member, others[j], alpha);
      }
      return truncate(into, members.length);
    },
    distanceSquared(a, b) {
      let sum = 0;
      for (let i = 0, j = 0; i < a.length; i++) {
        j = seek(b, j, keyOf(a[i]));
        if (j < b.length && keyOf(b[j]) === keyOf(a[i])) sum += distanceSquared(a[i], b[j]);
      }
      return sum;
    },
  };
  return simplified(part, [item]);
}
