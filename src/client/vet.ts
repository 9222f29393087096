// A bundler for browsers takes vet.browser.ts in place of this file, by the `browser` field of package.json.
import { checks } from "./checks.js";

/** The check of the names of `connect`'s options. */
export const vetting = (): typeof checks | undefined => checks;
