// A bundler for browsers takes kinds-support.browser.ts in place of this file, by the `browser` field of package.json.
import * as all from "./kinds.js";

/** The code for maps, sets, records, unions, bytes, instances and opaque objects. */
export const kinds = (): typeof all => all;

/** Returns the operations that `build` makes with that code. In a page they are `early` until it has arrived. */
export const buildWithKinds = <T extends object>(build: () => T, _early: Partial<T>): T => build();

/** Runs `work` as soon as all operations that were asked for can be used. */
export const whenKindsLoaded = (work: () => unknown): unknown => work();

/** If any operations wait for that code, gets it with `load` and completes them. `connect` awaits it. */
export async function loadKinds(_load: () => Promise<typeof all>): Promise<void> {}
