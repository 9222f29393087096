import { expect, test } from "vitest";
import { Room, walker } from "../support/wired.js";
import { joined, metric, serveInMemory, until, walksOn } from "./support.js";

test("the time for which a packet was held is no part of a round trip", () => {
  const room = new Room(walker());
  const wrap = (link) => {
    const held = { send: (packet) => link.send(packet), close() {}, backlogBytes: 0, heldSinceMs: undefined };
    link.onPacket = (packet) => {
      const [copy, atMs] = [packet.slice(), room.clock.now()];
      room.clock.timer(() => Object.assign(held, { heldSinceMs: atMs }).onPacket(copy)).at(atMs + 15);
    };
    return held;
  };
  const guest = room.join({ network: { rttMs: 80 }, wrap });
  expect(guest.connection.roundTrip.smoothedMs).toBeCloseTo(80, 0);
});

test("a goodbye does not overtake the inputs before it", async () => {
  const server = await serveInMemory();
  const client = await joined(server);
  await walksOn(client);
  const { connection } = [...server.rooms[0].guests][0];
  client.driver.stop(true);
  await until(() => connection.closed);
  expect(connection.inputs.queue.acknowledged + connection.inputs.queue.depth).toBe(
    client.end.prediction.predictor.nextNumber - 1,
  );
  expect(await metric(server, 'dropped_packets_total{reason="unexpected"}')).toBe(0);
});
