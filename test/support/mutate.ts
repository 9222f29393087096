const LARGEST_VARINT = [255, 255, 255, 255, 255, 255, 255, 15];
const HEADER_BYTES = 3;

/** A packet, spoilt in one of several ways. */
export function mutate(packet: Uint8Array, random: () => number): Uint8Array {
  const below = (bound: number) => Math.floor(random() * bound);
  const bytes = [...packet];
  const at = HEADER_BYTES + below(Math.min(40, bytes.length - HEADER_BYTES));
  const mutations = [
    () => bytes.splice(at, 1, (bytes[at] ?? 0) ^ (1 << below(8))),
    () => bytes.splice(below(bytes.length), 1, below(256)),
    () => bytes.splice(below(bytes.length)),
    () => bytes.splice(at, 1, ...LARGEST_VARINT),
    () => bytes.splice(at, below(4), below(256), below(256)),
    () => bytes.splice(0, 1, ((bytes[0] ?? 0) & 0xf0) | below(16)),
    () => bytes.push(...new Array(below(1500)).fill(below(256))),
  ];
  mutations[below(mutations.length)]?.();
  return Uint8Array.from(bytes);
}
