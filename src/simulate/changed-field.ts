import type { Ops } from "../schema/compile.js";
import { diff } from "../schema/diff.js";
import type { Schema } from "../schema/t.js";
import { joinPath } from "./contexts.js";

/** The first field in which something that was only to be read now differs from its copy. It may have any shape by now. */
export function changedField<T>(schema: Schema<T>, ops: Ops<T>, root: string, original: T, now: T): string | undefined {
  try {
    return ops.equal(original, now) ? undefined : joinPath(root, diff(schema, original, now)[0]?.path ?? "") || "state";
  } catch {
    return root || "state";
  }
}
