import { fixedGrid } from "./grid.js";
import {
  type Class,
  type Extent,
  type Field,
  type Infer,
  type ItemNode,
  nodeOf,
  type OpaqueMethods,
  type Schema,
  type SchemaNode,
  type Shape,
  type StructNode,
  schemaOf,
} from "./node.js";
import { vetting } from "./vet.js";

export type { DeepReadonly, Field, Infer, ItemNode, Schema, SchemaNode, StructNode } from "./node.js";
export { isSchema, nodeOf, SchemaError, schemaOf } from "./node.js";

/** Seats are numbered from 0 to one less than this. */
export const MAX_SEATS = 256;
const MAX_LENGTH = 65_536;
const MAX_BYTES = 2 ** 23;

type Key = string | number | boolean;
/** An instance keeps its own type, and a plain object shows `kind` among its fields. */
type Tagged<K, T> =
  T extends Record<string, unknown> ? { [P in keyof ({ kind: K } & T)]: ({ kind: K } & T)[P] } : T & { kind: K };
type OneOf<M> = { [K in keyof M]: Tagged<`${K & (string | number)}`, Infer<M[K]>> }[keyof M];
/** A field that the class declares must fit its type there. Others may be private. */
type FieldsOf<T> = { readonly [K in keyof T]?: Schema<T[K]> } & Record<string, Schema>;
/** A record with an enum for its keys need not have them all. */
type RecordOf<K extends string | number, V> = string extends K
  ? Record<K, V>
  : number extends K
    ? Record<K, V>
    : Partial<Record<K, V>>;

function leaf<T>(shape: Shape, values = 1): Schema<T> {
  const extent: Extent = { depth: 1, parts: 1, values, hasPress: shape.kind === "press" };
  return schemaOf(Object.freeze(Object.assign(shape, extent)));
}

/** Makes a container of `copies` of its children. If they do not fit, it throws an error that starts with `lead`. */
export function branch<T>(lead: string, shape: Shape, children: readonly SchemaNode[], copies = 1): Schema<T> {
  const extent = { depth: 1, parts: 1, values: 1, hasPress: shape.kind === "press" };
  for (const child of children) {
    extent.depth = Math.max(extent.depth, child.depth + 1);
    extent.parts += child.parts;
    extent.values += child.values * copies;
    extent.hasPress ||= child.hasPress;
  }
  vetting()?.container(lead, shape, children, extent);
  return schemaOf(Object.freeze(Object.assign(shape, extent)));
}

function child(call: string, value: unknown, name?: string): SchemaNode {
  vetting()?.child(call, value, name);
  return nodeOf(value as Schema);
}

function whole(call: string, name: string, value: number, min: number, max: number): number {
  vetting()?.whole(call, name, value, min, max);
  return value + 0;
}

function wrap<T>(call: string, kind: "press" | "optional" | "unpredicted" | "serverOnly", value: Schema): Schema<T> {
  const inner = child(call, value);
  return branch(`${call}:`, { kind, inner }, [inner]);
}

function structOf<T>(call: string, fields: Field[], type?: Class): Schema<T> {
  const children = fields.map((field) => Object.freeze(field).node);
  return branch(`${call}:`, { kind: "struct", fields: Object.freeze(fields), ...(type && { class: type }) }, children);
}

function unionOf<T>(call: string, members: readonly Field[], tag: (member: Field) => Schema): Schema<T> {
  const variants = members.map((member) => ({ name: member.name, node: nodeOf(tag(member)) as StructNode }));
  const children = variants.map(({ node }) => node);
  return branch(`${call}:`, { kind: "union", variants }, children);
}

function collection<T>(kind: "map" | "set" | "record", key: Schema, value: Schema, max: number): Schema<T> {
  const call = `t.${kind}`;
  const [keyNode, item] = [child(call, key), child(call, value)];
  vetting()?.key(kind, keyNode);
  const maxLength = whole(call, "max", max, 1, MAX_LENGTH);
  return branch(`${call}:`, { kind, keyNode, item, maxLength }, kind === "set" ? [item] : [keyNode, item], max);
}

function withKey<T>(call: string, item: Schema, key: "id" | "seat"): Schema<T> {
  const node = child(call, item) as ItemNode;
  vetting()?.keyedItem(call, node, key);
  if (node.kind === "union")
    return unionOf(call, node.variants, (variant) => withKey(call, schemaOf(variant.node), key));
  const field = { name: key, node: nodeOf(key === "id" ? leaf({ kind: "id" }) : seat()) };
  return structOf(call, [field, ...node.fields], node.class);
}

function keyed<T>(call: string, struct: Schema, key: "id" | "seat", maxLength: number): Schema<T> {
  const item = nodeOf(withKey(call, struct, key)) as ItemNode;
  return branch(`${call}:`, { kind: "keyed", key, item, maxLength }, [item], maxLength);
}

function seat(): Schema<number> {
  return leaf({ kind: "seat", min: 0, max: MAX_SEATS - 1 });
}

function press(): Schema<boolean>;
function press<T>(value: Schema<T>): Schema<T | null>;
function press(...value: Schema[]): Schema {
  return value.length === 0 ? leaf({ kind: "press", inner: null }) : wrap("t.press", "press", value[0] as Schema);
}

