import { compile } from "./compile.js";
import { kinds } from "./kinds-support.js";
import { isRare, nodeOf, type RareNode, type Schema, type SchemaNode, schemaOf } from "./node.js";
import { keySegment, type PathKey, trimPath } from "./path.js";
import type { Fields } from "./struct.js";

export { generalPath, type PathKey } from "./path.js";

/** One place where two values differ. `before` and `after` are copies, and undefined where a keyed item or an entry is absent. */
export interface Change {
  path: string;
  keys: PathKey[];
  before: unknown;
  after: unknown;
}

function cloned(node: SchemaNode, value: unknown): unknown {
  return typeof value === "object" && value !== null ? compile(schemaOf(node)).clone(value) : value;
}

/**
 * Lists the differences leaf by leaf, in the order of the schema. With `predictedOnly`, `unpredicted` and
 * `serverOnly` fields are passed over. It allocates, so ask `equal` first on a hot path.
 */
export function diff<T>(schema: Schema<T>, a: T, b: T, options: { predictedOnly?: boolean } = {}): Change[] {
  const changes: Change[] = [];
  const keys: PathKey[] = [];
  const segments: string[] = [];

  function enter(key: PathKey, segment: string, node: SchemaNode, before: unknown, after: unknown): void {
    keys.push(key);
    segments.push(segment);
    walk(node, before, after);
    keys.pop();
    segments.pop();
  }

  function record(node: SchemaNode, before: unknown, after: unknown): void {
    const path = trimPath(segments.join(""));
    changes.push({ path, keys: [...keys], before: cloned(node, before), after: cloned(node, after) });
  }

  function walkKeyed(item: SchemaNode, key: "id" | "seat", before: Fields[], after: Fields[]): void {
    for (let i = 0, j = 0; i < before.length || j < after.length; ) {
      const left = (before[i]?.[key] ?? Number.POSITIVE_INFINITY) as number;
      const right = (after[j]?.[key] ?? Number.POSITIVE_INFINITY) as number;
      const was = left > right ? undefined : before[i++];
      const is = right > left ? undefined : after[j++];
      enter(Math.min(left, right), keySegment(key, Math.min(left, right)), item, was, is);
    }
  }

  function walk(node: SchemaNode, before: unknown, after: unknown): void {
    if (before === after) return;
    if (node.kind === "opaque" && (options.predictedOnly || before === null || after === null)) return;
    if (before === undefined || after === undefined) record(node, before, after);
    else if (node.kind === "unpredicted" || node.kind === "serverOnly") {
      if (!options.predictedOnly) walk(node.inner, before, after);
    } else if (typeof before !== "object" || typeof after !== "object" || before === null || after === null) {
      // Two present scalars still differ only if what the optional holds is compared at all.
      if ("inner" in node && node.inner !== null && before !== null && after !== null) walk(node.inner, before, after);
      else record(node, before, after);
    } else if ("inner" in node && node.inner !== null) walk(node.inner, before, after);
    else if (node.kind === "keyed") walkKeyed(node.item, node.key, before as Fields[], after as Fields[]);
    else if (node.kind === "struct") {
      for (const { name, node: field } of node.fields) {
        const [was, is] = [(before as Fields)[name], (after as Fields)[name]];
        if (was !== is) enter(name, `.${name}`, field, was, is);
      }
    } else if (node.kind === "list") {
      const [was, is] = [before as unknown[], after as unknown[]];
      if (was.length !== is.length) record(node, was, is);
      else for (let i = 0; i < was.length; i++) if (was[i] !== is[i]) enter(i, `[${i}]`, node.item, was[i], is[i]);
    } else if (!kinds().diffInside(node as RareNode, before, after, { enter, walk })) record(node, before, after);
  }

  walk(nodeOf(schema), a, b);
  return changes;
}

/**
 * An engine may hold a change's whole number as a float. Storing that would make the field a float in every object of
 * its shape, and discard all the code that was compiled for them.
 */
function asInteger(value: unknown): unknown {
  return typeof value === "number" && value === (value | 0) ? value | 0 : value;
}

function put(node: SchemaNode, target: unknown, change: Change, depth: number): unknown {
  if (depth === change.keys.length) return asInteger(cloned(node, change.after));
  const create = (of: SchemaNode): unknown => compile(schemaOf(of)).create();
  if ("inner" in node && node.inner !== null) return put(node.inner, target ?? create(node.inner), change, depth);
  const key = change.keys[depth];
  const field = node.kind === "struct" ? node.fields.find(({ name }) => name === key) : undefined;
  if (field !== undefined) {
    (target as Fields)[field.name] = put(field.node, (target as Fields)[field.name], change, depth + 1);
  } else if (node.kind === "list" && typeof key === "number" && key < node.maxLength) {
    const list = target as unknown[];
    while (list.length <= key) list.push(create(node.item));
    list[key] = put(node.item, list[key], change, depth + 1);
  } else if (node.kind === "keyed" && typeof key === "number") {
    const list = target as Fields[];
    let at = list.findIndex((item) => (item[node.key] as number) >= key);
    if (at === -1) at = list.length;
    const old = list[at]?.[node.key] === key ? list[at] : undefined;
    const item = put(
      node.item,
      old ?? Object.assign(create(node.item) as Fields, { [node.key]: key }),
      change,
      depth + 1,
    );
    list.splice(at, old === undefined ? 0 : 1, ...(item === undefined ? [] : [item as Fields]));
  } else if (!isRare(node) || !kinds().putInside(node, target, key, (inner, old) => put(inner, old, change, depth + 1)))
    throw new RangeError(`The change at "${change.path}" is not of this schema. Pass the schema given to diff.`);
  return target;
}

/**
 * Makes the place that `change` names hold a copy of its `after`, in place, and returns the target. A parent that
 * the target lacks is made with defaults. A keyed list may pass its length until the removals of the same diff follow.
 */
export function applyChange<T>(schema: Schema<T>, target: T, change: Change): T {
  const { keys, after } = change;
  const node = nodeOf(schema);
  // A search for causes applies each change many times, and most are to a scalar at the top of a player.
  if (
    node.kind === "struct" &&
    keys.length === 1 &&
    typeof after !== "object" &&
    Object.hasOwn(target as Fields, keys[0] as string)
  ) {
    (target as Fields)[keys[0] as string] = asInteger(after);
    return target;
  }
  return put(node, target, change, 0) as T;
}
