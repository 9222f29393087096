import { nearest } from "./edit-distance.js";
import type * as eager from "./vet.js";

/** In a page built for production, a bundler drops this body and all that it reaches. */
export const vetting: typeof eager.vetting = () => {
  let found: typeof nearest | undefined;
  try {
    // biome-ignore lint/style/noRestrictedGlobals: a bundler replaces it
    if (process.env.NODE_ENV !== "production") found = nearest;
  } catch {
    // The bundler did not replace `process.env.NODE_ENV`, and a page has no `process`.
    found = nearest;
  }
  return found;
};
