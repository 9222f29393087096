import { otherRules } from "../netcode/wire/handshake.js";
import { countDenial } from "../server/admission/guest.js";
import { DENIALS } from "../server/refusals.js";
import { chosenRoomCode } from "../server/room-code.js";
import type { ServerContext } from "../server/rooms/context.js";
import type { LiveRoom } from "../server/rooms/room.js";
import { listing } from "../server/rooms/rooms.js";
import { Refused } from "../server/signalling/refusals.js";
import { readListRequest } from "../server/signalling/requests.js";
import { hasTags, readTags, settingsForTags } from "../server/tags.js";
import { normalRoomCode, type Tags } from "../transport/admission.js";
import { type ListedRoom, MAX_LISTED } from "../transport/signalling.js";
import type { ColyseusGuard } from "./guard.js";
import { makerOf, markMaker } from "./maker.js";
import type { ColyseusRoom, MatchMaker, RoomHandler } from "./types.js";
import { type Asked, LIST, type ListReply } from "./wire.js";

/** Keys of a room's metadata: its tags as one string, which the matchmaker can compare, and its `Shown`. */
const TAGS = "tickproof:tags";
const SHOWN = "tickproof:listing";
/** How long a code is kept for a room that is still being made. After that the room's own listing holds it. */
const CLAIM_SEC = 60;

/** What a room tells other processes of itself, while strangers may see it. */
interface Shown {
  readonly entry: ListedRoom;
  readonly isWatchable: boolean;
}

/** What a new room gets from the options that asked for it. */
export interface RoomOrder {
  readonly code?: string | undefined;
  readonly tags?: Tags;
  /** Those that `allowTags` gives. */
  readonly settings?: object | undefined;
}

/** Has Colyseus's matchmaker find one class's rooms by their tags and chosen codes, and list them. */
export class Directory {
  readonly #context: ServerContext;
  readonly #matchMaker: MatchMaker;
  readonly #guard: ColyseusGuard;
  readonly #Class: object;
  readonly #adopted = new WeakSet<RoomHandler>();
  readonly #published = new WeakMap<ColyseusRoom, { readonly state: string; readonly metadata: object }>();

