// What the builders of these kinds refuse, and the naming of misfits. A page that is built for production leaves it out, as it does `vet`.
import { describe } from "../../text/describe.js";
import { type Class, isSchema, nodeOf, SchemaError, type SchemaNode } from "../node.js";
import { nameMisfits } from "./misfits.js";

const KEY_KINDS = ["string", "enum", "int", "seat", "fixed", "angle", "f32", "f64", "bool"];
const RECORD_KEY_KINDS = ["string", "enum", "int", "seat"];
const MAX_VARIANTS = 256;
/** The instances of these keep their data where no field reaches it. */
const BUILT_INS: Readonly<Record<string, string>> = {
  Map: "t.map",
  Set: "t.set",
  Array: "t.list",
  Uint8Array: "t.bytes",
  Date: "a number",
};

function refuse(call: string, message: string): never {
  throw new SchemaError(`t.${call}: ${message}`);
}

function key(kind: "map" | "set" | "record", node: SchemaNode): void {
  const what = kind === "set" ? "an item" : "a key";
  if (node.ownerOnly || node.kind === "serverOnly" || node.kind === "unpredicted")
    refuse(kind, `${what} cannot be a t.${node.ownerOnly ? "ownerOnly" : node.kind}. Put that around the t.${kind}.`);
  if (!KEY_KINDS.includes(node.kind)) {
    const fix = kind === "set" ? "Use t.list or t.entities for objects." : 'Join its parts into one, such as "3,4".';
    refuse(kind, `${what} must be a string, an enum, a number or a bool, since objects are found by identity. ${fix}`);
  }
  if (kind !== "record") return;
  if (!RECORD_KEY_KINDS.includes(node.kind))
    refuse(kind, "a key must be a t.string, a t.enum, a t.int or a t.seat. Use t.map for other keys.");
  if (node.kind === "enum" && node.members.includes("__proto__"))
    refuse(kind, '"__proto__" cannot be a key of a plain object. Rename it, or use t.map.');
}

function union(members: unknown): void {
  const isObject = typeof members === "object" && members !== null && !Array.isArray(members) && !isSchema(members);
  const entries = isObject ? Object.entries(members) : [];
  if (entries.length === 0 || entries.length > MAX_VARIANTS)
    refuse("union", `it needs an object of 1 to ${MAX_VARIANTS} structs, such as t.union({ rest: t.struct({}) }).`);
  if (isSchema(Object.getPrototypeOf(members))) refuse("union", '"__proto__" cannot be a kind. Rename it.');
  for (const [name, member] of entries) {
    const node = isSchema(member) ? nodeOf(member) : undefined;
    if (node?.kind !== "struct")
      refuse("union", `${describe(name)} must be a t.struct or a t.instance. Wrap it in t.struct({...}).`);
    if (node.ownerOnly)
      refuse("union", `${describe(name)} cannot be a t.ownerOnly. Put that around its fields, or around the union.`);
    const own = node.fields.find((field) => field.name === "kind")?.node;
    if (own !== undefined && (own.kind !== "enum" || own.ownerOnly || own.members.join() !== name))
      refuse("union", `${describe(name)} has a field "kind", which is added for you. Remove or rename that field.`);
    if (node.class !== undefined) instance(node.class, ["kind"]);
  }
}

function instance(type: Class, names: readonly string[]): void {
  if (typeof type !== "function" || typeof type.prototype !== "object" || type.prototype === null)
    refuse("instance", `its first argument is ${describe(type)}, not a class. Write t.instance(Vec, { x: t.f32() }).`);
  for (let at = type.prototype; at !== null && Object.getPrototypeOf(at) !== null; at = Object.getPrototypeOf(at)) {
    const source = Function.prototype.toString.call(at.constructor);
    if (source.endsWith("{ [native code] }")) {
      const { name } = at.constructor;
      refuse("instance", `the data of ${name} is not in fields. Use ${BUILT_INS[name] ?? "a class of your own"}.`);
    }
    const hidden = /\bthis\.(#[\p{ID_Continue}$]+)/u.exec(source)?.[1];
    if (hidden !== undefined) {
      const fix = "Make it an ordinary member: TypeScript's `private` will do.";
      refuse("instance", `${type.name} has the private member ${hidden}, which no copy can have. ${fix}`);
    }
    for (const name of names) {
      const found = Object.getOwnPropertyDescriptor(at, name);
      if (found === undefined || (found.writable && typeof found.value !== "function")) continue;
      const what = found.get || found.set ? "an accessor" : found.writable ? "a method" : "read-only";
      refuse("instance", `${describe(name)} of ${type.name} is ${what}. List the ordinary fields that hold its data.`);
    }
  }
}

export const checks = { key, union, instance, nameMisfits };
