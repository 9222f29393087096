import type { ItemNode, SchemaNode } from "../schema/t.js";

/** A `t.entities` list that has a fixed place in the world. */
export interface EntityList {
  /** Such as "map.doors". */
  readonly name: string;
  readonly keys: readonly string[];
  readonly item: ItemNode;
  readonly maxLength: number;
}

/** The lists that are reached through structs alone. Those that are for the server only are left out. */
export function entityListsOf(node: SchemaNode, keys: readonly string[] = []): EntityList[] {
  if (node.kind === "unpredicted") return entityListsOf(node.inner, keys);
  if (node.kind === "struct") return node.fields.flatMap((field) => entityListsOf(field.node, [...keys, field.name]));
  return node.kind === "keyed" ? [{ name: keys.join("."), keys, item: node.item, maxLength: node.maxLength }] : [];
}
