import type { GameSchemas } from "../game/types.js";
import type { ConnectOptions } from "./types.js";

/** A seat that this tab held before it was reloaded. */
export interface HeldSeat {
  readonly room: string;
  readonly token: string;
  /** The address of the process that has the room, if it gave one. */
  readonly address?: string | undefined;
  /** The number of the match, if it was over. */
  readonly endedMatch?: number | undefined;
}

/** A client's options, with what is remembered of its seat. */
export type Joining = ConnectOptions<GameSchemas> & Pick<HeldSeat, "address" | "endedMatch">;

/**
 * Keeps one seat in `sessionStorage`. Where there is none, or it is forbidden or full, nothing is remembered.
 *
 * A tab that is opened from this one, or duplicated, starts with a copy of that storage. So a page also claims its seat
 * for as long as it is open, and no other page takes a claimed seat. The claim is a Web Lock, which ends even if the
 * page crashes. Plain HTTP has no locks, and there the claim is the page's mark in the stored seat.
 */
export class RememberedSeat {
  readonly #key: string;
  readonly #tags: string | undefined;

  constructor(game: string, url: string, tags?: object) {
    this.#tags = tags && JSON.stringify(Object.entries(tags).sort());
    this.#key = `tickproof seat ${JSON.stringify([game, url])}`;
  }

  /** The stored seat, unless another page is playing it, or it was found by other tags. */
  async read(): Promise<HeldSeat | undefined> {
    try {
      const { format, page, tags, room, token, address, endedMatch } = JSON.parse(
        sessionStorage.getItem(this.#key) ?? "",
      );
      if (format !== 1 || typeof room !== "string" || typeof token !== "string") return undefined;
      if (this.#tags !== undefined && tags !== this.#tags) return undefined;
      const seat = { room, token, address, endedMatch };
      if (page === performance.timeOrigin) return seat;
      const locks = await navigator.locks?.query();
      const isClaimed = locks?.held?.some(({ name }) => name === this.#key + token) ?? page !== undefined;
      return isClaimed ? undefined : seat;
    } catch {
      return undefined;
    }
  }

  /** Stores and claims a seat until `signal` aborts. Returns what stores it again after a change. */
  keep(seat: HeldSeat, signal: AbortSignal): () => void {
    let unlock: (() => void) | undefined;
    const claim = (): void => {
      unlock?.();
      const unlocked = new Promise<void>((resolve) => {
        unlock = resolve;
      });
      // Where storage is forbidden, the lock is refused too.
      navigator.locks?.request(this.#key + seat.token, { mode: "shared" }, () => unlocked).catch(() => {});
      this.#write(seat, performance.timeOrigin);
    };
    const release = (stored: HeldSeat | undefined): void => {
      unlock?.();
      this.#write(stored);
    };
    claim();
    addEventListener("pageshow", claim, { signal });
    addEventListener("pagehide", () => release(seat), { signal });
    signal.addEventListener("abort", () => release(undefined));
    return () => signal.aborted || this.#write(seat, performance.timeOrigin);
  }

  #write(seat: HeldSeat | undefined, page?: number): void {
    try {
      const { room, token, address, endedMatch } = seat ?? {};
      if (seat === undefined) sessionStorage.removeItem(this.#key);
      else
        sessionStorage.setItem(
          this.#key,
          JSON.stringify({ format: 1, room, token, address, endedMatch, tags: this.#tags, page }),
        );
    } catch {
      // Without storage, a reloaded page joins as a new player.
    }
  }
}
