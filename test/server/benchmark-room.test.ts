import { expect, test } from "vitest";
import { VirtualRoom } from "../../bench/growth/virtual-room.js";
import { worldGame } from "../../bench/server/game.js";

// CI runs no benchmark, and this room stands on the server's internals.
test("the benchmarks' room plays with two bots", () => {
  const stage = new VirtualRoom({ game: worldGame() }, {});
  const clients = [stage.join(), stage.join()];
  stage.clock.advance(2000);
  expect(clients.map(({ end }) => end.state.players.length)).toEqual([2, 2]);
  stage.room.close();
});
