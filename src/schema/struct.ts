import { describe } from "../text/describe.js";
import { didYouMean } from "../text/nearest.js";
import type { BitWriter } from "./bits.js";
import { MAX_FAULTS, mismatch, prefixPaths, report, type ValueFault } from "./faults.js";
import type { Field } from "./node.js";
import type { Part } from "./part.js";

/** The value of a struct. */
export type Fields = Record<string, unknown>;

/** A field with its operations. */
export interface StructMember extends Field {
  readonly part: Part;
}

/** The operations of a struct, which a back end supplies. */
export type StructOps = Omit<Part<Fields>, "maxBits" | "precision">;

/** The walks over a keyed list that every tick makes. They give the same results as those that all lists share. */
export interface KeyedWalks extends Pick<Part<unknown[]>, "clone" | "copy" | "equal" | "hash"> {
  /** Writes `count` items against those of `base`, from `i` and `j` on. It stops at two keys that differ, and returns false. */
  encodeKept(w: BitWriter, list: unknown[], i: number, base: unknown[], j: number, count: number): boolean;
  /** Makes a `settle` for lists that have no fault and are in order. It hands any other to `thorough`. */
  settling(thorough: Part<unknown[]>["settle"], maxLength: number): Part<unknown[]>["settle"];
}

/** One way to build the operations that touch fields by name. All back ends give the same results. */
export interface BackEnd {
  struct(members: readonly StructMember[]): StructOps;
  getter(key: "id" | "seat"): (item: unknown) => number;
  keyed?(item: Part, key: "id" | "seat"): KeyedWalks;
}

/** Whether a value can be read as a struct. */
export function isStructLike(raw: unknown): raw is Fields {
  return typeof raw === "object" && raw !== null && !Array.isArray(raw);
}

/** Whether every object seems to have this field, as with `constructor`, so that only an own one counts. */
export function isInherited(name: string): boolean {
  return name in Object.prototype;
}

/** Makes the function that reports each property which the struct lacks. */
export function strayFinder(members: readonly StructMember[]): (raw: Fields, faults: ValueFault[]) => void {
  const names = new Set(members.map((member) => member.name));
  return (raw, faults) => {
    for (const name in raw) {
      if (names.has(name) || !Object.hasOwn(raw, name)) continue;
      if (faults.length >= MAX_FAULTS) return;
      const message = `The schema has no field ${describe(name)}, so it is never saved or sent.`;
      report(faults, "not-in-schema", `.${name}`, message + (didYouMean(name, names) || " Add it or stop setting it."));
    }
  };
}

function loopingStruct(members: readonly StructMember[]): StructOps {
  const findStrays = strayFinder(members);
  const inherited = new Set(members.map((member) => member.name).filter(isInherited));
  const comparing = (op: "equal" | "equalPredicted" | "equalUnpredicted") => (a: Fields, b: Fields) => {
    for (const { name, part } of members) if (!part[op](a[name], b[name])) return false;
    return true;
  };
  const updating = (op: "copy" | "copyVisible" | "carryPresses") => (into: Fields, from: Fields) => {
    for (const { name, part } of members) into[name] = part[op](into[name], from[name]);
    return into;
  };
  const create = (): Fields => {
    const result: Fields = {};
    for (const { name, part } of members) result[name] = part.create();
    return result;
  };
  const equal = comparing("equal");
  const copy = updating("copy");
  return {
    create,
    clone: (value) => copy(create(), value),
    copy,
    copyVisible: updating("copyVisible"),
    equal,
    equalPredicted: comparing("equalPredicted"),
    equalUnpredicted: comparing("equalUnpredicted"),
    hash(value, h) {
      let result = h;
      for (const { name, part } of members) result = part.hash(value[name], result);
      return result;
    },
    settle(into, raw, faults) {
      if (!isStructLike(raw)) {
        mismatch(faults, "an object", raw);
        return copy(into, create());
      }
      for (const { name, part } of members) {
        const known = faults.length;
        const field = inherited.has(name) && !Object.hasOwn(raw, name) ? undefined : raw[name];
        into[name] = part.settle(into[name], field, faults);
        if (faults.length !== known) prefixPaths(faults, known, `.${name}`);
      }
      findStrays(raw, faults);
      return into;
    },
    encode(w, value, base) {
      const changed = !equal(value, base);
      w.bool(changed);
      if (changed) for (const { name, part } of members) part.encode(w, value[name], base[name]);
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      for (const { name, part } of members) into[name] = part.decode(r, into[name], base[name]);
      return into;
    },
    clearPresses(value) {
      for (const { name, part } of members) value[name] = part.clearPresses(value[name]);
      return value;
    },
    carryPresses: updating("carryPresses"),
    lerp(into, a, b, alpha) {
      for (const { name, part } of members) into[name] = part.lerp(into[name], a[name], b[name], alpha);
      return into;
    },
    distanceSquared(a, b) {
      let sum = 0;
      for (const { name, part } of members) sum += part.distanceSquared(a[name], b[name]);
      return sum;
    },
  };
}

/** The back end that loops over field names, for where code cannot be generated. */
export const looping: BackEnd = {
  struct: loopingStruct,
  getter: (key) => (item) => (item as Fields)[key] as number,
};
