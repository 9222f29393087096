import { didYouMean } from "../text/nearest.js";
import { varintBits } from "./bits.js";
import { MAX_FAULTS, mismatch, report } from "./faults.js";
import { stir, stirString } from "./hash.js";
import { indexed } from "./numbers.js";
import { type Part, scalarPart } from "./part.js";

const MAX_LISTED_MEMBERS = 8;

/** `t.bool`. Its one bit says whether it changed. */
export function boolPart(): Part<boolean> {
  return scalarPart<boolean>(false, {
    maxBits: 1,
    hash: (value, h) => stir(h, value ? 1 : 0),
    settle(_into, raw, faults) {
      if (typeof raw !== "boolean") mismatch(faults, "true or false", raw);
      return raw === true;
    },
    encode: (w, value, base) => w.bool(value !== base),
    decode: (r, _into, base) => r.bool() !== base,
  });
}

/** `t.enum`. */
export function enumPart(members: readonly string[]): Part<string> {
  const indices = new Map<unknown, number>(members.map((member, index) => [member, index]));
  const initial = members[0] as string;
  const listed = members.slice(0, MAX_LISTED_MEMBERS).map((member) => JSON.stringify(member));
  const wanted = `one of ${listed.join(", ")}${members.length > listed.length ? ", …" : ""}`;
  return scalarPart(initial, {
    ...indexed<string>(
      members.length - 1,
      (value) => indices.get(value) ?? 0,
      (index) => members[index] as string,
    ),
    settle(_into, raw, faults) {
      if (indices.has(raw)) return raw as string;
      const worthAHint = typeof raw === "string" && faults.length < MAX_FAULTS;
      mismatch(faults, wanted, raw, worthAHint ? didYouMean(raw, members) : "");
      return initial;
    },
  });
}

/** `t.string`. */
export function stringPart(maxLength: number): Part<string> {
  return scalarPart<string>("", {
    maxBits: 2 + varintBits(maxLength) + 16 * maxLength,
    hash: stirString,
    settle(_into, raw, faults) {
      if (typeof raw !== "string") {
        mismatch(faults, "a string", raw);
        return "";
      }
      if (raw.length <= maxLength) return raw;
      report(faults, "bad-value", "", `The string's length is ${raw.length}, and its schema allows ${maxLength}.`);
      const splitsAPair = (raw.codePointAt(maxLength - 1) as number) > 0xffff;
      return raw.slice(0, splitsAPair ? maxLength - 1 : maxLength);
    },
    encode(w, value, base) {
      w.bool(value !== base);
      if (value !== base) w.string(value);
    },
    decode: (r, _into, base) => (r.bool() ? r.string(maxLength) : base),
  });
}

/** Whether a value can be an id or a seat, the largest of which is `max`. */
export function isKey(raw: unknown, max: number): raw is number {
  return typeof raw === "number" && raw >= 0 && raw <= max && Math.floor(raw) === raw;
}

/** The key of an item in a keyed list. The list sends it, and always gives the item a base with the same key. */
export function keyPart(max: number): Part<number> {
  return scalarPart<number>(0, {
    maxBits: 0,
    hash: (value, h) => stir(stir(h, value | 0), (value / 2 ** 32) | 0),
    settle(_into, raw, faults) {
      if (isKey(raw, max)) return raw + 0;
      mismatch(faults, `an integer from 0 to ${max}`, raw);
      return 0;
    },
    encode: () => {},
    decode: (_r, _into, base) => base,
  });
}
