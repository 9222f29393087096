import { compile } from "../schema/compile.js";
import { isStructLike } from "../schema/struct.js";
import { type SchemaNode, schemaOf } from "../schema/t.js";
import { nodesIn } from "../schema/walk.js";

/** An item of a `t.entities` list. */
export interface Entity {
  readonly id: number;
}

/** An entity that `move` made for a list of the world, which it may not write itself. */
export interface Creation {
  readonly seat: number;
  /** The keys that lead from the world to the list. */
  readonly path: readonly string[];
  readonly entity: Entity;
}

/** One kind of entity: its fields without the id, and what makes a blank one. */
export interface EntityShape {
  readonly names: readonly string[];
  readonly create: () => unknown;
}

/** Every kind of entity that a schema holds as a plain struct. */
export function entityShapesOf(node: SchemaNode): EntityShape[] {
  return nodesIn(node).flatMap((list) => {
    if (list.kind !== "keyed" || list.key !== "id") return [];
    // An instance must keep the class that it was given, and the fields of a union do not say which variant it is.
    if (list.item.kind !== "struct" || list.item.class) return [];
    const names = list.item.fields.map(({ name }) => name).filter((name) => name !== "id");
    return { names, create: compile(schemaOf(list.item)).create };
  });
}

/**
 * A new entity, which shares no object with `fields`. Where those fit a kind it has the very shape of the others in
 * its list: one object of another would slow all code that walks the list, for good.
 */
export function makeEntity(shapes: readonly EntityShape[], fields: object, id: number): Entity {
  const given = Object.keys(fields ?? {});
  const shape = shapes.find(
    ({ names }) => names.length === given.length && names.every((name) => given.includes(name)),
  );
  if (shape === undefined || Object.getPrototypeOf(fields) !== Object.prototype)
    return Object.assign(detach(fields ?? {}), { id });
  const entity = shape.create() as Record<string, unknown> & { id: number };
  for (const name of given) entity[name] = detach((fields as Record<string, unknown>)[name]);
  entity.id = id;
  return entity;
}

/** Adds an entity where its id belongs. */
export function insertEntity(list: Entity[], entity: Entity): void {
  let index = list.length;
  while (index > 0 && (list[index - 1] as Entity).id > entity.id) index--;
  list.splice(index, 0, entity);
}

/** The keys that lead from `holder` to `list` through structs, if any do. */
export function pathTo(holder: unknown, list: unknown): string[] | undefined {
  if (holder === list) return [];
  if (!isStructLike(holder) || holder instanceof Uint8Array) return undefined;
  for (const [key, value] of Object.entries(holder)) {
    const rest = pathTo(value, list);
    if (rest !== undefined) return [key, ...rest];
  }
  return undefined;
}

/** Whether `holder`, or any object inside it, passes a test. */
export function holds(holder: unknown, test: (object: object) => boolean): boolean {
  if (typeof holder !== "object" || holder === null || holder instanceof Uint8Array) return false;
  return (
    test(holder) || Object.values(holder instanceof Map ? [...holder] : holder).some((value) => holds(value, test))
  );
}

/** Deeper than any schema may be, so that only a cycle gets here. */
const MAX_COPY_DEPTH = 64;

/** A copy of a value that shares no object with it. */
function detach<T>(value: T, depth = 0): T {
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_COPY_DEPTH) throw new TypeError("ctx.create was given fields that contain themselves.");
  if (Array.isArray(value)) return value.map((item) => detach(item, depth + 1)) as T;
  if (value instanceof Map) return new Map(detach([...value], depth)) as T;
  if (value instanceof Set) return new Set(value) as T;
  if (value instanceof Uint8Array) return new Uint8Array(value) as T;
  const copy = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, detach(item, depth + 1)]));
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(value));
}
