import type { ExistingGame } from "../config/existing.js";
import type { Programs } from "../program-code.js";

/** Bundles the entries of an existing game. Whatever is wrong is thrown as one UsageError. */
export async function bundlePrograms(_root: string, _game: ExistingGame): Promise<Programs> {
  throw new Error("not built");
}
