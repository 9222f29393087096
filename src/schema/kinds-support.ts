// A bundler for browsers takes kinds-support.browser.ts in place of this file, by the `browser` field of package.json.
import { canGenerate, generating } from "./generate.js";
import * as all from "./kinds.js";
import { type BackEnd, looping } from "./struct.js";

type Generator = Pick<typeof import("./generate.js"), "canGenerate" | "generating">;

/** The code for maps, sets, records, unions, bytes, instances and opaque objects. */
export const kinds = (): typeof all => all;

/** Returns the operations that `build` makes with that code. In a page they are `early` until it has arrived. */
export const buildWithKinds = <T extends object>(build: () => T, _early: Partial<T>): T => build();

/** Runs `work` as soon as all operations that were asked for can be used. */
export const whenKindsLoaded = (work: () => unknown): unknown => work();

/** If any operations wait for that code, gets it with `load` and completes them. `connect` awaits it. */
export async function loadKinds(_load: () => Promise<typeof all>): Promise<void> {}

/** The fastest back end at hand. In a page that is `looping`, unless the code generator has been downloaded. */
export const backEnd = (): BackEnd => (canGenerate() ? generating : looping);

/** Runs `rebuild` if the code generator arrives later. */
export const whenGeneratorLoaded = (_rebuild: () => unknown): unknown => undefined;

/** Gets the code generator with `load` if it is missing, and rebuilds the operations that were made without it. */
export async function loadGenerator(_load: () => Promise<Generator>): Promise<void> {}
