import { resolveJsonSettings } from "../../game/json-settings.js";
import { normalRoomCode } from "../../transport/admission.js";
import { DENIALS, type Denial } from "../refusals.js";
import { newRoomCode } from "../room-code.js";
import { AddressBuckets } from "../token-bucket.js";
import type { Entrant } from "../types.js";
import type { ServerContext } from "./context.js";
import type { RoomInternals } from "./internals.js";
import { LiveRoom } from "./room.js";

/** A server's rooms, and which of them a client is sent to. */
export class Rooms {
  draining = false;
  readonly #context: ServerContext;
  readonly #byCode = new Map<string, LiveRoom>();
  readonly #guesses: AddressBuckets;
  readonly #creations: AddressBuckets;
  #onNoneLeft: (() => void) | undefined;

  constructor(context: ServerContext) {
    this.#context = context;
    this.#guesses = new AddressBuckets(context.limits.guessesPerMin);
    this.#creations = new AddressBuckets(context.limits.createsPerMin);
  }

  get all(): LiveRoom[] {
    return [...this.#byCode.values()];
  }

  find(code: string): LiveRoom | undefined {
    return this.#byCode.get(normalRoomCode(code));
  }

  /** Makes a room, unless the server takes no more. Throws if the settings do not fit. */
  create(chosen: unknown, isListed: boolean, internals?: RoomInternals): LiveRoom | Denial {
    const { model, options, limits } = this.#context;
    if (this.draining) return DENIALS.draining;
    if (this.#byCode.size >= limits.rooms) return DENIALS.rooms;
    const settings = resolveJsonSettings(model, options.settings, chosen);
    const code = newRoomCode(this.#byCode);
    const onClosed = (): void => {
      this.#byCode.delete(code);
      if (this.#byCode.size === 0) this.#onNoneLeft?.();
    };
    const room = new LiveRoom(this.#context, {
      ...(internals ?? this.#context.internals.rooms),
      code,
      settings,
      isListed,
      onClosed,
    });
    this.#byCode.set(code, room);
    return room;
  }

  /** The room for a client. With a code it gets there even if the room is full, since its hello may hold a seat's token. */
  place(arrival: Entrant, addressKey: string, settings: unknown): LiveRoom | Denial {
    const nowMs = this.#context.clock.now();
    if (arrival.room !== undefined) {
      const guesses = this.#guesses.of(addressKey);
      // Right codes are refused too, or the refusal would tell a guesser which are wrong.
      if (guesses.left(nowMs) < 1) return DENIALS.guessesPerMin;
      const room = this.find(arrival.room);
      if (room === undefined) guesses.take(nowMs);
      return room ?? DENIALS.room;
    }
    if (this.draining) return DENIALS.draining;
    const open = arrival.create ? undefined : this.#fullestOpen(arrival.spectator);
    if (open !== undefined) return open;
    if (this.#context.options.allowCreate === false) return arrival.create ? DENIALS.create : DENIALS.noSeat;
    if (!this.#creations.of(addressKey).take(nowMs)) return DENIALS.createsPerMin;
    try {
      // A listed room ignores its first client's settings, because strangers will be sent to it too.
      return this.create(arrival.create ? allowedSettings(this.#context, settings) : undefined, !arrival.create);
    } catch (error) {
      if (error instanceof TypeError) return { reason: "settings", message: error.message };
      throw error;
    }
  }

  /** Resolves when the last room has closed. */
  drain(deadlineMs: number): Promise<void> {
    this.draining = true;
    for (const room of this.all) room.drain(deadlineMs);
    return new Promise((resolve) => {
      this.#onNoneLeft = resolve;
      if (this.#byCode.size === 0) resolve();
    });
  }

  /** Finds the fullest listed room with a place, because matches start soonest if rooms fill one at a time. */
  #fullestOpen(toWatch: boolean): LiveRoom | undefined {
    let best: LiveRoom | undefined;
    for (const room of this.#byCode.values()) {
      const hasPlace = toWatch ? room.spectators < this.#context.limits.spectatorsPerRoom : room.seating.free > 0;
      if (!room.isListed || room.phase === "ended" || !hasPlace) continue;
      if (best === undefined || room.seating.free < best.seating.free) best = room;
    }
    return best;
  }
}

/** Those of a client's settings that it may choose. */
export function allowedSettings({ options }: ServerContext, settings: unknown): unknown {
  const { allowSettings = false } = options;
  if (typeof allowSettings === "boolean") return allowSettings ? settings : undefined;
  const names: readonly string[] = allowSettings;
  return Object.fromEntries(Object.entries(settings ?? {}).filter(([name]) => names.includes(name)));
}
