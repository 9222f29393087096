import { jsonWord, parseJsonWord } from "../lab/plan/reproduce.js";
import { UsageError } from "../node/usage-error.js";
import { show } from "../node/values.js";

/** Reads digits only: `Number` would take "" for 0 and "0x10" for 16, and `parseInt` "1O" for 1. */
export function wholeNumberFlag(flag: string): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text)) throw new UsageError(`${flag} takes a whole number in plain digits, not ${show(text)}.`);
    if (!Number.isSafeInteger(Number(text))) throw new UsageError(`${flag} is too large: ${show(text)}.`);
    return Number(text);
  };
}

/** Reads digits, with a decimal point or without. */
export function decimal(flag: string): (text: string) => number {
  return (text) => {
    if (/^(?:\d+|\d*\.\d+)$/.test(text)) return Number(text);
    throw new UsageError(`${flag} takes a plain number, such as 30 or 2.5, not ${show(text)}.`);
  };
}

/** Reads JSON. The lab checks its shape. */
export function json(flag: string): (text: string) => unknown {
  return (text) => {
    try {
      // "$(cat file)" brings the file's byte-order mark along, which `trim` takes for white space.
      return parseJsonWord(text.trim());
    } catch (error) {
      const fix = `Quote it for your shell, like ${flag} ${jsonWord({ name: 1 })}.`;
      throw new UsageError(`${flag} takes JSON, not ${show(text)} (${(error as Error).message}). ${fix}`);
    }
  };
}

/** Gathers the values of a flag that may be repeated. */
export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}
