import { UsageError } from "../../node/usage-error.js";
import { isRecord, refuseUnknownKeys, show } from "../../node/values.js";
import type { SchemaNode } from "../../schema/node.js";

/** The legend is one line under the game, so a label must be short. */
const MAX_LABEL_LENGTH = 40;

/** By field of an input: what the legend of `tickproof play` calls it. */
export type ControlLabels<Input> = {
  readonly [Field in keyof Input]?: string | LabelsWithin<NonNullable<Input[Field]>>;
};

/** A number has a label for each direction, an enum or a set has one for each member, and a struct for each field. */
type LabelsWithin<Value> = [Value] extends [number]
  ? readonly [less: string, more: string]
  : [Value] extends [string]
    ? { readonly [Member in Value]?: string }
    : [Value] extends [ReadonlySet<infer Item extends string>]
      ? { readonly [Member in Item]?: string }
      : [Value] extends [object]
        ? ControlLabels<Value>
        : never;

/** Throws at the first label that does not fit the input's schema. */
export function checkControlLabels(labels: unknown, node: SchemaNode, path = "controlLabels"): void {
  if (labels === undefined) return;
  if ("inner" in node && node.inner) checkControlLabels(labels, node.inner, path);
  else if (isRecord(labels) && node.kind === "struct") {
    const names = node.fields.map(({ name }) => name);
    refuseUnknownKeys(labels, names, `${path}: the input has no field`);
    for (const field of node.fields)
      if (Object.hasOwn(labels, field.name))
        checkControlLabels(labels[field.name], field.node, `${path}.${field.name}`);
  } else if (isRecord(labels) && membersOf(node).length > 0) {
    refuseUnknownKeys(labels, membersOf(node), `${path} has no member`);
    for (const [member, label] of Object.entries(labels))
      if (label !== undefined) checkText(label, `${path}.${member}`);
  } else if (Array.isArray(labels) && labels.length === 2 && isNumber(node)) {
    for (const [index, label] of labels.entries()) checkText(label, `${path}[${index}]`);
  } else checkText(labels, path, otherFormOf(node));
}

function checkText(label: unknown, path: string, otherForm = ""): void {
  if (typeof label === "string" && label.trim() !== "" && label.length <= MAX_LABEL_LENGTH) return;
  throw new UsageError(
    `${path} is ${show(label)}. It must be a text of 1 to ${MAX_LABEL_LENGTH} characters${otherForm}.`,
  );
}

function otherFormOf(node: SchemaNode): string {
  if (isNumber(node)) return ', or one for each direction, such as ["left", "right"]';
  if (node.kind === "struct") return ", or an object with one for each field";
  return membersOf(node).length > 0 ? ", or an object with one for each member" : "";
}

function isNumber({ kind }: SchemaNode): boolean {
  return ["int", "fixed", "f32", "f64", "angle"].includes(kind);
}

function membersOf(node: SchemaNode): readonly string[] {
  const listed = node.kind === "set" ? node.item : node;
  return listed.kind === "enum" ? listed.members : [];
}
