import { keySegment } from "../../schema/path.js";
import type { Call } from "../../simulate/call.js";
import { joinPath } from "../../simulate/contexts.js";

/** This is deeper than any schema may be, so only a cyclic value reaches it. */
const MAX_DEPTH = 64;

/** The path of what a call may write, from the state's root. */
export function targetPath({ rule, seat }: Call): string {
  return rule === "move" ? `players[${seat}]` : "";
}

/** The path of `holder[key]`, which names a player by seat and an entity by id. */
export function childPath(path: string, holder: object, key: string, child: unknown): string {
  if (!Array.isArray(holder) || key === "length") return joinPath(path, key);
  const { seat, id } = (child ?? {}) as { seat?: unknown; id?: unknown };
  if (path === "players" && typeof seat === "number") return path + keySegment("seat", seat);
  return path + (typeof id === "number" ? keySegment("id", id) : `[${key}]`);
}

/** Visits each object in what a rule left, whatever its shape. `visit` returns whether to look inside. */
export function walkObjects(value: unknown, visit: (object: object) => boolean, depth = 0): void {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH || !visit(value)) return;
  if (Array.isArray(value)) for (const item of value) walkObjects(item, visit, depth + 1);
  else for (const key in value) walkObjects((value as Record<string, unknown>)[key], visit, depth + 1);
}

/** The first `limit` paths at which `root` holds this very object. */
export function pathsOf(root: unknown, rootPath: string, wanted: object, limit: number): string[] {
  const paths: string[] = [];
  const entered = new Set<object>();
  const search = (value: unknown, path: string): void => {
    if (typeof value !== "object" || value === null || paths.length >= limit) return;
    if (value === wanted) paths.push(path);
    if (entered.has(value)) return;
    entered.add(value);
    for (const [key, child] of Object.entries(value)) {
      if (typeof child === "object") search(child, childPath(path, value, key, child));
    }
  };
  search(root, rootPath);
  return paths;
}

/** What a call leaves for the state, each with its path. */
export function leftBy(call: Call): (readonly [root: unknown, path: string])[] {
  if (call.rule === "setup") return [[call.returned, "world"]];
  const target = [call.target, targetPath(call)] as const;
  return call.rule === "spawn" ? [target, [call.returned, `players[${call.seat}]`]] : [target];
}

/** Each object on the way from `root` to a field, with the key that leads on. The last key may be one that it lacks. */
export function trailTo(root: unknown, rootPath: string, field: string): (readonly [holder: object, key: string])[] {
  if (typeof root !== "object" || root === null || !isInPath(rootPath, field)) return [];
  for (const [key, child] of Object.entries(root)) {
    const path = childPath(rootPath, root, key, child);
    if (path === field || isInPath(path, field)) return [[root, key], ...trailTo(child, path, field)];
  }
  const rest = field.slice(rootPath.length).replace(/^\./, "");
  return /[.[]/.test(rest) ? [] : [[root, rest]];
}

/** Whether one path lies below another. */
export function isInPath(outer: string, inner: string): boolean {
  return outer === "" ? inner !== "" : inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);
}
