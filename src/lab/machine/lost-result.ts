import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import type { Ops } from "../../schema/compile.js";
import { isStructLike } from "../../schema/struct.js";
import type { Call } from "../../simulate/call.js";
import { joinPath } from "../../simulate/contexts.js";
import type { FaultDetails } from "../faults/fault-log.js";
import { pathsOf, targetPath } from "./places.js";

/**
 * The fault of a `move` or `step` that returns a changed copy, as `setup` and `spawn` may lead one to write. An arrow
 * function that only happens to return something, such as what it has just assigned, has none.
 */
export function lostResult(model: Model, call: Call): Omit<FaultDetails, "tick"> | undefined {
  const { rule, returned, target } = call;
  if (
    !isStructLike(returned) ||
    (rule !== "move" && rule !== "step") ||
    pathsOf(model, target, "", returned, 1).length > 0
  )
    return undefined;
  const field =
    rule === "move"
      ? firstChange(model.player, target, returned, targetPath(call))
      : (firstChange(model.state, target, returned, "") ??
        firstChange(model.world, (target as State).world, returned, "world"));
  if (field === undefined) return undefined;
  return {
    kind: "bad-value",
    code: "lost-result",
    field,
    about: `${rule} returns`,
    message: `${rule} returned a new value for ${field}, and what ${rule} returns is ignored.`,
    fix: `Assign to the ${rule === "move" ? "player" : "state"} that ${rule} is given, and return nothing.`,
  };
}

/** The first field that `returned` would change, if it has only fields of `value`. */
function firstChange<T>(ops: Ops<T>, value: unknown, returned: object, path: string): string | undefined {
  const keys = Object.keys(returned);
  if (!isStructLike(value) || !keys.every((key) => Object.hasOwn(value, key))) return undefined;
  const settled = (raw: object): T => ops.settle(ops.create(), raw, []);
  const left = settled(value);
  const key = keys.find((name) => !ops.equal(left, settled({ ...value, [name]: Reflect.get(returned, name) })));
  return key === undefined ? undefined : joinPath(path, key);
}
