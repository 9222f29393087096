import { expect, it } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { Room, walker } from "../support/wired.js";

const spoken = (events: { name: string; data: unknown }[]) =>
  events.filter(({ name }) => name === "said").map(({ data }) => (data as { n: number }).n);

it.each([1, 2, 3])(
  "commands and events come once and in order at 40 in 100 lost, across reconnects (seed %i)",
  (seed) => {
    const network = { rttMs: 150, jitterMs: 100, lossPct: 40, burstPackets: 4, reorder: true, duplicatePct: 10 };
    const room = new Room(walker(), { network, seed });
    const [speaker, hearer] = [room.join(), room.join()];
    const numbers = Array.from({ length: 300 }, (_, n) => n);
    for (const n of numbers) {
      speaker.end.command("say", { n, text: "a".repeat(n % 50 === 0 ? 3000 : 5) });
      room.run(n % 20 < 12 ? 0 : 120);
      if (n % 70 === 69) (n % 140 === 69 ? speaker : hearer).driver.reconnect();
    }
    room.run(10_000);
    for (const { events } of [room, speaker, hearer]) expect(spoken(events)).toEqual(numbers);
    for (const { lines, end } of [speaker, hearer]) {
      expect(lines.length).toBeGreaterThanOrEqual(3);
      expect([end.channel.unacknowledged, end.channel.missed]).toEqual([0, 0]);
    }
  },
);

it("a large command that cannot get through does not hold up the inputs", () => {
  const room = new Room(walker());
  const guest = room.join();
  const { missedTicks } = guest.queue.ledger;
  guest.filter = ({ direction, bytes }) => (direction === "up" && bytes.length > 1000 ? "drop" : undefined);
  guest.end.command("say", { n: 1, text: "a".repeat(10_000) });
  room.run(2000);
  expect([spoken(room.events), guest.queue.ledger.missedTicks]).toEqual([[], missedTicks]);
  guest.filter = undefined;
  room.run(500);
  expect(spoken(guest.events)).toEqual([1]);
});

it("a command that is unknown, misshapen or too large is refused where it is made", () => {
  const { end } = new Room(walker()).join();
  expect(() => end.command("sya", {})).toThrow('"say"');
  expect(() => end.command("say", { n: -1, text: "" })).toThrow("does not fit its schema");
  expect(() => end.command("say", { n: 1, text: "é".repeat(9000) })).toThrow("Split it up");
});

/** All that a client is sent in a match whose secrets follow from these two numbers. */
function downlink(secret: number, stepSeed: number, shown = 1) {
  const number = t.int(0, 1_000_000);
  const both = t.struct({ shown: number, hidden: t.serverOnly(number) });
  const game = defineGame({
    name: "secrets",
    tickRate: 60,
    seats: { min: 1, max: 1 },
    input: t.struct({}),
    player: both,
    world: t.struct({ cards: t.list(both, 2) }),
    settings: both,
    defaultSettings: { shown: 1, hidden: secret },
    outcome: both,
    events: { open: both, closed: t.serverOnly(t.struct({ number })) },
    setup: () => ({ cards: [] }),
    spawn: () => ({ shown: 0, hidden: secret }),
    move() {},
    step({ world, players }, ctx) {
      const hidden = secret + Math.floor(ctx.random() * 1000);
      world.cards = [{ shown: ctx.tick, hidden }];
      for (const player of players) player.hidden = hidden;
      if (hidden % 2 === 0) ctx.emit("closed", { number: hidden });
      ctx.emit("open", { shown, hidden });
      if (ctx.tick === 100) ctx.end({ shown: 1, hidden });
    },
  });
  const room = new Room(game, { stepSeed });
  const guest = room.add();
  const packets: string[] = [];
  guest.filter = ({ direction, bytes }) => void (direction === "down" && packets.push(bytes.join()));
  room.run(3000);
  expect([guest.events.length, guest.endings, guest.causes]).toEqual([100, 1, []]);
  return { packets, serverEvents: room.events };
}

it("a client's bytes are the same whatever the serverOnly fields, the serverOnly events and step's seed", () => {
  const first = downlink(5, 1);
  for (const other of [downlink(700_000, 1), downlink(5, 987_654_321)]) {
    expect(other.serverEvents).not.toEqual(first.serverEvents);
    expect(other.packets).toEqual(first.packets);
  }
  expect(downlink(5, 1, 2).packets).not.toEqual(first.packets);
});
