import { resolveJsonSettings } from "../game/json-settings.js";
import { updateGauges } from "../server/gauges.js";
import type { ServerContext } from "../server/rooms/context.js";
import { LiveRoom } from "../server/rooms/room.js";
import { allowedSettings } from "../server/rooms/rooms.js";
import { ColyseusGuard, withoutMaker } from "./guard.js";
import { outsideMatchmaking, watchMatchmaking } from "./matchmaking.js";
import { Sessions } from "./sessions.js";
import type { ColyseusClient, ColyseusRoom } from "./types.js";
import { type Asked, BAD_SETTINGS, DOOR, PACKET } from "./wire.js";

/** A subclass of `Base` whose rooms each run one match. `Base`'s own hooks are still called. */
export function roomClass(Base: new () => ColyseusRoom, context: ServerContext): new () => ColyseusRoom {
  const { model, limits, metrics, reporter } = context;
  const rooms = new Set<LiveRoom>();
  const guard = new ColyseusGuard(context);
  watchMatchmaking(guard, context.clock);

  return class GameRoom extends Base {
    match!: LiveRoom;
    #sessions!: Sessions;
    #isPrivate = false;
    #isHidden = false;
    #isOver = false;

    static {
      guard.protectClass(GameRoom);
    }

    constructor() {
      super();
      // A subclass's own static `onAuth` hides the one above.
      guard.protectClass(new.target);
      // This wraps a subclass's `onCreate` too, because that need not pass the client's options on.
      const create = this.onCreate.bind(this);
      this.onCreate = async (options, settings) => {
        guard.create(options);
        await create(withoutMaker(options), settings);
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
        // A public room ignores its first client's settings, because strangers will be sent to it too.
        settings: settingsFor(context, isPrivate ? options.settings : undefined, ownSettings),
        isListed: !isPrivate,
        afterTick: () => this.#keepInStep(),
        onClosed: () => {
          rooms.delete(this.match);
          // Disconnecting waits a turn, so that the match first tells its clients why it closed.
          setImmediate(() => reporter.call(this.match, () => this.disconnect()));
        },
      });
      rooms.add(this.match);
      this.#sessions = new Sessions(context, this, this.match, guard);
      this.maxClients = model.maxSeats + limits.spectatorsPerRoom;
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
      // Colyseus also disposes of a room whose `onCreate` threw.
      if (this.match === undefined) return;
      this.match.close();
      await Promise.all([super.onDispose?.(), reporter.saved]);
    }

    override setPrivate(isPrivate = true, persist = true): Promise<unknown> {
      this.#isPrivate = isPrivate;
      return super.setPrivate(isPrivate || this.#isHidden, persist);
    }

    #keepInStep(): void {
      const { match } = this;
      this.#sessions.releaseLapsed();
      if (match.phase === "ended" && !this.#isOver) {
        this.#isOver = true;
        reporter.call(match, () => this.lock());
      }
      // A lock would keep spectators out too, so a room with places for them leaves the listing instead.
      const isHidden = limits.spectatorsPerRoom > 0 && match.seating.free <= 0;
      if (isHidden === this.#isHidden) return;
      this.#isHidden = isHidden;
      reporter.call(match, () => this.setPrivate(this.#isPrivate));
    }
  };
}

function settingsFor(context: ServerContext, asked: unknown, own: object | undefined): unknown {
  const { model, options } = context;
  let chosen: unknown;
  try {
    chosen = resolveJsonSettings(model, options.settings, allowedSettings(context, asked));
  } catch (error) {
    throw error instanceof TypeError ? Object.assign(error, { code: BAD_SETTINGS }) : error;
  }
  return model.resolveSettings(chosen, own);
}
