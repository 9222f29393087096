import { containerOf, entrySegment, type Key } from "../../../schema/containers.js";
import { generalPath } from "../../../schema/diff.js";
import type { CollectionNode } from "../../../schema/node.js";
import { keySegment } from "../../../schema/path.js";
import type { SchemaNode } from "../../../schema/t.js";
import { unwrapped } from "../../../schema/walk.js";
import type { Call } from "../../../simulate/call.js";
import { joinPath } from "../../../simulate/contexts.js";
import { targetPath } from "../../machine/places.js";

type Fields = Record<string | number, unknown>;

/** One fixed-point number or angle of a schema. */
export interface Stepped {
  readonly kind: "number";
  readonly step: number;
  /** Its path, with `*` for each position, seat and id. */
  readonly general: string;
}

/** Told of `holder[key]`, and what it was before the call. `path` works only until it returns. */
export type Visit = (holder: Fields, key: string | number, before: number, kind: Stepped, path: () => string) => void;

/** A schema, with all left out that leads to no such number. */
type FieldPlan =
  | Stepped
  | { readonly kind: "struct"; readonly fields: readonly { readonly name: string; readonly plan: FieldPlan }[] }
  | { readonly kind: "list"; readonly item: FieldPlan; readonly key: "id" | "seat" | null }
  | { readonly kind: "union"; readonly variants: ReadonlyMap<unknown, FieldPlan | undefined> }
  | { readonly kind: "entries"; readonly item: FieldPlan; readonly node: CollectionNode };

function planOf(wrapped: SchemaNode, path: string): FieldPlan | undefined {
  const node = unwrapped(wrapped);
  if (node.kind === "fixed" || node.kind === "angle") {
    const step = node.kind === "fixed" ? node.step : (2 * Math.PI) / 2 ** node.bits;
    return { kind: "number", step, general: generalPath(path) };
  }
  if (node.kind === "list" || node.kind === "keyed") {
    const item = planOf(node.item, `${path}[*]`);
    return item && { kind: "list", item, key: node.kind === "keyed" ? node.key : null };
  }
  if (node.kind === "map" || node.kind === "record") {
    const item = planOf(node.item, `${path}[*]`);
    return item && { kind: "entries", item, node };
  }
  if (node.kind === "union") {
    const variants = new Map(node.variants.map(({ name, node: variant }) => [name, planOf(variant, path)]));
    return [...variants.values()].some(Boolean) ? { kind: "union", variants } : undefined;
  }
  if (node.kind !== "struct") return undefined;
  const fields = node.fields.flatMap(({ name, node: field }) => {
    const plan = planOf(field, joinPath(path, name));
    return plan === undefined ? [] : [{ name, plan }];
  });
  return fields.length === 0 ? undefined : { kind: "struct", fields };
}

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;

/** Finds the fixed-point numbers and angles that both a call's settled value and its raw one have. */
export class SteppedNumbers {
  readonly #plan: FieldPlan | undefined;
  /** The way to the value in hand, as names, positions and keys, and which key each is. Few paths are ever spelt out. */
  readonly #trail: Key[] = [];
  readonly #keys: ("id" | "seat" | "entry" | null)[] = [];
  #depth = 0;
  #call!: Call;
  #visit!: Visit;
  #all = false;

  constructor(node: SchemaNode, root: string) {
    this.#plan = planOf(node, root);
  }

  /** Visits `all` of them, or else at least those that the call changed. */
  walk(call: Call, visit: Visit, all: boolean): void {
    this.#call = call;
    this.#visit = visit;
    this.#all = all;
    if (this.#plan !== undefined) this.#inside(this.#plan, call.before, call.target, 0);
  }

  readonly #path = (): string =>
    this.#trail.slice(0, this.#depth).reduce((path: string, segment, depth) => {
      const key = this.#keys[depth];
      if (key === "entry") return path + entrySegment(segment);
      return joinPath(path, typeof segment === "number" ? keySegment(key ?? "seat", segment) : String(segment));
    }, targetPath(this.#call));

  #inside(plan: FieldPlan, before: unknown, raw: unknown, depth: number): void {
    if (plan.kind === "number" || !isObject(before) || !isObject(raw)) return;
    if (plan.kind === "struct") {
      for (const { name, plan: field } of plan.fields) {
        const was = before[name];
        if (!this.#all && was === raw[name]) continue;
        this.#keys[depth] = null;
        this.#trail[depth] = name;
        this.#member(field, raw, name, was, depth + 1);
      }
      return;
    }
    if (plan.kind === "union") {
      const variant = before.kind === raw.kind ? plan.variants.get(raw.kind) : undefined;
      if (variant !== undefined) this.#inside(variant, before, raw, depth);
      return;
    }
    if (plan.kind === "entries") {
      this.#entries(plan.node, plan.item, before, raw, depth);
      return;
    }
    const { item, key } = plan;
    const items = before as unknown as Fields[];
    const length = key === null ? items.length : Array.isArray(raw) ? raw.length : 0;
    let byKey: Map<unknown, Fields> | undefined;
    for (let index = 0; index < length; index++) {
      let was = items[index];
      if (key !== null) {
        const wanted = (raw[index] as Fields | undefined)?.[key];
        if (was?.[key] !== wanted) {
          byKey ??= new Map(items.map((one) => [one[key], one]));
          was = byKey.get(wanted);
        }
      }
      if (was === undefined) continue;
      this.#keys[depth] = key;
      this.#trail[depth] = key === null ? index : (was[key] as number);
      this.#member(item, raw, index, was, depth + 1);
    }
  }

  #entries(node: CollectionNode, item: FieldPlan, before: Fields, raw: Fields, depth: number): void {
    if (raw instanceof Map !== (node.kind === "map")) return;
    const { keys, get, set } = containerOf(node);
    for (const key of keys(before)) {
      const value = get(raw, key);
      const holder = { value };
      this.#keys[depth] = "entry";
      this.#trail[depth] = key;
      this.#member(item, holder, "value", get(before, key), depth + 1);
      if (!Object.is(holder.value, value)) set(raw, key, holder.value);
    }
  }

  #member(plan: FieldPlan, holder: Fields, key: string | number, was: unknown, depth: number): void {
    if (plan.kind !== "number") this.#inside(plan, was, holder[key], depth);
    else if (typeof was === "number" && typeof holder[key] === "number") {
      this.#depth = depth;
      this.#visit(holder, key, was, plan, this.#path);
    }
  }
}
