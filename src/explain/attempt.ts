import { RuleError } from "../simulate/call.js";

/** Runs a test, and counts an exception as false. A replay mixes two sides' values in ways that a rule may throw on. */
export function attempt(test: () => boolean): boolean {
  try {
    return test();
  } catch (error) {
    if (error instanceof RuleError) return false;
    throw error;
  }
}
