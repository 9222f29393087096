// A server with people in it, and real clients, on virtual time.
import { t } from "tickproof";
import { onTestFinished } from "vitest";
import { connectClient, loadSchemaCode } from "../../src/client/connect.js";
import { loadSupport } from "../../src/client/load-support.js";
import { modelOf } from "../../src/game/model.js";
import { Recording } from "../../src/recording/recording.js";
import { inMemory, serveInMemory, settled, until, walkers } from "./support.js";

export const MODES = ["server", "lockstep", "rollback"];

/** Walkers with a name and a team. The server can set the level, and `leave` counts who has gone. */
export function clubGame(mode = "server", overrides = {}) {
  return walkers({
    netcode: { mode, graceMs: 3000 },
    tickRate: 20,
    seats: { min: 2, max: 3 },
    join: t.struct({ name: t.string(16), team: t.int(0, 1) }),
    player: t.struct({ x: t.int(0, 9999), name: t.string(16), team: t.int(0, 1) }),
    world: t.struct({ level: t.int(0, 3), gone: t.int(0, 99) }),
    serverCommands: { level: t.struct({ to: t.int(0, 3) }) },
    setup: () => ({ level: 0, gone: 0 }),
    spawn: (_seat, _state, { join }) => ({ x: 0, name: join.name, team: join.team }),
    leave(_player, { world }) {
      world.gone++;
    },
    step({ world }, ctx) {
      for (const { name, seat, data } of ctx.commands) {
        if (name === "win") ctx.end({ winner: seat });
        if (name === "level") world.level = data.to;
      }
    },
    ...overrides,
  });
}

/** A server on which `auth` is the identity, and one room of it. `errors` is what went to `onError`. */
export async function club({ game = clubGame(), ...options } = {}) {
  const { clock, WebSocket } = inMemory();
  // A download takes real time, in which virtual time would run away.
  await Promise.all([loadSchemaCode(), loadSupport(modelOf(game))]);
  const errors = [];
  const onError = (error) => errors.push(error);
  const server = await serveInMemory({ game, authenticate: ({ auth }) => auth, onError, ...options });
  const room = server.createRoom();
  /** Resolves with a client that is in the room. It keeps what it is told in `chats` and `declines`. */
  const enter = async (auth, more = {}) => {
    const told = { chats: [], declines: [] };
    const heard = { onChat: (chat) => told.chats.push(chat), onDeclined: (why) => told.declines.push(why) };
    const given = { game, url: server.url, room: room.code, auth, WebSocket, ...heard, ...more };
    const client = await settled(connectClient(given, { clock, input: () => ({ dx: 1 }) }));
    onTestFinished(() => client.leave());
    return Object.assign(client, told);
  };
  const refusalOf = (auth, more) =>
    enter(auth, more).then(
      () => "admitted",
      ({ reason, message }) => ({ reason, message }),
    );
  return { server, room, game, errors, enter, refusalOf };
}

export const stateOf = (client) => client.driver.end.state;

/** Waits until every client sees this match running, with itself in it. */
export const playing = (clients, match = 1) =>
  until(() =>
    clients.every(
      (client) =>
        client.match === match &&
        client.status === "playing" &&
        (client.seat === null || client.driver.end.self?.x > 0),
    ),
  );

/** A recording's seeds and settings, and what each of its ticks held. */
export function recorded(game, bytes) {
  const [recording, model] = [new Recording(bytes), modelOf(game)];
  const ticks = [];
  for (const { tick } of recording.entries(model)) {
    if (tick === undefined) continue;
    const { joins, leaves, commands, ended, outcome } = tick;
    ticks.push(structuredClone({ joins, leaves, commands, ended, outcome }));
  }
  return { ...recording.setup(model), ticks, all: (key) => ticks.flatMap((tick) => tick[key]) };
}
