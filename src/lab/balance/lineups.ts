/** Who plays: a profile for each seat. */
export interface Lineup {
  readonly name: string;
  readonly profiles: readonly string[];
}

/**
 * The line-ups of one size, from profiles that are weakest first. A team of each, and the mixes that say most:
 * neighbouring tiers for two, and for more the weakest and the strongest, with the middle tier in the other seats.
 */
export function lineupsOf(tiers: readonly string[], players: number): Lineup[] {
  const uniform = tiers.map((profile) => ({
    name: `${players}x${profile}`,
    profiles: new Array<string>(players).fill(profile),
  }));
  if (players < 2 || tiers.length < 2) return uniform;
  const filler = new Array<string>(players - 2).fill(tiers[(tiers.length - 1) >> 1] as string);
  const mixes =
    players === 2
      ? tiers.slice(1).map((_, index) => tiers.slice(index, index + 2))
      : [[tiers[0], ...filler, tiers.at(-1)] as string[]];
  return [...uniform, ...mixes.map((profiles) => ({ name: nameOf(profiles), profiles }))];
}

/** Such as "casual+2xgamer+pro". */
function nameOf(profiles: readonly string[]): string {
  const parts = [...new Set(profiles)].map((profile) => {
    const count = profiles.filter((other) => other === profile).length;
    return count === 1 ? profile : `${count}x${profile}`;
  });
  return parts.join("+");
}
