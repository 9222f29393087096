import { Client } from "@colyseus/sdk";
import { connect, listRooms } from "tickproof/colyseus/client";
import { game } from "./game.js";

export function play(url: string) {
  return connect(new Client(url), {
    game,
    controls: ({ axis, pressed }) => ({ dx: axis("ArrowLeft", "ArrowRight"), jump: pressed("Space") }),
  });
}

export function roomsIn(url: string, region: string) {
  return listRooms(new Client(url), { game, tags: { region } });
}
