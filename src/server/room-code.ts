import { randomInt } from "node:crypto";
import { normalRoomCode } from "../transport/admission.js";

/** No vowels, so no words; and none of 0, 1, 2, 5, 8 and L, which pass for letters or each other. */
const ALPHABET = "BCDFGHJKMNPQRSTVWXZ34679";
/** 191 million codes: with 200 rooms, one address that guesses 20 a minute needs a month to hit one. */
const LENGTH = 6;
const MAX_CHOSEN_LENGTH = 64;

/** A random code that is not `taken`. */
export function newRoomCode(taken: { has(code: string): boolean }): string {
  let code: string;
  do code = Array.from({ length: LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  while (taken.has(code));
  return code;
}

/**
 * A code that someone chose, in the form in which codes are compared. Throws a TypeError if it cannot be one. Only ASCII
 * is taken, because other letters have look-alikes, and change their length or meaning in upper case.
 */
export function chosenRoomCode(chosen: unknown): string {
  const code = typeof chosen === "string" && /^[\w -]*$/.test(chosen) ? normalRoomCode(chosen) : "";
  if (code !== "" && code.length <= MAX_CHOSEN_LENGTH) return code;
  throw new TypeError(
    `A room's code must be a string with 1 to ${MAX_CHOSEN_LENGTH} of A to Z, 0 to 9 and _. Case, spaces and hyphens are ignored.`,
  );
}
