import { WORD_BITS } from "./bits.js";
import { mismatch, prefixPaths } from "./faults.js";
import { stir, stirSource } from "./hash.js";
import { outside, readChange, readIndex, writeIndex } from "./index-code.js";
import { inlineNumber } from "./inline-numbers.js";
import { putSource, throughWriter, writingSource } from "./inline-writer.js";
import type { SchemaNode } from "./node.js";
import { floatView, notFinite } from "./numbers.js";
import { always, hold, keep, same, take, zero } from "./part.js";
import { type BackEnd, isInherited, isStructLike, type StructMember, type StructOps, strayFinder } from "./struct.js";

type Op = Exclude<keyof StructOps, "isSettled">;

/** The next hash as source text, for the kinds of field that need no call. */
function hashSource(node: SchemaNode, value: string): string | undefined {
  if (node.kind === "unpredicted" || node.kind === "serverOnly") return hashSource(node.inner, value);
  if (node.kind === "bool") return stirSource(`${value} ? 1 : 0`);
  if (node.kind === "id") return `(h = ${stirSource(value)}, ${stirSource(`${value} / ${2 ** 32}`)})`;
  return inlineNumber(node)?.hash(value);
}

function isFloat(node: SchemaNode): boolean {
  if (node.kind === "unpredicted" || node.kind === "serverOnly") return isFloat(node.inner);
  return node.kind === "fixed" ? !Number.isInteger(node.step) : ["angle", "f32", "f64"].includes(node.kind);
}

/** Each operation's statements for one field. `constants` gathers the child functions that they call. */
function fieldSource({ name, node, part }: StructMember, index: number, constants: Set<string>): Record<Op, string> {
  // A name is user text, so it enters the source only as a JSON string.
  const quoted = JSON.stringify(name);
  const [into, a, b, raw] = [`into[${quoted}]`, `a[${quoted}]`, `b[${quoted}]`, `raw[${quoted}]`];
  const number = inlineNumber(node);
  const isBool = node.kind === "bool";
  const isKey = node.kind === "id";
  const call = (op: Op, args: string): string => {
    constants.add(`const ${op}${index} = members[${index}].part.${op};`);
    return `${op}${index}(${args})`;
  };
  const compare = (op: Op): string => {
    if (part[op] === always) return "";
    return part[op] === same ? `if (${a} !== ${b}) return false;` : `if (!${call(op, `${a}, ${b}`)}) return false;`;
  };
  const update = (op: Op): string =>
    part[op] === keep ? "" : `${into} = ${part[op] === take ? a : call(op, `${into}, ${a}`)};`;
  const settleByCall = `{
    n = faults.length;
    if (x === undefined) lacksOne = true;
    ${into} = ${call("settle", `${into}, x, faults`)};
    if (faults.length !== n) prefixPaths(faults, n, "." + ${quoted});
  }`;
  return {
    create: `${quoted}: ${call("create", "")},`,
    clone: `${quoted}: ${part.clone === keep ? a : call("clone", a)},`,
    copy: update("copy"),
    copyVisible: update("copyVisible"),
    equal: compare("equal"),
    equalPredicted: compare("equalPredicted"),
    equalUnpredicted: compare("equalUnpredicted"),
    hash: `h = ${hashSource(node, a) ?? call("hash", `${a}, h`)};`,
    // What `into` holds is settled already, so a scalar that equals it needs no check.
    settle: `x = ${isInherited(name) ? `Object.hasOwn(raw, ${quoted}) ? ${raw} : undefined` : raw};
      ${part.copy === take ? `if (x !== ${into})` : ""}
      ${number ? `if (typeof x === "${typeof part.create()}" && ${number.fits}) ${into} = ${number.settled}; else` : ""}
      ${isBool ? `if (typeof x === "boolean") ${into} = x; else` : ""} ${settleByCall}`,
    encode: isKey
      ? ""
      : isBool
        ? putSource(`${a} !== ${b} ? 1 : 0`, "1")
        : (number?.encode(a, b) ?? throughWriter(`${call("encode", `w, ${a}, ${b}`)};`)),
    decode:
      number?.decode(into, b) ??
      `${into} = ${isKey ? b : isBool ? `r.bool() !== ${b}` : call("decode", `r, ${into}, ${b}`)};`,
    clearPresses: part.clearPresses === keep ? "" : `${into} = ${call("clearPresses", into)};`,
    carryPresses: update("carryPresses"),
    lerp: `${into} = ${part.lerp === hold ? `alpha >= 1 ? ${b} : ${a}` : call("lerp", `${into}, ${a}, ${b}, alpha`)};`,
    distanceSquared: part.distanceSquared === zero ? "" : `sum += ${call("distanceSquared", `${a}, ${b}`)};`,
  };
}

/**
 * Tests for properties that the schema lacks. A plain object that has every field has no other if their number is right,
 * and counting is quick. With these loops inside `settle`, V8 may optimise only the loops, and leave the rest slow.
 */
const STRAY_TESTS = `
  const hasOnlyFields = (raw) => {
    let n = 0;
    if (raw.constructor !== Object) return hasNamesInOrder(raw);
    for (const _ in raw) n++;
    return n === names.length;
  };
  const hasNamesInOrder = (raw) => {
    let n = 0;
    for (const name in raw) if (name !== names[n++]) return false;
    return true;
  };`;

