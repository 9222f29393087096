import { mismatch, prefixPaths } from "./faults.js";
import { stir } from "./hash.js";
import { readChange, readIndex, writeIndex } from "./index-code.js";
import { inlineNumber } from "./inline-numbers.js";
import { floatView, notFinite } from "./numbers.js";
import { always, hold, keep, same, take, zero } from "./part.js";
import { type BackEnd, isInherited, isRecord, type Member, type StructOps, strayFinder } from "./struct.js";

type Op = keyof StructOps;

/** Each operation's statements for one field. `constants` gathers the child functions that they call. */
function fieldSource({ name, node, part }: Member, index: number, constants: Set<string>): Record<Op, string> {
  // A name is user text, so it enters the source only as a JSON string.
  const quoted = JSON.stringify(name);
  const [into, a, b, raw] = [`into[${quoted}]`, `a[${quoted}]`, `b[${quoted}]`, `raw[${quoted}]`];
  const number = inlineNumber(node);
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
    hash: `h = ${number ? number.hash(a) : call("hash", `${a}, h`)};`,
    // What `into` holds is settled already, so a scalar that equals it needs no check.
    settle: `x = ${isInherited(name) ? `Object.hasOwn(raw, ${quoted}) ? ${raw} : undefined` : raw};
      ${part.copy === take ? `if (x !== ${into})` : ""}
      ${number ? `if (typeof x === "number" && ${number.fits}) ${into} = ${number.settled}; else` : ""} ${settleByCall}`,
    encode: number
      ? `if (${a} === ${b}) w.bool(false); else { ${number.encodeChange(a, b)} }`
      : `${call("encode", `w, ${a}, ${b}`)};`,
    decode: number
      ? `if (r.bool()) ${into} = ${number.decodeChange(b)}; else ${into} = ${b};`
      : `${into} = ${call("decode", `r, ${into}, ${b}`)};`,
    clearPresses: part.clearPresses === keep ? "" : `${into} = ${call("clearPresses", into)};`,
    carryPresses: update("carryPresses"),
    lerp: `${into} = ${part.lerp === hold ? `alpha >= 1 ? ${b} : ${a}` : call("lerp", `${into}, ${a}, ${b}, alpha`)};`,
    distanceSquared: part.distanceSquared === zero ? "" : `sum += ${call("distanceSquared", `${a}, ${b}`)};`,
  };
}

function structSource(members: readonly Member[]): string {
  const constants = new Set<string>();
  const fields = members.map((member, index) => fieldSource(member, index, constants));
  const each = (op: Op): string => fields.map((field) => field[op]).join("\n");
  return `${[...constants].join("\n")}
    const create = () => ({ ${each("create")} });
    const copy = (into, a) => { ${each("copy")} return into; };
    const equal = (a, b) => { ${each("equal")} return true; };
    return {
      create, copy, equal,
      clone: (a) => ({ ${each("clone")} }),
      copyVisible(into, a) { ${each("copyVisible")} return into; },
      equalPredicted(a, b) { ${each("equalPredicted")} return true; },
      equalUnpredicted(a, b) { ${each("equalUnpredicted")} return true; },
      hash(a, h) { ${each("hash")} return h; },
      settle(into, raw, faults) {
        if (!isRecord(raw)) { mismatch(faults, "an object", raw); return copy(into, create()); }
        let x, k, n;
        ${each("settle")}
        n = 0;
        for (const name in raw) if (n === names.length || name !== names[n++]) { findStrays(raw, faults); break; }
        return into;
      },
      encode(w, a, b) {
        if (equal(a, b)) return w.bool(false);
        w.bool(true);
        ${each("encode")}
      },
      decode(r, into, b) {
        if (!r.bool()) return copy(into, b);
        let x, k;
        ${each("decode")}
        return into;
      },
      clearPresses(into) { ${each("clearPresses")} return into; },
      carryPresses(into, a) { ${each("carryPresses")} return into; },
      lerp(into, a, b, alpha) { ${each("lerp")} return into; },
      distanceSquared(a, b) { let sum = 0; ${each("distanceSquared")} return sum; },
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
      isRecord,
      mismatch,
      prefixPaths,
      stir,
      writeIndex,
      readIndex,
      readChange,
      floatView,
      notFinite,
    }),
  getter: (key) => evaluate(`return (item) => item.${key};`, {}),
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
