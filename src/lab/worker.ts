// A worker's entry. It compiles the project once, and then runs the matches that the pool hands it.
import { workerData } from "piscina";
import { type MatchResult, runMatch } from "./match/run-match.js";
import type { MatchSpec } from "./match/spec.js";
import type { Bundle } from "./project/bundle.js";
import { compileBundle } from "./project/factory.js";
import { createGlobals } from "./project/globals.js";
import { Sites } from "./project/sites.js";

const bundle = workerData as Bundle;
const factory = compileBundle(bundle);
const config = await factory.instantiate(createGlobals({ seed: 0, nowMs: () => 0, onAmbient: () => undefined }));
const program = { factory, config, sites: new Sites(bundle) };

export default function play(spec: MatchSpec): Promise<MatchResult> {
  return runMatch(program, spec);
}
