import type { Model } from "../../game/model.js";
import { misfitsIn } from "../../schema/misfits.js";
import { trimPath } from "../../schema/path.js";
import { nodeOf } from "../../schema/t.js";
import type { Call } from "../../simulate/call.js";
import type { FaultDetails } from "../faults/fault-log.js";
import { leftBy } from "./places.js";

/**
 * The instances and collections that a call left where its schema has something else. An instance in a `t.struct` is
 * only a warning, since its fields are kept and a game that calls none of its methods afterwards is right.
 */
export function misfitsLeftBy(model: Model, call: Call): Omit<FaultDetails, "tick">[] {
  if (call.rule === "idle") return [];
  return leftBy(call).flatMap(([root, rootPath]) => {
    const schema = rootPath === "" ? model.stateSchema : rootPath === "world" ? model.game.world : model.playerSchema;
    return misfitsIn(nodeOf(schema), root).map(({ path, message, keepsFields }) => {
      const field = trimPath(rootPath + path);
      return {
        kind: "bad-value",
        severity: keepsFields ? "warning" : "error",
        field,
        message: `${call.rule} left ${field} wrong. ${message}`,
        fix: "Change the schema to the builder named, or store what the schema has.",
      };
    });
  });
}
