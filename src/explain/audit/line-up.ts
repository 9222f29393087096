import type { SchemaNode } from "../../schema/t.js";

/** Adds a value's objects to a list, in the order of its schema. A value of another shape adds what can be found. */
export type LineUp = (value: unknown, into: object[]) => void;

/** It passes over scalars by the schema, which makes it far quicker than a walk of every key. Undefined for a scalar. */
export function lineUpOf(node: SchemaNode): LineUp | undefined {
  if ("inner" in node) return node.inner === null ? undefined : lineUpOf(node.inner);
  if (node.kind === "list" || node.kind === "keyed") {
    const item = lineUpOf(node.item);
    return (value, into) => {
      if (!Array.isArray(value)) return;
      into.push(value);
      if (item !== undefined) for (let index = 0; index < value.length; index++) item(value[index], into);
    };
  }
  if (node.kind !== "struct") return undefined;
  const fields = node.fields.flatMap(({ name, node: field }) => {
    const lineUp = lineUpOf(field);
    return lineUp === undefined ? [] : [{ name, lineUp }];
  });
  return (value, into) => {
    if (typeof value !== "object" || value === null) return;
    into.push(value);
    for (const { name, lineUp } of fields) lineUp((value as Record<string, unknown>)[name], into);
  };
}

/** Whether `after` is `before` with nothing but some left out. Then it holds no new object, and none twice. */
export function isThinnedFrom(before: readonly object[], after: readonly object[]): boolean {
  let at = 0;
  for (const object of after) {
    while (at < before.length && before[at] !== object) at++;
    if (at++ >= before.length) return false;
  }
  return true;
}
