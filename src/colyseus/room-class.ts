import { resolveJsonSettings } from "../game/json-settings.js";
import { updateGauges } from "../server/gauges.js";
import type { ServerContext } from "../server/rooms/context.js";
import { LiveRoom } from "../server/rooms/room.js";
import { allowedSettings } from "../server/rooms/rooms.js";
import { Directory, type RoomOrder } from "./directory.js";
import { ColyseusGuard } from "./guard.js";
import { errorFor, makerOf, withoutMaker } from "./maker.js";
import { outsideMatchmaking, watchMatchmaking } from "./matchmaking.js";
import { Sessions } from "./sessions.js";
import type { ColyseusClient, ColyseusRoom, MatchMaker } from "./types.js";
import { type Asked, BAD_SETTINGS, DOOR, PACKET } from "./wire.js";

/** A subclass of `Base` whose rooms play the game. `Base`'s own hooks are still called. */
export function roomClass(
  Base: new () => ColyseusRoom,
  context: ServerContext,
  matchMaker: MatchMaker | undefined,
): new () => ColyseusRoom {
  const { model, limits, metrics, reporter } = context;
  const rooms = new Set<LiveRoom>();
  const guard = new ColyseusGuard(context);
  watchMatchmaking(guard, context.clock);
  // Colyseus lets nobody near a full room, so a second connection that takes its identity's seat over needs a spare place.
  const sparePlaces = limits.spectatorsPerRoom + (context.options.identityKey === undefined ? 0 : model.maxSeats);

  class GameRoom extends Base {
    match!: LiveRoom;
    #sessions!: Sessions;
    #isPrivate = false;
    #isHidden = false;
    #order: RoomOrder = {};

    static {
      guard.protectClass(GameRoom);
    }

    constructor() {
      super();
      // A subclass's own static `onAuth` hides the one above.
      guard.protectClass(new.target);
      directory?.adoptHandlers();
      // This wraps a subclass's `onCreate` too, because that need not pass the client's options on.
      const create = this.onCreate.bind(this);
      this.onCreate = async (options, settings) => {
        const maker = makerOf(options);
        try {
          guard.create(options);
          this.#order = (await directory?.order(Object(options))) ?? {};
          if (this.#order.code !== undefined) this.roomId = this.#order.code;
          await create(withoutMaker(options), settings);
        } catch (error) {
          throw errorFor(maker, error);
        }
        if (this.match === undefined) return;
        // Any `onCreate` may have set the room's id or replaced its metadata, and the matchmaker sees the room next.
        Object.assign(this.match, { code: this.roomId });
        this.#keepInStep();
      };
    }

    static metrics(): Promise<string> {
      const guests = [...rooms].flatMap((room) => [...room.guests]);
      updateGauges(metrics, [...rooms], guests);
      return metrics.registry.metrics();
    }

    override async onCreate(options: Asked | undefined, ownSettings?: object): Promise<void> {
      guard.protectRoom(this);
      const isPrivate = options?.private === true;
      this.match = new LiveRoom(context, {
        code: this.roomId,
        tags: this.#order.tags,
        // A public room ignores its first client's settings, because strangers will be sent to it too.
        settings: settingsFor(context, this.#order.settings, isPrivate ? options.settings : undefined, ownSettings),
        isListed: !isPrivate,
        afterTick: () => this.#keepInStep(),
        onClosed: () => {
          rooms.delete(this.match);
          // Disconnecting waits a turn, so that the match first tells its clients why it closed.
          setImmediate(() => reporter.call(this.match, () => this.disconnect()));
        },
      });
      rooms.add(this.match);
      this.#sessions = new Sessions(context, this, this.match, guard, directory !== undefined);
      this.maxClients = model.maxSeats + sparePlaces;
      this.onMessageBytes(PACKET, (client, message) => this.#sessions.hear(client, message));
      this.onMessage(DOOR, (client, message) => this.#sessions.hear(client, message));
      if (isPrivate) await this.setPrivate(true);
      await super.onCreate?.(options);
    }

    /** Colyseus's own first step for each socket. No public hook sees the headers of every one, reconnections included. */
    async _onJoin(client: ColyseusClient, request: { headers: Headers }, ...rest: unknown[]): Promise<void> {
      guard.connect(client, request.headers);
      await outsideMatchmaking(() => Base.prototype._onJoin.call(this, client, request, ...rest));
    }

    /** Colyseus keeps a client's options here, for `onAuth` and `onJoin`. */
    _reserveSeat(sessionId: string, options: unknown, ...rest: unknown[]): Promise<boolean> {
      return Base.prototype._reserveSeat.call(this, sessionId, withoutMaker(options), ...rest);
    }

    override async onJoin(client: ColyseusClient, options?: Asked, auth?: unknown): Promise<void> {
      await super.onJoin?.(client, options, auth);
      this.#sessions.join(client, Boolean(options?.spectator));
    }

    override async onDrop(client: ColyseusClient, code?: number): Promise<void> {
      this.#sessions.drop(client);
      await super.onDrop?.(client, code);
    }

    override checkReconnectionToken(token: string): unknown {
      // Colyseus hands the client this result as its session's id. A throw would not reach it from another process.
      const kick = this.match.kickOf(token);
      if (kick !== undefined) return kick;
      this.#sessions.replace(token);
      return super.checkReconnectionToken(token);
    }

    override async onReconnect(client: ColyseusClient): Promise<void> {
      this.#sessions.connect(client);
      await super.onReconnect?.(client);
    }

    override async onLeave(client: ColyseusClient, code?: number): Promise<void> {
      this.#sessions.leave(client);
      await super.onLeave?.(client, code);
    }

    /** Colyseus has locked the room, and waits for it. */
    onBeforeShutdown(): void {
      this.match.drain(context.clock.now() + limits.drainMs);
    }

    override async onDispose(): Promise<void> {
      const released = directory?.release(this.#order);
      // Colyseus also disposes of a room whose `onCreate` threw.
      if (this.match === undefined) return released;
      this.match.close();
      await Promise.all([super.onDispose?.(), reporter.saved, released]);
    }

    override setPrivate(isPrivate = true, persist = true): Promise<unknown> {
      this.#isPrivate = isPrivate;
      return super.setPrivate(isPrivate || this.#isHidden, persist);
    }

    #keepInStep(): void {
      const { match } = this;
      this.#sessions.releaseLapsed();
      directory?.publish(this, match, !this.#isPrivate);
      // Colyseus's lock would also keep out those who come by the room's id, whom the match lets in or refuses itself.
      const isHidden = !match.isOpen || (sparePlaces > 0 && match.seating.free <= 0);
      if (isHidden === this.#isHidden) return;
      this.#isHidden = isHidden;
      reporter.call(match, () => this.setPrivate(this.#isPrivate));
    }
  }

  const directory: Directory | undefined = matchMaker && new Directory(context, matchMaker, guard, GameRoom);
  guard.beforeMatchmaking = () => directory?.adoptHandlers();
  return GameRoom;
}

function settingsFor(context: ServerContext, ofTags: unknown, asked: unknown, own: object | undefined): unknown {
  const { model, options } = context;
  let chosen: unknown;
  try {
    chosen = resolveJsonSettings(model, options.settings, ofTags, allowedSettings(context, asked));
  } catch (error) {
    throw error instanceof TypeError ? Object.assign(error, { code: BAD_SETTINGS }) : error;
  }
  return model.resolveSettings(chosen, own);
}
