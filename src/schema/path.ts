/** One step into a value: a field's name, an entry's key, or a position, a seat or an id, as the schema says. */
export type PathKey = string | number;

/** The segment of a path for one item of a keyed list. */
export function keySegment(key: "id" | "seat", value: number): string {
  return key === "id" ? `[#${value}]` : `[${value}]`;
}

/** Segments of fields are joined with their dots; the first of a path has none. */
export function trimPath(segments: string): string {
  return segments.startsWith(".") ? segments.slice(1) : segments;
}

/** The path with each position, seat, id and key replaced by `*`, for grouping like changes. */
export function generalPath(path: string): string {
  if (!path.includes("[")) return path;
  return path.replace(/\[("(\\.|[^"\\])*"|[^[\]]*)\]/g, "[*]");
}
