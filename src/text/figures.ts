/** What stands for a figure that has no data. */
export const NO_DATA = "–";

/** Control characters, line separators and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out whatever in a user's text a terminal would obey. */
export function escapeControls(text: string): string {
  return text.replace(
    UNSAFE,
    (char) => NAMED_ESCAPES[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A number with thousands separators, the same in every locale. */
export function figure(value: number | null, decimals = 0): string {
  if (value === null || !Number.isFinite(value)) return NO_DATA;
  const digits = Math.abs(value).toFixed(decimals);
  const sign = value < 0 && Number(digits) !== 0 ? "-" : "";
  return sign + digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Like `figure`, but what is above zero never reads as zero. */
export function rate(value: number | null, decimals: number): string {
  const least = 10 ** -decimals;
  return value !== null && value > 0 && value < least / 2 ? `<${figure(least, decimals)}` : figure(value, decimals);
}

/** "1 match", "2,000 matches". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** A length of time, in the unit that suits it. */
export function duration(seconds: number): string {
  if (seconds < 120) return `${rate(seconds, seconds < 10 ? 1 : 0)} s`;
  return seconds < 7200 ? `${figure(seconds / 60)} min` : `${figure(seconds / 3600, 1)} h`;
}

/** Fills lines of `width` with `words`. A longer word gets a line to itself and stays whole, as a path must. */
export function fill(words: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
