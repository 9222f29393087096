// A bundler for browsers takes vet.browser.ts in place of this file, by the `browser` field of package.json.
import { checks } from "./checks.js";

/** The checks of the names that a page's code gives: of options, and of keys. */
export const vetting = (): typeof checks | undefined => checks;
