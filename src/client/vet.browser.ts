import { checks } from "./checks.js";
import type * as eager from "./vet.js";

/** In a page built for production, a bundler drops this body and all that it reaches. */
export const vetting: typeof eager.vetting = () => {
  let found: typeof checks | undefined;
  try {
    if (process.env.NODE_ENV !== "production") found = checks;
  } catch {
    // The bundler did not replace `process.env.NODE_ENV`, and a page has no `process`.
    found = checks;
  }
  return found;
};
