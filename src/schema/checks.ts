// What the builders refuse, and the naming of misfits. A page that is built for production leaves it out, as it does `vet`.
import { describe } from "../text/describe.js";
import { isWhole, MAX_STEPS, roundEven } from "./grid.js";
import { nameMisfits } from "./misfits.js";
import { type Class, type Extent, isSchema, nodeOf, SchemaError, type SchemaNode, type Shape } from "./node.js";

const MAX_DEPTH = 32;
const MAX_PARTS = 16_384;
const MAX_VALUES = 2 ** 24;
/** Further from zero than this many steps, a double no longer tells neighbouring grid points well apart. */
const MAX_STEPS_FROM_ZERO = 2 ** 40;
const MIN_STEP = 1e-30;
const MAX_STEP = 1e30;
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

function container(lead: string, { kind }: Shape, children: readonly SchemaNode[], extent: Extent): void {
  if (children.some((each) => each.hasPress) && kind !== "struct" && kind !== "unpredicted" && kind !== "serverOnly")
    throw new SchemaError(`${lead} it cannot hold a t.press(), which needs a fixed place. Move the press to a struct.`);
  if (extent.depth > MAX_DEPTH) throw new SchemaError(`${lead} schemas nest at most ${MAX_DEPTH} deep. Flatten it.`);
  if (extent.parts > MAX_PARTS) {
    throw new SchemaError(`${lead} a schema has at most ${MAX_PARTS} parts. Use t.list() for what repeats.`);
  }
  if (extent.values > MAX_VALUES) {
    throw new SchemaError(
      `${lead} it could hold ${extent.values} values, and the limit is ${MAX_VALUES}. Lower a length.`,
    );
  }
}

function child(call: string, value: unknown, name?: string): void {
  if (isSchema(value)) return;
  let fix = "Use a builder, such as t.int(0, 100).";
  if (typeof value === "function") fix = "Call the builder: t.bool(), not t.bool.";
  else if (Array.isArray(value)) fix = "Use t.list(item, maxLength) or t.enum([...]).";
  else if (typeof value === "object" && value !== null) fix = "Wrap it in t.struct({...}).";
  const what = name === undefined ? "its argument" : `field ${describe(name)}`;
  throw new SchemaError(`${call}: ${what} is ${describe(value)}, not a schema. ${fix}`);
}

function whole(call: string, name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new SchemaError(`${call}: ${name} is ${describe(value)}. Give an integer from ${min} to ${max}.`);
}

function checkRange(call: string, min: number, max: number): void {
  if (!Number.isFinite(min) || !Number.isFinite(max)) {
    throw new SchemaError(`${call}: the range is ${describe(min)} to ${describe(max)}. Give two finite numbers.`);
  }
  if (min > max) throw new SchemaError(`${call}: min ${min} is above max ${max}. Swap them.`);
}

function int(min: number, max: number): void {
  checkRange("t.int", min, max);
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max) || max - min > MAX_STEPS) {
    const fix = "Use t.fixed() for fractions, or t.f64() for a wider range.";
    throw new SchemaError(`t.int(${min}, ${max}): the ends must be safe integers at most 32 bits apart. ${fix}`);
  }
}

function fixed(min: number, max: number, step: number): void {
  checkRange("t.fixed", min, max);
  if (!Number.isFinite(step)) throw new SchemaError(`t.fixed: step is ${describe(step)}. Give a number such as 0.01.`);
  const refusal = (reason: string): SchemaError => new SchemaError(`t.fixed(${min}, ${max}, ${step}): ${reason}`);
  if (step <= 0) throw refusal("step must be above 0. Give the smallest difference that matters, such as 0.01.");
  if (step < MIN_STEP || step > MAX_STEP) throw refusal(`step must be from ${MIN_STEP} to ${MAX_STEP}. Use t.f64().`);
  const span = (max - min) / step;
  const steps = roundEven(span);
  const reach = Math.max(-min, max);
  if (!(steps <= MAX_STEPS))
    throw refusal("this needs more than 32 bits. Use a larger step, a smaller range or t.f64().");
  if (reach / step > MAX_STEPS_FROM_ZERO) {
    throw refusal("the step is too fine for numbers this large. Use a larger step or a range nearer 0.");
  }
  if (!isWhole(span, (2 * reach) / step) || (steps === 0 && min !== max)) {
    const reachable = Number((min + Math.ceil(span) * step).toPrecision(15));
    throw refusal(
      `whole steps from min never land on max. Use a max of ${reachable}, or a step that divides the range.`,
    );
  }
}

