// A bundler for browsers takes support.browser.ts in place of this file, by the `browser` field of package.json.
import { LiveObjects } from "./live-objects.js";
import { linkRecorded } from "./versions.js";

/** The code that runs a game with a `t.opaque`. */
export const opaqueSupport = (): { LiveObjects: typeof LiveObjects; linkRecorded: typeof linkRecorded } => ({
  LiveObjects,
  linkRecorded,
});
