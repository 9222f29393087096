import type * as eager from "./kinds-support.js";
import { looping } from "./struct.js";

let loaded: ReturnType<typeof eager.kinds>;
const waiting: (() => unknown)[] = [];

export const kinds: typeof eager.kinds = () => loaded;

export const buildWithKinds: typeof eager.buildWithKinds = (build, early) => {
  if (loaded) return build();
  waiting.push(() => Object.assign(early, build()));
  return early as ReturnType<typeof build>;
};

export const whenKindsLoaded: typeof eager.whenKindsLoaded = (work) => (waiting[0] ? waiting.push(work) : work());

/** Only a page whose game has one of these kinds downloads the code for them. */
export const loadKinds: typeof eager.loadKinds = async (load) => {
  if (waiting[0]) loaded = await load();
  while (waiting[0]) waiting.shift()?.();
};

let fastest = looping;
/** Undefined once the generator has arrived. */
let rebuilds: (() => unknown)[] | undefined = [];

export const backEnd: typeof eager.backEnd = () => fastest;

export const whenGeneratorLoaded: typeof eager.whenGeneratorLoaded = (rebuild) => rebuilds?.push(rebuild);

export const loadGenerator: typeof eager.loadGenerator = async (load) => {
  const { canGenerate, generating } = await load();
  const due = rebuilds ?? [];
  rebuilds = undefined;
  if (!canGenerate()) return;
  fastest = generating;
  for (const rebuild of due) rebuild();
};
