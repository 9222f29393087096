import type { Surroundings } from "../../client/game-client.js";
import { type OpenLinkOptions, openLink, RefusedError, type RoomLink } from "../../client/sockets/open-link.js";
import type { GameSchemas } from "../../game/types.js";
import type { Clock } from "../../kit/clock.js";
import { jsonWithSettings } from "../../transport/admission.js";
import type { Asked } from "../wire.js";
import { refusalOf, withoutProxyCodes } from "./refusals.js";
import { RoomSocket } from "./room-socket.js";
import type { ColyseusConnectOptions, Sdk, SdkRoom } from "./types.js";

/** The matchmaker can send more players to a room with spare places than it has seats. They ask again. */
const MAX_SEAT_TRIES = 12;
const SEAT_PAUSE_MS = 100;

/** What `dialler` needs: the options, with the room's name settled. */
export type Dialling = ColyseusConnectOptions<GameSchemas> & { readonly name: string };

/** Opens a client's links through the SDK: by matchmaking at first, and then by reconnection with the seat's token. */
export function dialler(sdk: Sdk, options: Dialling, clock: Clock): Surroundings["dial"] {
  const { name, spectator, transport, signal } = options;
  const RTCPeerConnection = options.RTCPeerConnection as OpenLinkOptions["RTCPeerConnection"];
  let failure: RefusedError | undefined;

  async function open(known: string | undefined, token: string | undefined): Promise<RoomLink> {
    const room = known ?? options.room ?? (options.reservation as { roomId?: string } | undefined)?.roomId;
    const create = known === undefined && options.create;
    const tags = room === undefined || create ? options.tags : undefined;
    const wantsAnySeat = room === undefined && !create && !spectator;
    const join = (): Promise<SdkRoom | RefusedError> =>
      enter(withoutProxyCodes(sdk), { ...options, room: known ?? options.room, create, tags, token }).then(
        tell,
        (error) => refusalOf(error, name, token !== undefined) ?? Promise.reject(error),
      );
    for (let tries = 1; ; tries++) {
      try {
        const link = await openLink(
          { url: "", room, create, tags, signal, spectator, transport, RTCPeerConnection },
          { place: "the Colyseus server", open: () => new RoomSocket(join()) },
        );
        if (failure === undefined) return link;
        link.close();
        throw failure;
      } catch (error) {
        const wasFull = error instanceof RefusedError && error.reason === "full";
        if (!wasFull || !wantsAnySeat || tries === MAX_SEAT_TRIES) throw error;
      }
      await new Promise<void>((resolve) => clock.timer(resolve).at(clock.now() + SEAT_PAUSE_MS));
    }
  }

  /** Hands a room to `onRoom` before any message can arrive. A throw there closes the client, as other callbacks' do. */
  function tell(result: SdkRoom): SdkRoom {
    try {
      options.onRoom?.(result);
    } catch (error) {
      failure = Object.assign(new RefusedError("error", `onRoom threw: ${error}`), { cause: error });
    }
    return result;
  }

  return (room, done, end) => void open(room, end.token || options.token).then(done, done);
}

async function enter(sdk: Sdk, given: Dialling): Promise<SdkRoom> {
  const { name, room, token, create, settings, tags, spectator, reservation } = given;
  const options = {
    ...given.options,
    ...(spectator && ({ spectator } satisfies Asked)),
    ...(tags && ({ tags } satisfies Asked)),
  };
  if (token !== undefined) return sdk.reconnect(`${room}:${token}`);
  if (create)
    return sdk.create(name, {
      ...options,
      ...JSON.parse(jsonWithSettings({ private: true, settings, code: room } satisfies Asked)),
    });
  // The SDK puts an id into a path as it is.
  if (room !== undefined) return sdk.joinById(encodeURIComponent(room.trim()), options);
  if (reservation !== undefined) return sdk.consumeSeatReservation(reservation as never);
  return spectator ? sdk.join(name, options) : sdk.joinOrCreate(name, options);
}
