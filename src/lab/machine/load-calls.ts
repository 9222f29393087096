import type { LoadedConfig } from "../../project/config/config.js";
import type { Factory } from "../../project/factory.js";
import { type AmbientKind, createGlobals } from "../../project/globals/globals.js";
import { MachineTimers } from "../../project/globals/machine-timers.js";
import type { Site, Sites } from "../../project/sites.js";
import { FAR_AHEAD_MS, type Variation } from "./ambient-values.js";

/** Each place costs the audit up to three more instances, so any places beyond this many are varied together with the last. */
const MAX_PLACES = 8;
/** A stack costs tens of microseconds. After this many, a call is taken to come from the last place with its name. */
const MAX_STACKS = 4096;
/** A table of sines may be long. Calls beyond these are taken to come from the last one's place. */
const MAX_CALLS = 1 << 20;

/** A line that uses chance, the time or the engine's maths while the modules load. */
export interface LoadPlace {
  readonly kind: AmbientKind;
  readonly name: string;
  readonly site: Site | null;
}

/** The ambient calls that a project makes as it loads. They are faults only if a rule's result depends on them. */
export interface LoadCalls {
  readonly places: readonly LoadPlace[];
  /** For each call in turn, the index of its place. */
  readonly placeOfCall: readonly number[];
}

/** Other values for one place, by its index. */
export interface LoadVariation extends Pick<Variation, "chance" | "aheadMs" | "mathFactor"> {
  readonly place: number;
}

/** The values that a place is tried with: ordinary ones first, and then the extremes of its kind. */
export function loadVariations({ kind }: LoadPlace, place: number): LoadVariation[] {
  // A little over a day, and no round number.
  const ordinary = { place, chance: "any", aheadMs: 90_061_237, mathFactor: 1.1 } as const;
  if (kind === "math") return [ordinary];
  if (kind === "clock") return [ordinary, { ...ordinary, aheadMs: FAR_AHEAD_MS }];
  return [ordinary, { ...ordinary, chance: "lowest" }, { ...ordinary, chance: "highest" }];
}

/** Loads one instance, and notes where it made each ambient call. */
export async function traceLoad(
  factory: Factory,
  sites: Sites,
): Promise<{ config: LoadedConfig; loadCalls: LoadCalls }> {
  const places: LoadPlace[] = [];
  const placeOfCall: number[] = [];
  let loading = true;
  const onAmbient = (kind: AmbientKind, name: string): void => {
    if (!loading || placeOfCall.length >= MAX_CALLS) return;
    let index = places.findLastIndex((place) => place.name === name);
    if (index === -1 || placeOfCall.length < MAX_STACKS) {
      const site = sites.ofStack(String(new Error().stack));
      index = places.findIndex((place) => place.kind === kind && place.site?.site === site?.site);
      if (index === -1) index = places.length < MAX_PLACES ? places.push({ kind, name, site }) - 1 : MAX_PLACES - 1;
    }
    placeOfCall.push(index);
  };
  const config = await new MachineTimers(sites).load(createGlobals({ seed: 0, nowMs: () => 0, onAmbient }), factory);
  loading = false;
  return { config, loadCalls: { places, placeOfCall } };
}
