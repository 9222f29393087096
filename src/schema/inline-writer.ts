/*
 * `BitWriter.word` as source text. The writer's place is held in local variables while a struct is written, and room
 * for all its fields is made at once.
 */

const LOAD = "v = w.reserve(words); p = w.position; q = w.partial;";
const STORE = "w.position = p; w.partial = q;";

/** Wraps statements that put at most `words` words. */
export function writingSource(words: number, statements: string): string {
  return `const words = ${words}; let v, p, q; ${LOAD} ${statements} ${STORE}`;
}

/** Writes one word. */
export function putSource(value: string, count: string): string {
  return `q |= (${value}) << (p & 7); v.setInt32(p >> 3, q, true); q >>= (p & 7) + ${count} & 24; p += ${count};`;
}

/** Wraps statements that call the writer's own methods. */
export function throughWriter(statements: string): string {
  return `${STORE} ${statements} ${LOAD}`;
}
