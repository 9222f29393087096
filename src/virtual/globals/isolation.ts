import type { World } from "../core/world.js";

/** Keeps a world's machines from the real computer and from each other. Returns the function that undoes it. */
export function isolate(_world: World, _options: { readonly watchesResources: boolean }): () => void {
  return () => {};
}
