// Colyseus with 16-bit quantised fields, its binary input channel and its fixed timestep.
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { MAX_SPEED, REACH } from "../codec/workload.js";
import { everyTick } from "./pace.js";
import { ENTITIES, newEntity, PATCH_RATE, SEATS, steer, TICK_RATE, walk, walker } from "./world.js";

const position = () => t.quantized({ min: -REACH, max: REACH });
const speed = () => t.quantized({ min: -MAX_SPEED, max: MAX_SPEED });
const Entity = schema(
  { x: position(), y: position(), vx: speed(), vy: speed(), angle: t.angle(), hp: t.uint8(), action: t.uint8() },
  "Entity",
);
const Player = schema({ x: position(), y: position(), moves: t.uint16() }, "Player");
const State = schema({ entities: t.array(Entity), players: t.map(Player) }, "State");
const Input = schema({ dx: t.int8(), dy: t.int8() }, "Input");

class Circles extends Room {
  maxClients = SEATS;
  patchRate = 1000 / PATCH_RATE;
  state = new State();
  inputs = this.defineInput(Input);

  onCreate() {
    // A plain array is quicker to walk than the schema's.
    const entities = Array.from({ length: ENTITIES }, (_, index) => new Entity({ ...newEntity(index), action: 1 }));
    this.state.entities.push(...entities);
    this.setFixedTimestep(() => {
      this.state.players.forEach((player, id) => {
        for (const input of this.inputs.get(id)) walk(player, input);
      });
      for (let index = 0; index < entities.length; index++) steer(entities[index], index);
    }, TICK_RATE);
  }

  onJoin({ sessionId }) {
    this.state.players.set(sessionId, new Player({ x: 0, y: 0, moves: 0 }));
  }
}

export const seats = SEATS;

export async function serve() {
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define("circles", Circles);
  await server.listen(0, "127.0.0.1");
  return { url: `http://127.0.0.1:${transport.server.address().port}` };
}

export async function join(url) {
  const { Client } = await import("@colyseus/sdk");
  const room = await new Client(url).joinOrCreate("circles");
  const input = room.input({ type: Input });
  const next = walker();
  let patches = 0;
  room.onStateChange(() => patches++);
  everyTick(() => {
    Object.assign(input.data, next());
    input.send();
  });
  return () => ({ entities: [...room.state.entities], moves: room.state.players.get(room.sessionId).moves, patches });
}