/** The schema builders. Each throws a `SchemaError` if its arguments are impossible. */
export const t = {
  /** True or false. */
  bool: (): Schema<boolean> => leaf({ kind: "bool" }),

  /** True for exactly one input. Given a schema, it holds a value for that input and is otherwise null. */
  press,

  /** An integer from `min` to `max`, both included. */
  int(min: number, max: number): Schema<number> {
    vetting()?.int(min, max);
    return leaf({ kind: "int", min: min + 0, max: max + 0 });
  },

  /** A number from `min` to `max`, rounded to a whole number of steps from `min`. */
  fixed(min: number, max: number, step: number): Schema<number> {
    vetting()?.fixed(min, max, step);
    return leaf({ kind: "fixed", ...fixedGrid(min, max, step) });
  },

  /** Radians, wrapped into -π to π and rounded to one of 2^bits directions. */
  angle: (bits = 16): Schema<number> => leaf({ kind: "angle", bits: whole("t.angle", "bits", bits, 1, 32) }),

  /** A finite number, rounded to single precision. */
  f32: (): Schema<number> => leaf({ kind: "f32" }),

  /** Any finite number. */
  f64: (): Schema<number> => leaf({ kind: "f64" }),

  /** One of the given strings. The first is the default. */
  enum<const M extends string>(members: readonly M[]): Schema<M> {
    vetting()?.enum(members, MAX_LENGTH);
    return leaf({ kind: "enum", members: Object.freeze([...members]) });
  },

  /** A seat number, from 0 to 255. */
  seat,

  /** A string whose `length` is at most `maxLength`. */
  string: (maxLength: number): Schema<string> =>
    leaf({ kind: "string", maxLength: whole("t.string", "maxLength", maxLength, 1, MAX_LENGTH) }, maxLength),

  /** A value, or null. */
  optional: <T>(value: Schema<T>): Schema<T | null> => wrap("t.optional", "optional", value),

  /** An object with exactly these fields. */
  struct<F extends Record<string, Schema>>(fields: F): Schema<{ -readonly [K in keyof F]: Infer<F[K]> }> {
    vetting()?.struct(fields);
    return structOf(
      "t.struct",
      Object.keys(fields).map((name) => ({ name, node: child("t.struct", fields[name], name) })),
    );
  },

  /** An array of at most `maxLength` items, known by position. */
  list<T>(item: Schema<T>, maxLength: number): Schema<T[]> {
    const node = child("t.list", item);
    whole("t.list", "maxLength", maxLength, 1, MAX_LENGTH);
    return branch("t.list:", { kind: "list", item: node, maxLength }, [node], maxLength);
  },

  /** An array of at most `max` structs or unions, each known by a read-only `id` and kept in the order of it. */
  entities: <T extends object>(struct: Schema<T>, max: number): Schema<Array<T & { readonly id: number }>> =>
    keyed("t.entities", struct, "id", whole("t.entities", "max", max, 1, MAX_LENGTH)),

  /** A `Map` of at most `max` entries, in the order of insertion. A key is a string, an enum, a number or a bool. */
  map: <K extends Key, V>(key: Schema<K>, value: Schema<V>, max: number): Schema<Map<K, V>> =>
    collection("map", key, value, max),

  /** A `Set` of at most `max` strings, enum members, numbers or bools, in the order of insertion. */
  set: <K extends Key>(item: Schema<K>, max: number): Schema<Set<K>> => collection("set", item, item, max),

  /** A plain object with at most `max` properties, whose names are strings, enum members or integers. */
  record: <K extends string | number, V>(key: Schema<K>, value: Schema<V>, max: number): Schema<RecordOf<K, V>> =>
    collection("record", key, value, max),

  /** One of several structs, whose name is in the field `kind`. The first is the default. */
  union<M extends Record<string, Schema<object>>>(members: M): Schema<OneOf<M>> {
    vetting()?.union(members);
    return unionOf("t.union", (nodeOf(t.struct(members)) as StructNode).fields, ({ name, node }) => {
      const { fields, class: type } = node as StructNode;
      const tag = { name: "kind", node: nodeOf(t.enum([name])) };
      return structOf("t.union", [tag, ...fields.filter((field) => field.name !== "kind")], type);
    });
  },

  /** A `Uint8Array` of at most `maxLength` bytes. */
  bytes: (maxLength: number): Schema<Uint8Array> =>
    leaf({ kind: "bytes", maxLength: whole("t.bytes", "maxLength", maxLength, 1, MAX_BYTES) }, maxLength),

  /** A struct that has the prototype of a class, and so its methods. Copies are made without the constructor. */
  instance<T extends object>(type: Class<T>, fields: FieldsOf<NoInfer<T>>): Schema<T> {
    vetting()?.instance(type, fields);
    return structOf("t.instance", [...(nodeOf(t.struct(fields)) as StructNode).fields], type);
  },

  /** A field of the world for an object that saves itself as bytes, such as a physics engine's world. */
  opaque: <T>(methods: OpaqueMethods<T>): Schema<T> => leaf({ kind: "opaque", methods }),

  /** A player's field that `move` may read and never write. A change to it is no correction in itself. */
  unpredicted: <T>(value: Schema<T>): Schema<T> => wrap("t.unpredicted", "unpredicted", value),

  /** A field or event that `server` mode never sends. */
  serverOnly: <T>(value: Schema<T>): Schema<T> => wrap("t.serverOnly", "serverOnly", value),

  /** A field of a player, an entity or an event that only its owner is sent. Others see its default. */
  ownerOnly: <T>(value: Schema<T>): Schema<T> =>
    schemaOf(Object.freeze({ ...child("t.ownerOnly", value), ownerOnly: true })),
};

/** The players of a match: like `t.entities`, but known by `seat`. */
export function seated<T>(player: Schema<T>, maxSeats: number): Schema<Array<T & { readonly seat: number }>> {
  return keyed("player", player, "seat", whole("seats", "max", maxSeats, 1, MAX_SEATS));
}

/** One item of `seated`. */
export function withSeat<T>(player: Schema<T>): Schema<T & { readonly seat: number }> {
  return withKey("player", player, "seat");
}
