/** Throws for an option that is not among `known`, so that a typo shows and an option added later changes no caller. */
export function requireKnownOptions(caller: string, options: object | undefined, known: readonly string[]): void {
  for (const name of Object.keys(options ?? {})) {
    if (!known.includes(name)) throw new TypeError(`${caller} has no option "${name}". It takes ${known.join(", ")}.`);
  }
}
