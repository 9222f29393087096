// A bundler for browsers takes vet.browser.ts in place of this file, by the `browser` field of package.json.
import { checks } from "./checks.js";

/** The checks of the builders' arguments. */
export const vetting = (): typeof checks | undefined => checks;
