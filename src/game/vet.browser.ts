import type { Game } from "./types.js";
import { checkGame } from "./validate.js";

/** A page does without this guard. The lab has it, and finds such a write. */
export function lockCollections(_value: unknown): void {}

/** Checks a definition, except in a page built for production, where a bundler drops this body and all that it calls. */
export function vet(game: Game): void {
  let check: typeof checkGame | undefined;
  try {
    // biome-ignore lint/style/noRestrictedGlobals: a bundler replaces it
    if (process.env.NODE_ENV !== "production") check = checkGame;
  } catch {
    // The bundler did not replace `process.env.NODE_ENV`, and a page has no `process`.
    check = checkGame;
  }
  check?.(game);
}
