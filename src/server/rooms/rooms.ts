import { resolveJsonSettings } from "../../game/json-settings.js";
import { normalRoomCode, type Tags } from "../../transport/admission.js";
import type { ListedRoom } from "../../transport/signalling.js";
import { DENIALS, type Denial } from "../refusals.js";
import { chosenRoomCode, newRoomCode } from "../room-code.js";
import { hasTags, readTags, settingsForTags } from "../tags.js";
import { AddressBuckets } from "../token-bucket.js";
import type { Entrant } from "../types.js";
import type { ServerContext } from "./context.js";
import type { RoomInternals } from "./internals.js";
import { LiveRoom } from "./room.js";

/** A room to be made. Its code and tags have been checked. */
interface RoomOrder {
  readonly code: string | undefined;
  readonly tags: Tags;
  /** Each over those before it, and all over the server's. */
  readonly settings: readonly unknown[];
  readonly isListed: boolean;
}

/** A server's rooms, and which of them a client is sent to. */
export class Rooms {
  draining = false;
  readonly #context: ServerContext;
  readonly #byCode = new Map<string, LiveRoom>();
  readonly #guesses: AddressBuckets;
  readonly #creations: AddressBuckets;
  readonly #namedByClients = new WeakSet<LiveRoom>();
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
  create(order: RoomOrder, internals?: RoomInternals): LiveRoom | Denial {
    const { model, options, limits } = this.#context;
    if (this.draining) return DENIALS.draining;
    if (this.#byCode.size >= limits.rooms) return DENIALS.rooms;
    const { tags, isListed, code = newRoomCode(this.#byCode) } = order;
    if (this.#byCode.has(code)) return DENIALS.taken;
    const settings = resolveJsonSettings(model, options.settings, ...order.settings);
    const onClosed = (): void => {
      this.#byCode.delete(code);
      if (this.#byCode.size === 0) this.#onNoneLeft?.();
    };
    const room = new LiveRoom(this.#context, {
      ...(internals ?? this.#context.internals.rooms),
      code,
      tags,
      settings,
      isListed,
      onClosed,
    });
    this.#byCode.set(code, room);
    return room;
  }

  /** The room for a client. With a code it gets there even if the room is full, since its hello may hold a seat's token. */
  place(arrival: Entrant, addressKey: string, settings: unknown): LiveRoom | Denial {
    if (arrival.room !== undefined && !arrival.create) return this.#byTypedCode(arrival.room, addressKey);
    if (this.draining) return DENIALS.draining;
    const tags = checked("tags", () => ({ asked: readTags(arrival.tags) }));
    if ("reason" in tags) return tags;
    const open = arrival.create ? undefined : this.#fullestOpen(tags.asked, arrival.spectator);
    return open ?? this.#createFor(arrival, addressKey, tags.asked, settings);
  }

  /** The listed rooms that have all of `tags` and can be played or watched: open ones first, and the fullest of those. */
  list(tags: Tags): ListedRoom[] {
    const seats = this.#context.model.maxSeats;
    return (this.draining ? [] : this.all)
      .filter((room) => isOnShow(room) && hasTags(room.tags, tags))
      .map((room) => listing(room, seats))
      .sort((a, b) => Number(b.isOpen) - Number(a.isOpen) || b.players - a.players);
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

  #byTypedCode(code: string, addressKey: string): LiveRoom | Denial {
    const nowMs = this.#context.clock.now();
    const guesses = this.#guesses.of(addressKey);
    // Right codes are refused too, or the refusal would tell a guesser which are wrong.
    if (guesses.left(nowMs) < 1) return DENIALS.guessesPerMin;
    const room = this.find(code);
    if (room === undefined) guesses.take(nowMs);
    return room ?? DENIALS.room;
  }

  #createFor({ create, room: chosen }: Entrant, addressKey: string, tags: Tags, asked: unknown): LiveRoom | Denial {
    const context = this.#context;
    const nowMs = context.clock.now();
    if (context.options.allowCreate === false) return create ? DENIALS.create : DENIALS.noSeat;
    if (chosen !== undefined && !context.options.allowCodes) return DENIALS.codes;
    const named = checked("code", () => ({ code: chosen === undefined ? undefined : chosenRoomCode(chosen) }));
    if ("reason" in named) return named;
    // The answer tells whether a room has the code, so asking costs a guess, as it does to try to join that room.
    if (chosen !== undefined && !this.#guesses.of(addressKey).take(nowMs)) return DENIALS.guessesPerMin;
    if (!this.#creations.of(addressKey).take(nowMs)) return DENIALS.createsPerMin;
    let derived: object | undefined;
    try {
      derived = settingsForTags(context, tags);
    } catch (error) {
      context.reporter.report(error);
      return DENIALS.unavailable;
    }
    if (derived === undefined) return DENIALS.tags;
    // A listed room ignores its first client's settings, because strangers will be sent to it too.
    const settings = create ? [derived, allowedSettings(context, asked)] : [derived];
    const { code } = named;
    if (code !== undefined) this.#releaseIfAbandoned(code);
    const room = checked("settings", () => this.create({ code, tags, settings, isListed: !create }));
    if (code !== undefined && room instanceof LiveRoom) this.#namedByClients.add(room);
    return room;
  }

  /** A client that chose a code and then had to reload, or gave up, must be able to choose it again. */
  #releaseIfAbandoned(code: string): void {
    const room = this.#byCode.get(code);
    if (room === undefined || !this.#namedByClients.has(room)) return;
    if (room.phase === "waiting" && room.seating.people === 0 && room.guests.size === 0) room.close();
  }

  /** Finds the fullest listed room with a place, because matches start soonest if rooms fill one at a time. */
  #fullestOpen(tags: Tags, toWatch: boolean): LiveRoom | undefined {
    let best: LiveRoom | undefined;
    for (const room of this.#byCode.values()) {
      const hasPlace = toWatch ? room.spectators < this.#context.limits.spectatorsPerRoom : hasSeat(room);
      if (!isOnShow(room) || !hasPlace || !hasTags(room.tags, tags) || !hasTags(tags, room.tags)) continue;
      if (best === undefined || room.seating.free < best.seating.free) best = room;
    }
    return best;
  }
}

/** Whether strangers may be shown a room, or sent to watch it. */
function isOnShow(room: LiveRoom): boolean {
  return room.isListed && !room.locked && room.phase !== "ended";
}

function hasSeat(room: LiveRoom): boolean {
  return room.isOpen && room.seating.free > 0;
}

/** A room's entry in a list. Bots give up their seats to people, so they are not counted. */
export function listing(room: LiveRoom, seats: number): ListedRoom {
  return {
    room: room.code,
    players: room.players.filter(({ bot }) => !bot).length,
    seats,
    isOpen: hasSeat(room),
    tags: room.tags,
    phase: room.phase === "waiting" ? "waiting" : "playing",
  };
}

/** Runs a check of what a client asked for, and turns its TypeError into a refusal. */
function checked<Result>(reason: string, check: () => Result): Result | Denial {
  try {
    return check();
  } catch (error) {
    if (error instanceof TypeError) return { reason, message: error.message };
    throw error;
  }
}

/** Those of a client's settings that it may choose. */
export function allowedSettings({ options }: ServerContext, settings: unknown): unknown {
  const { allowSettings = false } = options;
  if (typeof allowSettings === "boolean") return allowSettings ? settings : undefined;
  const names: readonly string[] = allowSettings;
  return Object.fromEntries(Object.entries(settings ?? {}).filter(([name]) => names.includes(name)));
}