function structSource(members: readonly StructMember[]): string {
  const constants = new Set<string>();
  const fields = members.map((member, index) => fieldSource(member, index, constants));
  const each = (op: Op): string => fields.map((field) => field[op]).join("\n");
  // An engine changes its shape for these objects when a field first holds a float, so that is done before any is used.
  const floats = members.filter(({ node }) => isFloat(node)).map(({ name }) => `[${JSON.stringify(name)}]: 0.5`);
  const isFlat = members.every(({ part }) => part.copy === take);
  const isSettled = `isSettled(a, b) { if (!isStructLike(b)) return false; ${each("equal")} return hasOnlyFields(b); },`;
  // With `write` and `read` apart, the test for no change is small enough for a caller to inline.
  return `${[...constants].join("\n")} ${STRAY_TESTS}
    const create = () => ({ ${each("create")} });
    ${floats.length > 0 ? `Object.assign(create(), { ${floats} });` : ""}
    const copy = (into, a) => { ${each("copy")} return into; };
    const equal = (a, b) => { ${each("equal")} return true; };
    const write = (w, a, b) => { let x, k, n; ${writingSource(members.length + 1, putSource("1", "1") + each("encode"))} };
    const read = (r, into, b) => { let x, k, n; ${each("decode")} return into; };
    return {
      create, copy, equal, ${isFlat ? isSettled : ""}
      clone: (a) => ({ ${each("clone")} }),
      copyVisible(into, a) { ${each("copyVisible")} return into; },
      equalPredicted(a, b) { ${each("equalPredicted")} return true; },
      equalUnpredicted(a, b) { ${each("equalUnpredicted")} return true; },
      hash(a, h) { let x; ${each("hash")} return h; },
      settle(into, raw, faults) {
        if (!isStructLike(raw)) { mismatch(faults, "an object", raw); return copy(into, create()); }
        let x, k, n, lacksOne = false;
        ${each("settle")}
        if (!(lacksOne ? hasNamesInOrder(raw) : hasOnlyFields(raw))) findStrays(raw, faults);
        return into;
      },
      encode: (w, a, b) => equal(a, b) ? w.bool(false) : write(w, a, b),
      decode: (r, into, b) => r.bool() ? read(r, into, b) : copy(into, b),
      clearPresses(into) { ${each("clearPresses")} return into; },
      carryPresses(into, a) { ${each("carryPresses")} return into; },
      lerp(into, a, b, alpha) { ${each("lerp")} return into; },
      distanceSquared(a, b) { let sum = 0; ${each("distanceSquared")} return sum; },
    };`;
}

/**
 * Each list has its own copy of these loops, in which the item's operations are constants and can be inlined.
 * An item that has not changed is one bit of 0, so `encodeKept` writes a run of them at once.
 * `copy` grows a list without `clone`: once a literal's objects prove long-lived, V8 makes all of them slowly.
 */
function keyedSource(key: "id" | "seat"): string {
  return `const { create, clone, copy, equal, hash, settle, encode, isSettled } = item;
    return {
      clone(a) {
        if (a.length === 0) return [];
        const list = a.slice();
        for (let i = 0; i < a.length; i++) list[i] = clone(a[i]);
        return list;
      },
      copy(into, a) {
        const { length } = a;
        while (into.length < length) into.push(create());
        while (into.length > length) into.pop();
        for (let i = 0; i < length; i++) copy(into[i], a[i]);
        return into;
      },
      equal(a, b) {
        if (a.length !== b.length) return false;
        for (let i = 0; i < a.length; i++) if (!equal(a[i], b[i])) return false;
        return true;
      },
      hash(a, h) {
        h = stir(h, a.length);
        for (let i = 0; i < a.length; i++) h = hash(a[i], h);
        return h;
      },
      encodeKept(w, a, i, b, j, count) {
        let run = 0;
        for (const end = i + count; i < end; i++, j++) {
          const item = a[i], old = b[j], isSame = equal(item, old);
          if (isSame && ++run < ${WORD_BITS}) continue;
          if (run > 0) w.word(0, run);
          run = 0;
          if (isSame) continue;
          if (item.${key} !== old.${key}) return false;
          encode(w, item, old);
        }
        w.word(0, run);
        return true;
      },
      settling: (thorough, maxLength) => (into, raw, faults) => {
        const length = Array.isArray(raw) ? raw.length : -1;
        if (length < 0 || length > maxLength || faults.length > 0) return thorough(into, raw, faults);
        while (into.length < length) into.push(create());
        for (let i = 0, last = -1; i < length; i++) {
          const item = into[i], given = raw[i];
          if (isSettled === undefined || !isSettled(item, given)) settle(item, given, faults);
          if (item.${key} > last && faults.length === 0) { last = item.${key}; continue; }
          faults.length = 0;
          return thorough(into, raw, faults);
        }
        while (into.length > length) into.pop();
        return into;
      },
    };`;
}

let evaluations = 0;

function evaluate<T>(source: string, scope: Record<string, unknown>): T {
  // Engines share type feedback between functions of the same text, so the count keeps each text distinct.
  const prologue = `"use strict"; /* ${evaluations++} */ const { ${Object.keys(scope).join(", ")} } = scope;`;
  return new Function("scope", prologue + source)(scope) as T;
}

/** The back end that writes code for each struct, so that every property access sees one name and one shape. */
export const generating: BackEnd = {
  struct: (members) =>
    evaluate(structSource(members), {
      members,
      names: members.map((member) => member.name),
      findStrays: strayFinder(members),
      isStructLike,
      mismatch,
      prefixPaths,
      writeIndex,
      readIndex,
      readChange,
      outside,
      floatView,
      notFinite,
    }),
  getter: (key) => evaluate(`return (item) => item.${key};`, {}),
  keyed: (item, key) => evaluate(keyedSource(key), { item, stir }),
};

let allowed: boolean | undefined;

/** Whether this realm lets code be generated. It asks once, since each refusal is reported as a policy violation. */
export function canGenerate(): boolean {
  try {
    allowed ??= evaluate<boolean>("return true;", {});
  } catch {
    allowed = false;
  }
  return allowed;
}
