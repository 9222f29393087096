/** The input number of a move that ran on a substitute. Real inputs count from 1. */
export const FILL = 0;

/** Empties a list without writing its length, which is slow and gives up the room that it will soon need again. */
export function clear(list: unknown[]): void {
  while (list.length > 0) list.pop();
}

/** The player in a seat. */
export function playerAt(state: State, seat: number): Player | undefined {
  const { players } = state;
  // Players are in seat order, so a seat's index is at most its number.
  for (let index = Math.min(seat, players.length - 1); index >= 0; index--) {
    const player = players[index] as Player;
    if (player.seat <= seat) return player.seat === seat ? player : undefined;
  }
  return undefined;
}

/** A player of a game whose types are not known. */
export interface Player {
  readonly seat: number;
}

/** A state of a game whose types are not known. */
export interface State {
  world: unknown;
  players: Player[];
}
