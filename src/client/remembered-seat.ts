/** A seat that this tab held before it was reloaded. */
export interface Seat {
  readonly room: string;
  readonly token: string;
}

/** Keeps one seat in `sessionStorage`. Where there is none, or it is forbidden or full, nothing is remembered. */
export class RememberedSeat {
  readonly #key: string;

  constructor(game: string, url: string) {
    this.#key = `tickproof seat ${JSON.stringify([game, url])}`;
  }

  read(): Seat | undefined {
    try {
      const { format, room, token } = JSON.parse(sessionStorage.getItem(this.#key) ?? "");
      return format === 1 && typeof room === "string" && typeof token === "string" ? { room, token } : undefined;
    } catch {
      return undefined;
    }
  }

  write(seat: Seat | undefined): void {
    try {
      if (seat === undefined) sessionStorage.removeItem(this.#key);
      else sessionStorage.setItem(this.#key, JSON.stringify({ format: 1, room: seat.room, token: seat.token }));
    } catch {
      // Then a reload joins as a new player.
    }
  }
}