function enumeration(members: readonly string[], most: number): void {
  if (!Array.isArray(members) || members.length === 0 || members.length > most) {
    throw new SchemaError(`t.enum: it needs an array of 1 to ${most} strings, such as t.enum(["idle", "run"]).`);
  }
  const seen = new Set<string>();
  for (const member of members) {
    if (typeof member !== "string") throw new SchemaError(`t.enum: ${describe(member)} is no string. Quote it.`);
    if (seen.has(member)) throw new SchemaError(`t.enum: ${describe(member)} is listed twice. Remove one.`);
    seen.add(member);
  }
}

function struct(fields: unknown): void {
  if (typeof fields !== "object" || fields === null || Array.isArray(fields) || isSchema(fields)) {
    throw new SchemaError("t.struct: it needs an object of named schemas, such as t.struct({ alive: t.bool() }).");
  }
  // In an object literal, `__proto__: x` sets the prototype and makes no key.
  if (Object.hasOwn(fields, "__proto__") || isSchema(Object.getPrototypeOf(fields))) {
    throw new SchemaError('t.struct: "__proto__" cannot be a field of a plain object. Rename it.');
  }
}

function keyedItem(call: string, node: SchemaNode, key: string): void {
  if (node.ownerOnly)
    throw new SchemaError(`${call}: t.ownerOnly is for its fields. To hide it whole, use visibility.`);
  if (node.kind === "union") return;
  if (node.kind !== "struct") throw new SchemaError(`${call}: it must be given a struct. Wrap it in t.struct({...}).`);
  if (node.fields.some((field) => field.name === key)) {
    throw new SchemaError(`${call}: "${key}" is added for you and is read-only. Remove or rename that field.`);
  }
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
    if (node.class !== undefined) instance(node.class, { kind: member });
  }
}

function instance(type: Class, fields: Readonly<Record<string, unknown>>): void {
  if (typeof type !== "function" || typeof type.prototype !== "object" || type.prototype === null)
    refuse("instance", `its first argument is ${describe(type)}, not a class. Write t.instance(Vec, { x: t.f32() }).`);
  if (typeof fields !== "object" || fields === null || Array.isArray(fields) || isSchema(fields))
    refuse("instance", "it needs an object of named schemas after the class, such as { x: t.f32() }.");
  for (const [name, field] of Object.entries(fields)) {
    if (!isSchema(field))
      refuse(
        "instance",
        `field ${describe(name)} is ${describe(field)}, not a schema. Use a builder, such as t.f32().`,
      );
  }
  for (let at = type.prototype; at !== null && Object.getPrototypeOf(at) !== null; at = Object.getPrototypeOf(at)) {
    const source = Object.hasOwn(at, "constructor") ? Function.prototype.toString.call(at.constructor) : "";
    if (source.endsWith("{ [native code] }")) {
      const { name } = at.constructor;
      refuse("instance", `the data of ${name} is not in fields. Use ${BUILT_INS[name] ?? "a class of your own"}.`);
    }
    const hidden = /\bthis\.(#[\p{ID_Continue}$]+)/u.exec(source)?.[1];
    if (hidden !== undefined) {
      const fix = "Make it an ordinary member: TypeScript's `private` will do.";
      refuse("instance", `${type.name} has the private member ${hidden}, which no copy can have. ${fix}`);
    }
    for (const name of Object.keys(fields)) {
      const found = Object.getOwnPropertyDescriptor(at, name);
      if (found === undefined || (found.writable && typeof found.value !== "function")) continue;
      const what = found.get || found.set ? "an accessor" : found.writable ? "a method" : "read-only";
      refuse("instance", `${describe(name)} of ${type.name} is ${what}. List the ordinary fields that hold its data.`);
    }
  }
}

export const checks = {
  container,
  child,
  whole,
  int,
  fixed,
  enum: enumeration,
  struct,
  keyedItem,
  key,
  union,
  instance,
  nameMisfits,
};
