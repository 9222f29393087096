// A bundler for browsers takes vet.browser.ts in place of this file, by the `browser` field of package.json.
import { nearest } from "./edit-distance.js";

/** The search for the name that was likely meant. */
export const vetting = (): typeof nearest | undefined => nearest;
