/*
 * `t.map`, `t.set` and `t.record`. The order of the entries is part of the value: it is copied, compared, hashed and
 * sent. A changed collection is sent as its size, and then as steps that each give the next entries:
 *
 *   0, key, value            a new entry, against the defaults
 *   1, place, 0, value       an entry of the base, as a delta against it
 *   1, place, 1, n - 1       n entries of the base in a row, unchanged
 *
 * A place is 0 for the entry of the base that follows the last one used, or 1 and a position in the base.
 */
import { describe } from "../text/describe.js";
import { bitsFor, MalformedError } from "./bits.js";
import { type Container, containerOf, entrySegment, isNumberedRecord, type Key, sameKeys } from "./containers.js";
import { mismatch, prefixPaths, report, type ValueFault } from "./faults.js";
import { stir } from "./hash.js";
import { maxIndexBits, readIndex, sizeBitsFor, writeIndex } from "./index-code.js";
import type { CollectionNode } from "./node.js";
import { always, keep, type Part, scalarPart, simplified } from "./part.js";
import { sortOf } from "./sorts.js";
import { isStructLike } from "./struct.js";

/** Stands for the values of a set, which has only keys. */
const noValue = (): Part =>
  scalarPart<unknown>(true, {
    maxBits: 0,
    equal: always,
    equalPredicted: always,
    hash: (_value, h) => h,
    settle: () => true,
    encode: () => {},
    decode: () => true,
  });

/** Makes `into` hold these keys in this order. `update` is given the value that it had for a key, or a new one. */
type Fill = (into: unknown, keys: readonly Key[], update: (old: unknown, index: number) => unknown) => unknown;

function filling(container: Container, { create }: Part): Fill {
  return (into, keys, update) => {
    const olds = container.values(into);
    const isInPlace = sameKeys(container.keys(into), keys);
    const result = isInPlace ? into : container.emptied(into);
    for (let i = 0; i < keys.length; i++) {
      const value = update(i < olds.length ? olds[i] : create(), i);
      if (!isInPlace || value !== olds[i]) container.set(result, keys[i] as Key, value);
    }
    return result;
  };
}

function settling(node: CollectionNode, key: Part, item: Part, fill: Fill): Part["settle"] {
  const { kind, maxLength } = node;
  const isNumbered = isNumberedRecord(node);
  const [sort, wanted] =
    kind === "map" ? ["Map", "a Map"] : kind === "set" ? ["Set", "a Set"] : ["Object", "an object"];
  const noun = kind === "set" ? "item" : "key";
  const container = containerOf(node);
  const blankKey = key.create();
  return (into, raw, faults) => {
    if (!isStructLike(raw) || sortOf(raw) !== sort) {
      mismatch(faults, wanted, raw, kind === "record" || !Array.isArray(raw) ? "" : ` Wrap it in new ${sort}(…).`);
      return container.emptied(into);
    }
    const rawKeys: unknown[] = kind === "record" ? Object.keys(raw) : container.keys(raw);
    const rawValues = container.values(raw);
    if (rawKeys.length > maxLength) {
      const count = `${rawKeys.length} ${kind === "set" ? "items" : "entries"}`;
      report(faults, "bad-value", "", `The ${kind} has ${count}, and its schema allows ${maxLength}.`);
    }
    const keys: Key[] = [];
    const values: unknown[] = [];
    const keyFaults: ValueFault[] = [];
    // The keys are distinct until one is rounded.
    let taken: Set<Key> | undefined;
    for (let i = 0; i < rawKeys.length && i < maxLength; i++) {
      const name = rawKeys[i];
      const rawKey = isNumbered && String(Number(name)) === name ? Number(name) : name;
      const settled = key.settle(blankKey, rawKey, keyFaults) as Key;
      const keyFault = keyFaults.pop();
      if (keyFault !== undefined || (kind === "record" && settled === "__proto__")) {
        const why = keyFault?.message ?? "A plain object cannot hold it. Use t.map for keys that players choose.";
        report(faults, "bad-value", "", `The ${noun} ${describe(rawKey)} was dropped. ${why}`, keyFault?.code);
        continue;
      }
      if (settled !== rawKey) taken ??= new Set(keys);
      if (taken?.has(settled)) {
        const message = `Two keys round to ${settled}; the later was dropped. Round a key before using it.`;
        if (kind !== "set") report(faults, "bad-value", entrySegment(settled), message);
        continue;
      }
      taken?.add(settled);
      keys.push(settled);
      values.push(rawValues[i]);
    }
    return fill(into, keys, (old, i) => {
      const known = faults.length;
      const value = item.settle(old, values[i], faults);
      if (faults.length !== known) prefixPaths(faults, known, entrySegment(keys[i] as Key));
      return value;
    });
  };
}

