import { WebSocket } from "ws";
import { connect } from "../../dist/index.js";
import { createServer } from "../../dist/server/index.js";
import { worldGame } from "./game.js";
import { SEATS, walker } from "./world.js";

const game = worldGame();
export const seats = SEATS;
/** All the clients have one address. The limits are still checked. */
export const ONE_ADDRESS = { connectionsPerAddress: 1000 };

export async function serve() {
  const { url } = await createServer({ game, port: 0, limits: ONE_ADDRESS });
  return { url };
}

export async function join(url) {
  const client = await connect({ game, url, WebSocket, transport: "websocket", controls: walker() });
  return () => {
    const { state, self } = client.view();
    return { entities: state.world.entities, moves: self.moves, patches: client.stats().snapshots.received };
  };
}
