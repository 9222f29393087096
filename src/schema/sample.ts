import { angleGrid, gridValue } from "./grid.js";
import { type Grid, nodeOf, type Schema, type SchemaNode, type Variant } from "./node.js";
import type { Fields } from "./struct.js";

/** Floats have no range of their own; these stay small enough for a rule to do sums with. */
const FLOAT_REACH = 1000;
/** Ids are mostly neighbours, with some gaps of the size that lies between two players' ids. */
const ID_GAP = 2 ** 22;
/** As long as the longest string. */
const MAX_BYTES = 65_536;

function draw(node: SchemaNode, random: () => number): unknown {
  const upTo = (max: number): number => Math.min(max, Math.floor(random() * (max + 1)));
  const onGrid = (grid: Grid): number => gridValue(grid, grid.first + upTo(grid.last - grid.first));
  const times = <T>(max: number, make: () => T): T[] => Array.from({ length: upTo(max) }, make);
  switch (node.kind) {
    case "bool":
      return random() < 0.5;
    case "int":
    case "seat":
      return node.min + upTo(node.max - node.min);
    case "id":
      return upTo(ID_GAP);
    case "fixed":
      return onGrid(node);
    case "angle":
      return onGrid(angleGrid(node.bits));
    case "f32":
      return Math.fround((random() * 2 - 1) * FLOAT_REACH);
    case "f64":
      return (random() * 2 - 1) * FLOAT_REACH;
    case "enum":
      return node.members[upTo(node.members.length - 1)];
    case "string":
      return times(node.maxLength, () => String.fromCharCode(97 + upTo(25))).join("");
    case "opaque":
      return null;
    case "press":
    case "optional":
      if (node.inner === null) return random() < 0.5;
      return random() < 0.5 ? null : draw(node.inner, random);
    case "unpredicted":
    case "serverOnly":
      return draw(node.inner, random);
    case "struct":
      return Object.assign(
        node.class ? Object.create(node.class.prototype) : {},
        Object.fromEntries(node.fields.map((field) => [field.name, draw(field.node, random)])),
      );
    case "union":
      return draw((node.variants[upTo(node.variants.length - 1)] as Variant).node, random);
    case "bytes":
      return Uint8Array.from(times(Math.min(node.maxLength, MAX_BYTES), () => upTo(255)));
    case "set":
      return new Set(times(node.maxLength, () => draw(node.item, random)));
    case "map":
    case "record": {
      const entries = times(node.maxLength, () => [draw(node.keyNode, random), draw(node.item, random)] as const);
      return node.kind === "map" ? new Map(entries) : Object.fromEntries(entries);
    }
    case "list":
      return times(node.maxLength, () => draw(node.item, random));
    case "keyed": {
      const items = times(node.maxLength, () => draw(node.item, random) as Fields);
      let spareSeats = node.maxLength - items.length;
      let key = -1;
      for (const item of items) {
        const gap = node.key === "seat" ? upTo(Math.min(1, spareSeats)) : random() < 0.1 ? ID_GAP : upTo(1);
        spareSeats -= gap;
        key += 1 + gap;
        item[node.key] = key;
      }
      return items;
    }
  }
}

/** A random valid value. `random` returns numbers from 0 up to 1. */
export function sample<T>(schema: Schema<T>, random: () => number): T {
  return draw(nodeOf(schema), random) as T;
}
