/*
 * A game's values as JSON. A Map is an array of [key, value] pairs, a Set and a Uint8Array are arrays, and an instance is
 * a plain object. JSON does not say which is which, so reading it back takes a `Form`, which follows from the schema.
 */

import type { Class, SchemaNode } from "../schema/node.js";
import { Saved } from "../schema/opaque.js";
import { isStructLike } from "../schema/struct.js";
import { unwrapped } from "../schema/walk.js";
import { describe } from "../text/describe.js";

/** The bytes in one row of `hexRows`. */
const ROW_BYTES = 64;
/** Deeper than any schema may be, so only a cyclic value reaches it. */
const MAX_DEPTH = 64;

/** Where a value has more than JSON can say. It is JSON itself, and names no part that needs nothing. */
export type Form =
  | { readonly kind: "struct"; readonly fields: readonly (readonly [string, Form])[]; readonly class?: string }
  | { readonly kind: "union"; readonly variants: readonly (readonly [string, Form])[] }
  | { readonly kind: "list" | "record"; readonly item: Form }
  | { readonly kind: "map"; readonly item?: Form | undefined; readonly hasTextKeys: boolean }
  | { readonly kind: "set" | "bytes" };

/** Undefined for a schema whose values are JSON as they are. Each class is put into `classes`, under the name that the form has. */
export function formOf(wrapped: SchemaNode, classes = new Map<string, Class>()): Form | undefined {
  const node = unwrapped(wrapped);
  const formsOf = (members: readonly { name: string; node: SchemaNode }[]): [string, Form][] =>
    members.flatMap((member): [string, Form][] => {
      const form = formOf(member.node, classes);
      return form === undefined ? [] : [[member.name, form]];
    });
  switch (node.kind) {
    case "set":
    case "bytes":
      return { kind: node.kind };
    case "map":
      return {
        kind: "map",
        item: formOf(node.item, classes),
        hasTextKeys: node.keyNode.kind === "string" || node.keyNode.kind === "enum",
      };
    case "list":
    case "keyed":
    case "record": {
      const item = formOf(node.item, classes);
      return item && { kind: node.kind === "record" ? "record" : "list", item };
    }
    case "union": {
      const variants = formsOf(node.variants);
      return variants.length === 0 ? undefined : { kind: "union", variants };
    }
    case "struct": {
      const fields = formsOf(node.fields);
      if (node.class === undefined) return fields.length === 0 ? undefined : { kind: "struct", fields };
      let { name } = node.class;
      while ((classes.get(name) ?? node.class) !== node.class) name += "'";
      classes.set(name, node.class);
      return { kind: "struct", fields, class: name };
    }
    default:
      return undefined;
  }
}

/** A copy of a value that JSON can hold. A `t.opaque` becomes a short text. */
export function toJson(value: unknown, ofBytes: (bytes: Uint8Array) => unknown = Array.from, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  if (value instanceof Saved) return value.toJSON();
  if (value instanceof Uint8Array) return ofBytes(value);
  const inner = (part: unknown): unknown => toJson(part, ofBytes, depth + 1);
  if (value instanceof Map) return Array.from(value, ([key, item]) => [key, inner(item)]);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, inner);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}

/** Bytes as rows of hexadecimal digits, so that two versions of a large array share most of their JSON. */
export function hexRows(bytes: Uint8Array): { hex: string[] } {
  const codes = new Uint8Array(2 * bytes.length);
  for (let at = 0; at < codes.length; at++)
    codes[at] = "0123456789abcdef".charCodeAt(((bytes[at >> 1] as number) >> (at & 1 ? 0 : 4)) & 15);
  const hex = new TextDecoder().decode(codes);
  const rows: string[] = [];
  for (let at = 0; at < hex.length; at += 2 * ROW_BYTES) rows.push(hex.slice(at, at + 2 * ROW_BYTES));
  return { hex: rows };
}

/**
 * The value that some JSON stands for. A Map may also be given as an object, and bytes as `hexRows`. An array that can be
 * neither throws a TypeError. Anything else that does not fit is left for the schema to refuse, and a real Map stays one.
 */
export function fromJson(form: Form | undefined, json: unknown, classes: ReadonlyMap<string, Class>): unknown {
  if (form === undefined || typeof json !== "object" || json === null) return json;
  const isPlain = isStructLike(json) && [Object.prototype, null].includes(Object.getPrototypeOf(json));
  switch (form.kind) {
    case "set":
      return Array.isArray(json) ? new Set(json) : json;
    case "bytes":
      return bytesOf(json) ?? json;
    case "list":
      return Array.isArray(json) ? json.map((item) => fromJson(form.item, item, classes)) : json;
    case "map": {
      const pairs = isPlain
        ? Object.entries(json).map(([key, item]) => [form.hasTextKeys ? key : keyOf(key), item])
        : json;
      if (!Array.isArray(pairs)) return json;
      if (!pairs.every((pair) => Array.isArray(pair) && pair.length === 2))
        throw new TypeError('A t.map takes an object or an array of pairs, such as {"axe": 2} or [["axe", 2]].');
      return new Map(pairs.map(([key, item]) => [key, fromJson(form.item, item, classes)]));
    }
    case "record":
      if (!isPlain) return json;
      return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, fromJson(form.item, item, classes)]));
    case "union":
      return fromJson(form.variants.find(([name]) => name === Reflect.get(json, "kind"))?.[1], json, classes);
    case "struct": {
      if (!isPlain) return json;
      const value: Record<string, unknown> = { ...json };
      for (const [name, field] of form.fields)
        if (Object.hasOwn(value, name)) value[name] = fromJson(field, value[name], classes);
      const type = form.class === undefined ? undefined : classes.get(form.class);
      return type === undefined ? value : Object.setPrototypeOf(value, type.prototype);
    }
  }
}

/** `fromJson` for where the schema is at hand. */
export function readJson(node: SchemaNode, json: unknown): unknown {
  const classes = new Map<string, Class>();
  return fromJson(formOf(node, classes), json, classes);
}

/** The number or the bool that a property's name spells, or else the name. */
function keyOf(name: string): unknown {
  if (name === "true" || name === "false") return name === "true";
  return name.trim() === "" || Number.isNaN(Number(name)) ? name : Number(name);
}

function bytesOf(json: object): Uint8Array | undefined {
  if (Array.isArray(json)) {
    const at = json.findIndex((byte) => !(Number.isInteger(byte) && byte >= 0 && byte <= 255));
    if (at !== -1) throw new TypeError(`A t.bytes takes integers from 0 to 255, not ${describe(json[at])}.`);
    return Uint8Array.from(json);
  }
  const rows: unknown = Reflect.get(json, "hex");
  if (!Array.isArray(rows) || !rows.every((row) => typeof row === "string")) return undefined;
  const hex = rows.join("");
  if (hex.length % 2 === 1 || /[^\da-f]/.test(hex)) return undefined;
  const digit = (at: number): number => (hex.charCodeAt(at) & 15) + (hex.charCodeAt(at) >> 6) * 9;
  return new Uint8Array(hex.length / 2).map((_, index) => 16 * digit(2 * index) + digit(2 * index + 1));
}
