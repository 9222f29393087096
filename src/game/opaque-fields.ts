import type { OpaqueMethods, SchemaNode } from "../schema/node.js";

/** A `t.opaque` of the world. `keys` lead from the world to the struct that has it. */
export interface OpaqueField {
  readonly keys: readonly string[];
  readonly name: string;
  /** Such as "world.physics". */
  readonly path: string;
  readonly methods: OpaqueMethods<unknown>;
}

/** Those to which structs alone lead. */
export function opaqueFieldsOf(node: SchemaNode, keys: readonly string[] = []): OpaqueField[] {
  if (node.kind !== "struct") return [];
  return node.fields.flatMap(({ name, node: field }) =>
    field.kind === "opaque"
      ? { keys, name, path: ["world", ...keys, name].join("."), methods: field.methods }
      : opaqueFieldsOf(field, [...keys, name]),
  );
}
