import { expect, it } from "vitest";
import { ClientDriver } from "../../src/client/driver.js";
import { createRandom, SimulatedLink } from "../../src/index.js";
import { Kind, startPacket } from "../../src/netcode/wire/protocol.js";
import { BitWriter } from "../../src/schema/bits.js";
import { mutate } from "../support/mutate.js";
import { Room, walker } from "../support/wired.js";

it.each(["up", "down"] as const)("mutated packets going %s never throw, and a bystander plays on", (direction) => {
  const totals = { mutated: 0, malformed: 0 };
  const kinds = new Set<number>();
  for (let seed = 1; seed <= 150; seed++) {
    const random = createRandom(seed);
    const room = new Room(walker(), { seed, network: { rttMs: 20 }, explain: false });
    const bystander = room.add();
    const driver = new ClientDriver({
      model: room.model,
      clock: room.clock,
      random,
      join: {},
      listener: {},
      input: () => ({ run: random() < 0.5, tap: random() < 0.1 }),
      onError: (error) => expect.unreachable(String(error)),
      dial(opened) {
        const link = new SimulatedLink({ clock: room.clock, network: { rttMs: 20 }, seed });
        room.server.attach(link.server);
        link.filter = ({ direction: going, bytes }) => {
          if (going !== direction || random() < 0.5) return undefined;
          totals.mutated++;
          kinds.add((bytes[0] ?? 0) & 15);
          const mutated = mutate(bytes, random);
          room.clock.timer(() => link[going === "up" ? "server" : "client"].onPacket?.(mutated)).at(0);
          return undefined;
        };
        opened(link.client);
      },
    });
    for (let n = 0; n < 10; n++) {
      driver.end.command("say", { n, text: "a".repeat(n === 7 ? 2000 : 3) });
      room.run(200);
    }
    totals.malformed += (direction === "up" ? room.server.end : driver.end).dropped.malformed;
    expect(room.tick - bystander.end.tick).toBeLessThan(6);
  }
  expect(totals.mutated).toBeGreaterThan(2500);
  expect(totals.malformed).toBeGreaterThan(300);
  expect(kinds.size).toBeGreaterThanOrEqual(3);
});

it("a command numbered at the edge of the safe integers does not stop the room", () => {
  const room = new Room(walker());
  const guest = room.join();
  const w = startPacket(new BitWriter(), Kind.inputs, guest.connection.session ?? 0);
  for (const field of [guest.connection.lastSequence + 50, 0, 0, 0, 1, Number.MAX_SAFE_INTEGER, 1, 1, 0])
    w.varint(field);
  expect(room.server.end.receive(guest.connection, w.finish(), 0)).toBe("malformed");
  room.run(1000);
  expect(room.tick - guest.end.tick).toBeLessThan(7);
});

it.each(["up", "down"] as const)("a packet going %s that ends early costs none of its messages", (direction) => {
  const room = new Room(walker());
  const guest = room.join();
  guest.filter = ({ direction: going, bytes }) => {
    const receiver = guest.link[going === "up" ? "server" : "client"];
    if (going === direction) for (let size = 0; size < bytes.length; size++) receiver.onPacket?.(bytes.slice(0, size));
    return undefined;
  };
  guest.end.command("say", { n: 7, text: "" });
  room.run(1000);
  expect((direction === "up" ? room.server.end : guest.end).dropped.malformed).toBeGreaterThan(15);
  expect(guest.events.map(({ name }) => name)).toEqual(["came", "said"]);
});

it("a flood is dropped unread, and its sender is heard again once it stops", () => {
  const room = new Room(walker());
  const guest = room.join();
  for (let count = 0; count < 3000; count++) guest.end.flush(guest.clock.now());
  guest.pressed = { tap: true };
  room.run(500);
  expect(room.server.end.dropped.flood).toBeGreaterThan(1900);
  expect(room.player(0).taps).toBe(1);
});