function codec(
  node: CollectionNode,
  key: Part,
  item: Part,
  { equal, copy }: Pick<Part, "equal" | "copy">,
): Pick<Part, "maxBits" | "encode" | "decode"> {
  const { maxLength } = node;
  const container = containerOf(node);
  const [blankKey, blank] = [key.create(), item.create()];
  const width = bitsFor(maxLength);
  const sizeBits = sizeBitsFor(width);
  return {
    maxBits: 1 + maxIndexBits(width) + maxLength * (3 + 2 * width + key.maxBits + item.maxBits),
    encode(w, value, base) {
      const changed = !equal(value, base);
      w.bool(changed);
      if (!changed) return;
      const [keys, values] = [container.keys(value), container.values(value)];
      const [baseKeys, baseValues] = [container.keys(base), container.values(base)];
      writeIndex(w, keys.length, baseKeys.length, width, sizeBits);
      let places: Map<Key | undefined, number> | undefined;
      for (let i = 0, next = 0; i < keys.length; ) {
        if (keys[i] !== baseKeys[next]) places ??= new Map(baseKeys.map((each, at) => [each, at]));
        const at = keys[i] === baseKeys[next] ? next : places?.get(keys[i]);
        w.bool(at !== undefined);
        if (at === undefined) {
          key.encode(w, keys[i], blankKey);
          item.encode(w, values[i++], blank);
          continue;
        }
        w.bool(at !== next);
        if (at !== next) w.bits(at, width);
        let n = 0;
        while (i + n < keys.length && keys[i + n] === baseKeys[at + n] && item.equal(values[i + n], baseValues[at + n]))
          n++;
        w.bool(n > 0);
        if (n > 0) w.bits(n - 1, width);
        else item.encode(w, values[i], baseValues[at]);
        i += n || 1;
        next = at + (n || 1);
      }
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      const [baseKeys, baseValues] = [container.keys(base), container.values(base)];
      const size = readIndex(r, baseKeys.length, width, sizeBits, maxLength);
      const olds = container.values(into);
      const result = container.emptied(into);
      let count = 0;
      const spare = (): unknown => (count < olds.length ? olds[count] : item.create());
      const add = (name: Key, value: unknown): void => {
        if (container.get(result, name) !== undefined || (node.kind === "record" && name === "__proto__"))
          throw new MalformedError("A key is repeated or cannot be held.");
        container.set(result, name, value);
        count++;
      };
      for (let at = 0; count < size; ) {
        if (!r.bool()) {
          add(key.decode(r, blankKey, blankKey) as Key, item.decode(r, spare(), blank));
          continue;
        }
        if (r.bool()) at = r.bits(width);
        const isRun = r.bool();
        const end = at + (isRun ? r.bits(width) + 1 : 1);
        if (end > baseKeys.length || count + end - at > size)
          throw new MalformedError("A collection keeps entries that it never had.");
        for (; at < end; at++)
          add(
            baseKeys[at] as Key,
            isRun ? item.copy(spare(), baseValues[at]) : item.decode(r, spare(), baseValues[at]),
          );
      }
      return result;
    },
  };
}

/** A set has no `valuePart`. */
export function collectionPart(node: CollectionNode, key: Part, valuePart?: Part): Part {
  const item = valuePart ?? noValue();
  const container = containerOf(node);
  const fill = filling(container, item);
  const comparing = (equalItems: Part["equal"]) => (a: unknown, b: unknown) => {
    if (!sameKeys(container.keys(a), container.keys(b))) return false;
    if (equalItems === always) return true;
    const others = container.values(b);
    return container.values(a).every((value, i) => equalItems(value, others[i]));
  };
  const copying = (copyItem: Part["copy"]) => (into: unknown, value: unknown) => {
    const values = container.values(value);
    return fill(into, container.keys(value), (old, i) => copyItem(old, values[i]));
  };
  const equal = comparing(item.equal);
  const copy = copying(item.copy);
  const part: Part = {
    ...codec(node, key, item, { equal, copy }),
    precision: item.precision,
    create: container.create,
    clone(value) {
      const result = container.create();
      const [keys, values] = [container.keys(value), container.values(value)];
      for (let i = 0; i < keys.length; i++) container.set(result, keys[i] as Key, item.clone(values[i]));
      return result;
    },
    copy,
    copyVisible: copying(item.copyVisible),
    equal,
    equalPredicted: comparing(item.equalPredicted),
    equalUnpredicted: comparing(item.equalUnpredicted),
    hash(value, h) {
      const [keys, values] = [container.keys(value), container.values(value)];
      let result = stir(h, keys.length);
      for (let i = 0; i < keys.length; i++) result = item.hash(values[i], key.hash(keys[i], result));
      return result;
    },
    settle: settling(node, key, item, fill),
    clearPresses: keep,
    carryPresses: keep,
    lerp(into, a, b, alpha) {
      const shown = alpha >= 1 ? b : a;
      const keys = container.keys(shown);
      return fill(into, keys, (old, i) => {
        const [from, to] = [container.get(a, keys[i] as Key), container.get(b, keys[i] as Key)];
        if (from !== undefined && to !== undefined) return item.lerp(old, from, to, alpha);
        return item.copy(old, from === undefined ? to : from);
      });
    },
    distanceSquared(a, b) {
      let sum = 0;
      for (const name of container.keys(a)) {
        const other = container.get(b, name);
        if (other !== undefined) sum += item.distanceSquared(container.get(a, name), other);
      }
      return sum;
    },
  };
  return simplified(part, [item]);
}
