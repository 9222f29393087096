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

/** The most that `Intl.NumberFormat` takes on Node 20. */
const MAX_DECIMALS = 20;

/** The formats by their number of decimals. Each is made when it is first needed, because making one is slow. */
const formats: Intl.NumberFormat[] = [];

/** A number with thousands separators, the same in every locale. What rounds to zero has no sign. */
export function figure(value: number | null, decimals = 0): string {
  if (value === null || !Number.isFinite(value)) return NO_DATA;
  const places = Math.min(decimals || 0, MAX_DECIMALS);
  formats[places] ??= new Intl.NumberFormat("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
  return formats[places].format(value).replace(/^-(?=[0.]+$)/, "");
}

/** Like `figure`, but with a plus or a true minus sign, which are equally wide, before anything other than zero. */
export function signedFigure(value: number | null, decimals = 0): string {
  const digits = figure(value && Math.abs(value), decimals);
  return value !== null && /[1-9]/.test(digits) ? (value < 0 ? "−" : "+") + digits : digits;
}

/** A number of unknown scale, to about this many digits, but never with fewer than its whole part has. */
export function brief(value: number, digits = 3): string {
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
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

/** "250 of 1,024 kB". */
export function downloadText({ receivedBytes, totalBytes }: { receivedBytes: number; totalBytes: number }): string {
  return `${figure(Math.floor(receivedBytes / 1000))} of ${figure(Math.ceil(totalBytes / 1000))} kB`;
}

/** Puts a comma after each phrase but the last, for a caller that wraps them as whole phrases. */
export function commaSeparated(phrases: readonly string[]): string[] {
  return phrases.map((phrase, index) => (index < phrases.length - 1 ? `${phrase},` : phrase));
}
