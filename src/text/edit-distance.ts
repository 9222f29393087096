/** Longer names are never matched, which bounds the quadratic comparison. */
const MAX_NAME_LENGTH = 64;

/** Edits between two strings, where swapping neighbours is one edit. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replace = (above[j - 1] as number) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const swap = swapped ? (older[j - 2] as number) + 1 : replace;
      row.push(Math.min(replace, swap, (above[j] as number) + 1, (row[j - 1] as number) + 1));
    }
    older = above;
    above = row;
  }
  return above[b.length] as number;
}

/** The candidate that `name` is most likely a typo of, or undefined if none is close. Case is ignored. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  let best: string | undefined;
  let fewest = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    if (candidate === name) return candidate;
    if (candidate.length > MAX_NAME_LENGTH) continue;
    const longest = Math.max(name.length, candidate.length);
    const edits = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < fewest && edits < longest && edits <= Math.max(1, longest * 0.4)) {
      best = candidate;
      fewest = edits;
    }
  }
  return best;
}
