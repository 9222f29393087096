import { expect, test } from "vitest";

/** What is bounded, how to try a value, the values at its limits, those just past them, and what these are told. */
export type Edge = [what: string, attempt: (value: any) => unknown, at: unknown[], past: unknown[], says: string];

export function edges(table: Edge[]): void {
  test.each(table)("%s is taken up to its limits, and no further", async (_what, attempt, at, past, says) => {
    for (const value of at) await attempt(value);
    for (const value of past) await expect((async () => attempt(value))(), `${value}`).rejects.toThrow(says);
  });
}

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

/** An object with this many keys, which all hold one value. */
export const keyed = (count: number, value: unknown) => Object.fromEntries(upTo(count).map((n) => [`k${n}`, value]));

/** A string that takes two bytes a character on the wire. */
export const wide = (bytes: number) => "é".repeat(bytes / 2);
