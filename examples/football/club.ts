// What the server and the page agree on, outside the rules of the game.

/** The values of the tag `league`. A quick match brings together only players who ask for the same one. */
export const LEAGUES = ["casual", "competitive"];

/** Who may kick: whoever made the room, and after them the player who has been there longest. */
export function ownerOf<Person extends { readonly id: number; readonly seat: number | null; readonly bot: boolean }>(
  people: readonly Person[],
): Person | undefined {
  return people.filter(({ seat, bot }) => seat !== null && !bot).sort((a, b) => a.id - b.id)[0];
}
