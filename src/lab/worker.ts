// A worker's entry. It compiles the project once, and then runs the matches that the pool hands it.
import { workerData } from "piscina";
import { type MatchResult, runMatch } from "./match/run-match.js";
import type { MatchSpec } from "./match/spec.js";
import type { Bundle } from "./project/bundle.js";
import { compileBundle } from "./project/factory.js";
import { Sites } from "./project/sites.js";

const bundle = workerData as Bundle;
const program = { factory: compileBundle(bundle), sites: new Sites(bundle) };

export default function play(spec: MatchSpec): Promise<MatchResult> {
  return runMatch(program, spec);
}
