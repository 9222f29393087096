// A bundler for browsers takes vet.browser.ts in place of this file, by the `browser` field of package.json.
import { checks } from "./checks.js";

/** The checks of the builders' arguments, and the naming of misfits. */
export const vetting = (): typeof checks | undefined => checks;
