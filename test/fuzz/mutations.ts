type Random = () => number;

const ODD_VALUES = [
  ...[null, true, 0, -1, 0.5, 255, 2 ** 31, 2 ** 53, 1e308, -1e308],
  ...["", "0", "constructor", "__proto__", "a.b[c]", "</script>", "x".repeat(5000)],
  ...[[], [[]], [null], {}, { length: 1e9 }, { length: -1 }, { toString: 0 }],
];
const ODD_KEYS = ["", "0", "-1", "4000000000", "length", "constructor", "toString", "a.b[c]", "</script>"];
const LARGEST_VARINT = [255, 255, 255, 255, 255, 255, 255, 15];

export const pick = <Item>(items: readonly Item[], random: Random): Item => items[Math.floor(random() * items.length)];

/** A copy of some bytes, spoilt in one to three places anywhere. */
export function mutateBytes(original: Uint8Array, random: Random): Uint8Array {
  const below = (bound: number) => Math.floor(random() * bound);
  let bytes = Buffer.from(original);
  for (let left = 1 + below(3); left > 0; left--) {
    const at = below(bytes.length);
    const splice = (count, added) =>
      Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + count)]);
    bytes = pick(
      [
        () => splice(1, [bytes[at] ^ (1 << below(8))]),
        () => splice(1, [below(256)]),
        () => splice(1, LARGEST_VARINT),
        () => splice(below(8), []),
        () => splice(0, bytes.subarray(below(bytes.length)).subarray(0, below(32))),
        () => bytes.subarray(0, at),
      ],
      random,
    )();
  }
  return bytes;
}

export const mutateString = (text: string, random: Random) => mutateBytes(Buffer.from(text), random).toString();

/** A JSON value with one member, at any depth, removed, repeated or replaced. It shares the rest with the original. */
export function mutateJson(value: unknown, random: Random): unknown {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  // Values near the valid one get past the checks of type, to those of range and to the code behind them.
  if (typeof value === "string" && random() < 0.5) return mutateString(value, random);
  if (typeof value === "number" && random() < 0.3) return pick([value + 1, value - 1, -value, value * 1e6], random);
  if (keys.length === 0 || random() < 0.04) return pick(ODD_VALUES, random);
  const copy = Array.isArray(value) ? [...value] : { ...value };
  const key = pick(keys, random);
  const chance = random();
  if (chance > 0.1) copy[key] = mutateJson(copy[key], random);
  else if (Array.isArray(copy)) copy.splice(Number(key), 1, ...(chance < 0.05 ? [] : [copy[key], copy[key]]));
  else if (chance < 0.05) delete copy[key];
  else copy[pick(ODD_KEYS, random)] = copy[key];
  return copy;
}

/** The text of a mutated JSON value, which now and then is no longer JSON. */
export function mutateText(value: unknown, random: Random): string {
  const text = JSON.stringify(mutateJson(value, random));
  return random() < 0.1 ? mutateString(text, random) : text;
}
