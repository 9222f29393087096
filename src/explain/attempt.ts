import { RuleError } from "../simulate/call.js";

/** A mix of two sides' values is one that the game never made, so a rule may well throw on it. That is no match. */
export function attempt(test: () => boolean): boolean {
  try {
    return test();
  } catch (error) {
    if (error instanceof RuleError) return false;
    throw error;
  }
}
