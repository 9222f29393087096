import { vetting } from "./vet.js";

/** A sentence to append to a message, with its leading space, or "" if no candidate is close. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const match = vetting()?.(name, candidates);
  return match === undefined ? "" : ` Did you mean ${JSON.stringify(match)}?`;
}
