// Names a Map, a Set, a typed array or an instance that is where its schema has something else. This second walk over a
// value runs only after a fault, or in the lab, so `settle` itself pays nothing for it.
import type { ValueFault } from "./faults.js";
import type { SchemaNode } from "./node.js";
import { classNameOf, sortOf } from "./sorts.js";
import { type Fields, isStructLike } from "./struct.js";

export interface Misfit {
  /** With the dot of its first field. */
  path: string;
  message: string;
  /** Whether it is an instance whose fields are kept, so that only its class is lost. */
  keepsFields: boolean;
}

const BUILDERS: Readonly<Record<string, string>> = {
  Map: "t.map(key, value, max)",
  Set: "t.set(item, max)",
  Uint8Array: "t.bytes(maxLength)",
};
const SORTS: Readonly<Record<string, string>> = { map: "Map", set: "Set", bytes: "Uint8Array" };

const withArticle = (name: string): string => `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`;

function misfitOf(node: SchemaNode, raw: object): Misfit | undefined {
  const name = Array.isArray(raw) ? undefined : classNameOf(raw);
  if (name === undefined || node.kind === "opaque") return undefined;
  const sort = sortOf(raw);
  if (sort === SORTS[node.kind]) return undefined;
  const has = `the schema has a t.${node.kind === "keyed" ? "entities" : "class" in node ? "instance" : node.kind}`;
  const isTyped = ArrayBuffer.isView(raw) || sort === "ArrayBuffer";
  if (isTyped || Object.hasOwn(BUILDERS, sort)) {
    const fix = BUILDERS[sort] ?? "t.bytes(maxLength) with a Uint8Array, or t.list(item, maxLength) with an array";
    return { path: "", message: `Found ${withArticle(sort)} where ${has}. Use ${fix}.`, keepsFields: false };
  }
  if ("class" in node) return undefined;
  const keepsFields = node.kind === "struct" || node.kind === "record";
  const loss = keepsFields ? ", so it becomes a plain object with no methods" : "";
  const fix = sort === "Date" ? "a number of ticks" : `t.instance(${name || "Class"}, fields)`;
  return {
    path: "",
    message: `Found an instance of ${name || "a class"} where ${has}${loss}. Use ${fix}.`,
    keepsFields,
  };
}

function visit(
  node: SchemaNode,
  raw: unknown,
  found: Misfit[],
  segment?: (step: never) => string,
  step?: unknown,
): void {
  if (typeof raw !== "object" || raw === null) return;
  const known = found.length;
  search(node, raw, found);
  for (let i = known; segment && i < found.length; i++) {
    const misfit = found[i] as Misfit;
    misfit.path = segment(step as never) + misfit.path;
  }
}

const fieldSegment = (name: string): string => `.${name}`;
const idSegment = (id: unknown): string => `[#${id}]`;
const keySegment = (key: unknown): string => `[${typeof key === "string" ? JSON.stringify(key) : String(key)}]`;

function search(node: SchemaNode, raw: object, found: Misfit[]): void {
  const inner =
    node.kind === "union"
      ? node.variants.find(({ name }) => name === (raw as Fields).kind)?.node
      : "inner" in node && node.inner;
  if (inner) {
    search(inner, raw, found);
    return;
  }
  const misfit = misfitOf(node, raw);
  if (misfit !== undefined) found.push(misfit);
  if (misfit?.keepsFields === false) return;
  if (node.kind === "struct") {
    // Inside `for…in`, an engine reads each property by its place, which is several times quicker than by its name.
    for (const name in raw) {
      const value = (raw as Fields)[name];
      const field = typeof value === "object" && value !== null && node.fields.find((each) => each.name === name);
      if (field) visit(field.node, value, found, fieldSegment, name);
    }
  } else if (node.kind === "keyed" && Array.isArray(raw)) {
    const segment = node.key === "id" ? idSegment : keySegment;
    for (const item of raw) if (isStructLike(item)) visit(node.item, item, found, segment, item[node.key]);
  } else if (node.kind === "list" && Array.isArray(raw)) {
    for (let i = 0; i < raw.length && i < node.maxLength; i++) visit(node.item, raw[i], found, keySegment, i);
  } else if (node.kind === "map" && sortOf(raw) === "Map") {
    for (const [key, value] of raw as Map<unknown, unknown>) visit(node.item, value, found, keySegment, key);
  } else if (node.kind === "record") {
    const isNumbered = node.keyNode.kind === "int" || node.keyNode.kind === "seat";
    for (const [key, value] of Object.entries(raw)) visit(node.item, value, found, keySegment, isNumbered ? +key : key);
  }
}

/** Every misfit in anything at all. */
export function misfitsIn(node: SchemaNode, raw: unknown): Misfit[] {
  const found: Misfit[] = [];
  try {
    visit(node, raw, found);
  } catch {
    // A getter or a proxy threw, which `settle` reports.
    return [];
  }
  return found;
}

/** Rewrites the faults that misfits caused: a Map in place of a struct is one fault, and not one for each field. */
export function nameMisfits(node: SchemaNode, raw: unknown, faults: ValueFault[]): void {
  for (const { path, message, keepsFields } of misfitsIn(node, raw)) {
    const stepsOf = (fault: ValueFault): string => (fault.path.startsWith(path) ? fault.path.slice(path.length) : "?");
    if (keepsFields) {
      const own = faults.find((fault) => fault.kind === "not-in-schema" && /^\.[^.[]*$/.test(stepsOf(fault)));
      if (own !== undefined) own.message += ` ${message}`;
      continue;
    }
    const isOwn = (fault: ValueFault): boolean => /^($|[.[])/.test(stepsOf(fault));
    const first = faults.findIndex(isOwn);
    if (first === -1) continue;
    const later = faults.splice(first).filter((fault) => !isOwn(fault));
    faults.push({ kind: "bad-value", path, message }, ...later);
  }
}
