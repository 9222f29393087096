import { report } from "./faults.js";
import type { Class } from "./node.js";
import type { Part } from "./part.js";
import { classNameOf } from "./sorts.js";
import type { Fields } from "./struct.js";

/** `t.instance`, over the struct of its fields. It never runs the constructor, which may need arguments or count ids. */
export function instancePart(struct: Part<Fields>, { prototype, name }: Class): Part<Fields> {
  const { settle } = struct;
  const create = (): Fields => Object.assign(Object.create(prototype), struct.create());
  return {
    ...struct,
    create,
    isSettled: () => false,
    clone: (value) => Object.assign(Object.create(prototype), struct.clone(value)),
    settle(into, raw, faults) {
      const known = faults.length;
      const result = settle(into, raw, faults);
      if (faults.length > known || Object.getPrototypeOf(raw) === prototype) return result;
      // Each simulated machine has its own copy of the class, so another prototype of the same name is no fault.
      const found = classNameOf(raw as object);
      if (found !== undefined && found !== name) {
        const fix = "Use a t.union with a t.instance for each class.";
        report(faults, "bad-value", "", `Expected an instance of ${name}, but found one of ${found}. ${fix}`);
      }
      return result;
    },
  };
}
