import { Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { PaintRoom } from "./room.js";

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("paint", PaintRoom);
await server.listen(Number(process.env.PORT ?? 2567));
