declare const VALUE: unique symbol;

/** Describes values of type `T`. It is frozen data; the type exists only for the compiler. */
export interface Schema<T = unknown> {
  /** @internal */
  readonly kind: SchemaNode["kind"];
  readonly [VALUE]: T;
}

/** The type of the values that a schema describes. */
export type Infer<S> = S extends Schema<infer T> ? T : never;

/** How a `t.opaque` is copied. Equal objects must save equal bytes. */
export interface OpaqueMethods<T> {
  save(object: T): Uint8Array;
  load(bytes: Uint8Array): T;
  /** Called once for each object that is no longer needed. */
  free?(object: T): void;
}

/** `T` with every property, array, map and set read-only, at any depth. Methods and a `Uint8Array` stay as they are. */
export type DeepReadonly<T> = T extends ((...args: never[]) => unknown) | Uint8Array
  ? T
  : T extends ReadonlyMap<infer K, infer V>
    ? ReadonlyMap<K, DeepReadonly<V>>
    : T extends ReadonlySet<infer K>
      ? ReadonlySet<K>
      : T extends object
        ? { readonly [K in keyof T]: DeepReadonly<T[K]> }
        : T;

/** A class, whatever its constructor takes. */
export type Class<T = object> = abstract new (...args: never[]) => T;

/** Thrown by a builder whose arguments describe no usable schema. */
export class SchemaError extends Error {
  override name = "SchemaError";
}

/** Evenly spaced numbers: `(offset + k * stride) / scale` for each integer `k` from `first` to `last`. */
export interface Grid {
  readonly min: number;
  readonly max: number;
  readonly step: number;
  readonly offset: number;
  readonly stride: number;
  readonly scale: number;
  readonly first: number;
  readonly last: number;
}

/** One named member of a struct. */
export interface Field {
  readonly name: string;
  readonly node: SchemaNode;
}

/** Totals over a schema and all it contains, so that a builder checks its limits without a walk. */
export interface Extent {
  readonly depth: number;
  /** Schemas within, counting a reused one each time. */
  readonly parts: number;
  /** Values within, with every list and string full. */
  readonly values: number;
  readonly hasPress: boolean;
}

/** What is particular to each kind of schema. */
export type Shape =
  | { readonly kind: "bool" | "f32" | "f64" | "id" }
  | { readonly kind: "int" | "seat"; readonly min: number; readonly max: number }
  | ({ readonly kind: "fixed" } & Grid)
  | { readonly kind: "angle"; readonly bits: number }
  | { readonly kind: "enum"; readonly members: readonly string[] }
  | { readonly kind: "string"; readonly maxLength: number }
  | { readonly kind: "opaque"; readonly methods: OpaqueMethods<unknown> }
  | { readonly kind: "press"; readonly inner: SchemaNode | null }
  | { readonly kind: "optional" | "unpredicted" | "serverOnly"; readonly inner: SchemaNode }
  | { readonly kind: "struct"; readonly fields: readonly Field[]; readonly class?: Class }
  | { readonly kind: "union"; readonly variants: readonly Variant[] }
  | { readonly kind: "bytes"; readonly maxLength: number }
  | {
      readonly kind: "map" | "set" | "record";
      readonly keyNode: SchemaNode;
      /** The value of an entry. In a set it is the same node as `keyNode`. */
      readonly item: SchemaNode;
      readonly maxLength: number;
    }
  | { readonly kind: "list"; readonly item: SchemaNode; readonly maxLength: number }
  | { readonly kind: "keyed"; readonly key: "id" | "seat"; readonly item: ItemNode; readonly maxLength: number };

/** A schema as the code that walks it sees it. The `item` of a keyed list includes the key as a field. */
export type SchemaNode = Shape &
  Extent & {
    /** Set by `t.ownerOnly`. It changes who is sent a value, and nothing about the value. */
    readonly ownerOnly?: true;
  };

/** The node of a `t.struct`, or with `class` of a `t.instance`. */
export type StructNode = Extract<SchemaNode, { kind: "struct" }>;

/** One member of a union. Its fields include `kind`, and in a `t.entities` list `id`. */
export interface Variant {
  readonly name: string;
  readonly node: StructNode;
}

/** The node of a `t.union`. */
export type UnionNode = Extract<SchemaNode, { kind: "union" }>;

/** The item of a keyed list. */
export type ItemNode = StructNode | UnionNode;

/** The node of a `t.map`, a `t.set` or a `t.record`. */
export type CollectionNode = Extract<SchemaNode, { keyNode: unknown }>;

/** The nodes whose code a page loads only if its game has one. */
export type RareNode = CollectionNode | UnionNode | Extract<SchemaNode, { kind: "bytes" | "opaque" }>;

/** Opens a schema for walking. */
export function nodeOf(schema: Schema): SchemaNode {
  return schema as unknown as SchemaNode;
}

/** The reverse of `nodeOf`, for compiling a part of a schema. */
export function schemaOf<T = unknown>(node: SchemaNode): Schema<T> {
  return node as unknown as Schema<T>;
}

/** Whether a builder made this. It goes by shape, since the builder may belong to another copy of this module. */
export function isSchema(value: unknown): value is Schema {
  if (typeof value !== "object" || value === null) return false;
  const node = value as Partial<SchemaNode>;
  return Object.hasOwn(node, "kind") && typeof node.depth === "number" && typeof node.parts === "number";
}

export function isRare(node: SchemaNode): node is RareNode {
  return ["map", "set", "record", "union", "bytes", "opaque"].includes(node.kind);
}
