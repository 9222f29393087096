import { expect, test } from "vitest";
import { JournalTrimmer } from "../../src/server/rooms/journal-trimmer.js";
import { Room, walker } from "../support/wired.js";

function trimmed(netcode = {}) {
  const room = new Room(walker(netcode));
  const trimmer = new JournalTrimmer(room.model, room.match);
  room.onTick = ({ number }) => trimmer.trim(number);
  const keeps = (ticksAgo) => room.match.journal.at(room.tick - ticksAgo) !== undefined;
  return { room, keeps };
}

test("a second is kept while every player keeps up, also when one is new", () => {
  const { room, keeps } = trimmed();
  room.join();
  room.join();
  expect([keeps(60), keeps(61)]).toEqual([true, false]);
});

test("after an outage the tick that the client last saw is kept, until no claim can start there", () => {
  const { room, keeps } = trimmed();
  const guest = room.join();
  const lastSeen = guest.end.tick;
  guest.clock.spend(3000);
  room.run(7000);
  expect(guest.end.tick).toBeGreaterThan(room.tick - 15);
  expect(room.match.journal.at(lastSeen)?.number).toBe(lastSeen);
  room.run(6000);
  expect(keeps(61)).toBe(false);
});

test("nothing is let go while a player is away, or on a slow link", () => {
  const away = trimmed();
  away.room.join().driver.stop();
  away.room.run(3000);
  expect(away.keeps(200)).toBe(true);

  const slow = trimmed();
  slow.room.join({ network: { rttMs: 400 } });
  slow.room.run(2000);
  expect(slow.keeps(200)).toBe(true);
});

test("nothing is let go between peers", () => {
  const { room, keeps } = trimmed({ mode: "rollback" });
  room.join({ isChecked: false });
  expect(keeps(120)).toBe(true);
});
