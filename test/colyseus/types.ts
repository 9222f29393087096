// Compiled against the real packages by `npm run typecheck:colyseus`, and never run.

import { type AuthContext, type Client, defineRoom, defineServer, matchMaker, Room } from "@colyseus/core";
import { Client as Sdk } from "@colyseus/sdk";
import { gameRoom } from "tickproof/colyseus";
import { connect, listRooms } from "tickproof/colyseus/client";
import { overlay } from "tickproof/overlay";
import { game } from "./example/game.js";

class ByToken extends Room {
  static override async onAuth(token: string) {
    return token === "" ? false : { user: token };
  }
}

class BySocket extends Room {
  override onAuth(_client: Client, _options: unknown, context: AuthContext) {
    return { ip: context.ip };
  }
}

class Ranked extends gameRoom(ByToken, {
  game,
  matchMaker,
  allowSettings: ["scoreLimit"],
  allowTags: ({ mode }) => mode === "long" && { scoreLimit: 9 },
  identityKey: ({ user }) => user,
  onJoin: (_room, person) => person.identity?.user satisfies string | undefined,
  onEnd(room) {
    room.players[0]?.identity?.user satisfies string | undefined;
    // @ts-expect-error onAuth returns no such field.
    room.players[0]?.identity?.rank;
  },
}) {
  override async onCreate(options: unknown) {
    await super.onCreate(options, { scoreLimit: 5 });
    this.onMessage("chat", (_client, text) => this.broadcast("chat", text));
  }

  override async onJoin(client: Client, options: unknown) {
    await super.onJoin(client, options);
    this.match.players[0]?.identity?.user satisfies string | undefined;
    this.match.rematch({ settings: { scoreLimit: 3 } });
    // @ts-expect-error The game has no such setting.
    this.match.rematch({ settings: { lives: 3 } });
  }
}

defineServer({ rooms: { ranked: defineRoom(Ranked) } });
(await Ranked.metrics()) satisfies string;
gameRoom(BySocket, { game, onEnd: (room) => room.players[0]?.identity?.ip });
// @ts-expect-error The game has no such setting.
gameRoom(Room, { game, settings: { lives: 3 } });
// @ts-expect-error Colyseus listens.
gameRoom(Room, { game, port: 80 });
// @ts-expect-error That is no room.
gameRoom(Map, { game });

const client = await connect(new Sdk(), { game, onRoom: (room) => room.sessionId satisfies string });
client.view()?.self?.hp satisfies number | undefined;
overlay(client);
// @ts-expect-error The game has no such join field.
await connect(new Sdk(), { game, join: { colour: 1 } });
(await listRooms(new Sdk(), { game, tags: { mode: "long" } }))[0]?.room satisfies string | undefined;
