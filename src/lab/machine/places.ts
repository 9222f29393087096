import type { Model } from "../../game/model.js";
import { entrySegment, isNumberedRecord, type Key } from "../../schema/containers.js";
import { nodeOf, type SchemaNode } from "../../schema/node.js";
import { generalPath, keySegment } from "../../schema/path.js";
import { unwrapped } from "../../schema/walk.js";
import type { Call } from "../../simulate/call.js";
import { joinPath } from "../../simulate/contexts.js";

/** This is deeper than any schema may be, so only a cyclic value reaches it. */
const MAX_DEPTH = 64;

/** The path of what a call may write, from the state's root. */
export function targetPath({ rule, seat }: Call): string {
  return rule === "move" ? `players[${seat}]` : "";
}

/** The path of an entry of a Map, a Set or a record, or of a byte. */
export function entryPath(path: string, key: unknown): string {
  return path + (["string", "number", "boolean"].includes(typeof key) ? entrySegment(key as Key) : "[?]");
}

const records = new WeakMap<Model, Map<string, boolean>>();

/** By general path, whether each `t.record` has numbers for keys. Nothing but the schema tells one from a struct. */
function recordsOf(model: Model): Map<string, boolean> {
  const known = records.get(model);
  if (known !== undefined) return known;
  const found = new Map<string, boolean>();
  const search = (wrapped: SchemaNode, path: string): void => {
    const node = unwrapped(wrapped);
    if (node.kind === "record") found.set(path, isNumberedRecord(node));
    if (node.kind === "struct") for (const field of node.fields) search(field.node, joinPath(path, field.name));
    else if (node.kind === "union") for (const variant of node.variants) search(variant.node, path);
    else if ("item" in node) search(node.item, `${path}[*]`);
  };
  search(nodeOf(model.stateSchema), "");
  search(nodeOf(model.game.input), "input");
  records.set(model, found);
  return found;
}

/** An object's properties, or a Map's entries. A Set and a typed array hold no object, and are passed over. */
export function entriesOf(holder: object): [key: unknown, child: unknown][] {
  if (holder instanceof Map) return [...holder];
  return ArrayBuffer.isView(holder) ? [] : Object.entries(holder);
}

/** The path of one of `entriesOf`, which names a player by seat and an entity by id. */
export function childPath(model: Model, path: string, holder: object, name: unknown, child: unknown): string {
  if (holder instanceof Map) return entryPath(path, name);
  const key = String(name);
  const all = recordsOf(model);
  const isNumbered = all.size === 0 ? undefined : all.get(generalPath(path));
  if (isNumbered !== undefined) return entryPath(path, isNumbered && String(Number(key)) === key ? Number(key) : key);
  if (!Array.isArray(holder) || key === "length") return joinPath(path, key);
  const { seat, id } = (child ?? {}) as { seat?: unknown; id?: unknown };
  if (path === "players" && typeof seat === "number") return path + keySegment("seat", seat);
  return path + (typeof id === "number" ? keySegment("id", id) : `[${key}]`);
}

/** Visits each object in what a rule left, whatever its shape. `visit` returns whether to look inside. */
export function walkObjects(value: unknown, visit: (object: object) => boolean, depth = 0): void {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH || !visit(value)) return;
  if (Array.isArray(value)) for (const item of value) walkObjects(item, visit, depth + 1);
  else if (value instanceof Map) for (const item of value.values()) walkObjects(item, visit, depth + 1);
  else if (!ArrayBuffer.isView(value))
    for (const key in value) walkObjects((value as Record<string, unknown>)[key], visit, depth + 1);
}

/** A text that changes when an object's own scalars do, or the sort of its other members. */
export function contentsOf(object: object): string {
  if (ArrayBuffer.isView(object))
    return Buffer.from(object.buffer, object.byteOffset, object.byteLength).toString("latin1");
  const members = object instanceof Set ? [...object] : entriesOf(object).flat();
  return members.map((value) => (typeof value === "object" && value !== null ? "{}" : String(value))).join();
}

/** The first `limit` paths at which `root` holds this very object. */
export function pathsOf(model: Model, root: unknown, rootPath: string, wanted: object, limit: number): string[] {
  const paths: string[] = [];
  const entered = new Set<object>();
  const search = (value: unknown, path: string): void => {
    if (typeof value !== "object" || value === null || paths.length >= limit) return;
    if (value === wanted) paths.push(path);
    if (entered.has(value)) return;
    entered.add(value);
    for (const [key, child] of entriesOf(value)) {
      if (typeof child === "object") search(child, childPath(model, path, value, key, child));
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
export function trailTo(
  model: Model,
  root: unknown,
  rootPath: string,
  field: string,
): (readonly [holder: object, key: string])[] {
  if (typeof root !== "object" || root === null || !isInPath(rootPath, field)) return [];
  for (const [key, child] of entriesOf(root)) {
    const path = childPath(model, rootPath, root, key, child);
    if (path === field || isInPath(path, field)) return [[root, String(key)], ...trailTo(model, child, path, field)];
  }
  const rest = field.slice(rootPath.length).replace(/^\./, "");
  return /[.[]/.test(rest) ? [] : [[root, rest]];
}

/** Whether one path lies below another. */
export function isInPath(outer: string, inner: string): boolean {
  return outer === "" ? inner !== "" : inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);
}
