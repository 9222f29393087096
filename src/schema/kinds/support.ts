// A bundler for browsers takes support.browser.ts in place of this file, by the `browser` field of package.json.
import * as all from "./index.js";

/** The code for maps, sets, records, unions, bytes, instances and opaque objects. */
export const kinds = (): typeof all => all;