  constructor(context: ServerContext, matchMaker: MatchMaker, guard: ColyseusGuard, Class: object) {
    this.#context = context;
    this.#matchMaker = matchMaker;
    this.#guard = guard;
    this.#Class = Class;
    // Every matchmaking request of a client passes through here, and none that the server's own code makes.
    const { controller } = matchMaker;
    const invoke = controller.invokeMethod.bind(controller);
    controller.invokeMethod = async (method, target, options = {}, auth) => {
      if (method === "joinById" || method === "reconnect")
        return invoke(method, await this.#idOf(target), options, auth);
      const handler = this.#handlerOf(target);
      if (handler === undefined) return invoke(method, target, options, auth);
      this.adoptHandlers();
      if (typeof options !== "object" || options === null) return guard.refuse(DENIALS.malformed);
      markMaker(options);
      if (method === LIST) return this.#list(handler, options, auth);
      const id = method === "join" && (options as Asked).spectator ? await this.#toWatch(handler, options) : undefined;
      return id === undefined ? invoke(method, target, options, auth) : invoke("joinById", id, options, auth);
    };
  }

  /** Adds the tags to the `filterBy` of each name under which the class is defined. Colyseus does not say when one is. */
  adoptHandlers(): void {
    for (const name of Object.keys(this.#matchMaker.getAllHandlers())) {
      const handler = this.#handlerOf(name);
      if (handler === undefined || this.#adopted.has(handler)) continue;
      this.#adopted.add(handler);
      this.#guard.protectClass(handler.klass);
      const own = handler.getFilterOptions.bind(handler);
      handler.getFilterOptions = (options: Asked) => {
        // A definition's own options override a client's in `onCreate`, so they do here too.
        const asked = (handler.options as Asked | undefined)?.tags ?? options.tags;
        return { ...own(options), [TAGS]: JSON.stringify(this.#checked("tags", () => readTags(asked))) };
      };
    }
  }

  /** Checks the tags and the code that a new room is asked to have, and claims that code. Throws a refusal. */
  async order(options: Asked): Promise<RoomOrder> {
    const isClients = makerOf(options) !== undefined;
    const tags = this.#checked("tags", () => readTags(options.tags));
    const settings = this.#settingsFor(tags, isClients);
    if (options.code === undefined) return { tags, settings };
    if (isClients && !(this.#context.options.allowCodes && options.private === true)) this.#guard.refuse(DENIALS.codes);
    const code = this.#checked("code", () => chosenRoomCode(options.code));
    this.#guard.chooseCode(options);
    const { presence } = this.#matchMaker;
    // Redis's driver would overwrite the listing of a room with the same id, and the count settles a race for it.
    const isTaken =
      (await this.#matchMaker.getRoomById(code)) ||
      (await presence.hincrbyex(claimOf(code), "claims", 1, CLAIM_SEC)) > 1;
    if (isTaken) this.#guard.refuse(DENIALS.taken);
    return { code, tags, settings };
  }

  /** Lets another room have the code of one that is gone. */
  async release({ code }: RoomOrder): Promise<void> {
    if (code !== undefined) await this.#matchMaker.presence.del(claimOf(code));
  }

  /** Brings a room's metadata up to date, also after the room's own code has replaced it. */
  publish(room: ColyseusRoom, match: LiveRoom, isPublic: boolean): void {
    const { model, limits, reporter } = this.#context;
    const { phase, seating, spectators } = match;
    const isShown = isPublic && !match.locked && !match.isDraining && phase !== "ended";
    const state = `${isShown} ${phase} ${seating.free} ${seating.people} ${spectators}`;
    const last = this.#published.get(room);
    if (last?.state === state && last.metadata === room.metadata) return;
    const shown: Shown = { entry: listing(match, model.maxSeats), isWatchable: spectators < limits.spectatorsPerRoom };
    const metadata = { ...Object(room.metadata), [TAGS]: JSON.stringify(match.tags), [SHOWN]: isShown ? shown : null };
    this.#published.set(room, { state, metadata });
    reporter.call(match, () => room.setMetadata(metadata));
  }

  #handlerOf(name: string): RoomHandler | undefined {
    const handler = this.#matchMaker.getAllHandlers()[name];
    if (handler === undefined) return undefined;
    return handler.klass === this.#Class || Object.prototype.isPrototypeOf.call(this.#Class, handler.klass)
      ? handler
      : undefined;
  }

  /** Colyseus's own ids are taken as they are. In a chosen code, case, spaces and hyphens are ignored. */
  async #idOf(typed: string): Promise<string> {
    // Colyseus does not decode the id in a request's path.
    const code = normalRoomCode(typed.replaceAll("%20", " "));
    const room = code === typed ? undefined : await this.#matchMaker.getRoomById(code);
    return room && this.#handlerOf(room.name) && !(await this.#matchMaker.getRoomById(typed)) ? code : typed;
  }

  async #list(handler: RoomHandler, options: object, auth: unknown): Promise<ListReply> {
    const { onAuth } = handler.klass as { onAuth(...values: unknown[]): unknown };
    const identity = await onAuth(Object(auth).token, options, auth);
    if (identity === false || identity === null || identity === undefined) this.#guard.refuse(DENIALS.auth);
    const asked = readListRequest(JSON.stringify(options));
    const refusal = asked instanceof Refused ? asked : otherRules(this.#context.model, asked.game);
    if (refusal !== undefined) {
      const { reason, message } = refusal;
      countDenial(this.#context, { reason, message });
      return { reason, message };
    }
    const { [TAGS]: _, ...filter } = handler.getFilterOptions(options);
    const wanted = readTags((options as Asked).tags);
    const entries = (await this.#shown(handler, filter)).map(({ entry }) => entry);
    return { rooms: entries.filter(({ tags = {} }) => hasTags(tags, wanted)).slice(0, MAX_LISTED) };
  }

  /** Colyseus's own `join` would miss a room that takes no players, because that room is private. */
  async #toWatch(handler: RoomHandler, options: object): Promise<string | undefined> {
    const rooms = await this.#shown(handler, { ...handler.getFilterOptions(options), locked: false });
    return rooms.filter(({ isWatchable }) => isWatchable).sort(byPlayers)[0]?.entry.room;
  }

  /** The rooms of all processes that strangers may see: open ones first, and the fullest of those. */
  async #shown({ name }: RoomHandler, filter: object): Promise<Shown[]> {
    const rooms = await this.#matchMaker.query({ ...filter, name });
    return rooms
      .flatMap(({ metadata, locked, clients, maxClients }) => {
        const shown: Shown | null | undefined = Object(metadata)[SHOWN];
        // Colyseus locks a full room. Any other lock is the room's own code's, or a shutdown's.
        if (!shown || (locked && clients < maxClients)) return [];
        return { ...shown, entry: { ...shown.entry, isOpen: shown.entry.isOpen && !locked } };
      })
      .sort((a, b) => Number(b.entry.isOpen) - Number(a.entry.isOpen) || byPlayers(a, b));
  }

  /** `allowTags` limits only clients, but its settings hold for every room with those tags. */
  #settingsFor(tags: Tags, isClients: boolean): object | undefined {
    if (!isClients) return settingsForTags(this.#context, tags);
    let settings: object | undefined;
    try {
      settings = settingsForTags(this.#context, tags);
    } catch (error) {
      this.#context.reporter.report(error);
      this.#guard.refuse(DENIALS.unavailable);
    }
    return settings ?? this.#guard.refuse(DENIALS.tags);
  }

  #checked<Result>(reason: string, check: () => Result): Result {
    try {
      return check();
    } catch (error) {
      return this.#guard.refuse({ reason, message: (error as TypeError).message });
    }
  }
}

function byPlayers(a: Shown, b: Shown): number {
  return b.entry.players - a.entry.players;
}

function claimOf(code: string): string {
  return `tickproof:code:${code}`;
}
