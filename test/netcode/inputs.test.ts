import { describe, expect, it } from "vitest";
import { Room, walker } from "../support/wired.js";

const BANK_TICKS = 30;

describe("a press acts exactly once", () => {
  it.each([0, 20])("before a five-tick catch-up, with %i in 100 packets lost", (lossPct) => {
    const room = new Room(walker(), { network: { rttMs: 80, lossPct } });
    const guest = room.join();
    let catchUps = 0;
    for (let round = 1; round <= 30; round++) {
      const { sent } = guest;
      guest.clock.machine.pause(90);
      guest.pressed = { tap: true };
      room.run(90);
      if (guest.sent - sent >= 5) catchUps++;
      room.run(700);
      expect(room.player(0).taps).toBe(round);
    }
    expect(catchUps).toBeGreaterThan(20);
    expect(guest.self.taps).toBe(30);
    expect(guest.link.stats.up.lost > 100).toBe(lossPct > 0);
    expect(guest.queue.ledger).toMatchObject({ lost: 0, late: 0, evicted: 0 });
  });

  it.each([
    ["late", {}, 2000],
    ["evicted", { inputQueueLimit: 4 }, 400],
  ] as const)("when its input is %s", (fate, netcode, cutMs) => {
    const room = new Room(walker(netcode));
    const guest = room.join();
    const carried: unknown[] = [];
    room.onTick = ({ moves, moveCount }) => carried.push(...moves.slice(0, moveCount).flatMap((m) => m.carried ?? []));
    guest.link.cut("up", cutMs);
    room.run(200);
    guest.pressed = { tap: true };
    room.run(5000);
    expect(carried).toEqual([fate]);
    expect([room.player(0).taps, guest.self.taps]).toEqual([1, 1]);
  });

  it("when its only copy is a repeat in a packet that was overtaken", () => {
    const room = new Room(walker({ inputRedundancy: 1 }));
    const guest = room.join();
    const fates = ["drop", { delayMs: 300 }, "drop"] as const;
    let sent = 0;
    guest.filter = ({ direction }) => (direction === "up" ? fates[sent++] : undefined);
    guest.pressed = { tap: true };
    room.run(250);
    expect(guest.queue.ledger).toMatchObject({ lost: 2, late: 0 });
    room.run(1000);
    expect(guest.queue.ledger).toMatchObject({ lost: 0, late: 2 });
    expect(room.player(0).taps).toBe(1);
  });
});

it("a cut uplink turns a held key idle after 500 ms, and repeats no press", () => {
  const room = new Room(walker());
  const guest = room.join();
  guest.held = { run: true, tap: true };
  room.run(1000);
  guest.link.cut("up", 3000);
  room.run(200);
  const stopped = { ...room.player(0) };
  room.run(300);
  expect(guest.queue.ledger.filled).toBe(0);
  room.run(2000);
  expect(guest.queue.ledger.filled).toBeGreaterThan(110);
  expect(stopped.taps).toBeGreaterThan(50);
  expect(room.player(0)).toEqual(stopped);
});

describe("a fast client", () => {
  it.each([
    ["sends 20 inputs a tick", 20],
    ["ticks 10% fast and ignores steering", 1.1],
  ])("that %s travels no further than the bank allows", (_, rate) => {
    const room = new Room(walker());
    const [honest, fast] = [room.add(), room.join()];
    fast.end.steering.update = () => {};
    fast.end.steering.rate = rate;
    honest.held = fast.held = { run: true };
    fast.link.cut("up", 500);
    room.run(10_000);
    expect(fast.sent - honest.sent).toBeGreaterThan(500 * (rate - 1));
    expect(fast.queue.ledger.late).toBeGreaterThan(0);
    expect(room.player(0).x).toBeGreaterThan(590);
    expect(room.player(1).x).toBeLessThanOrEqual(room.player(0).x + BANK_TICKS);
  });

  it("whose clock gains 10% is steered to the server's pace, and loses no input", () => {
    const room = new Room(walker());
    const [honest, fast] = [room.add(), room.add({ clockRate: 1.1 })];
    honest.held = fast.held = { run: true };
    room.run(60_000);
    expect(fast.end.steering.rate).toBeCloseTo(1 / 1.1, 1);
    expect(Math.abs(room.player(1).x - room.player(0).x)).toBeLessThan(5);
    expect(fast.queue.ledger).toMatchObject({ lost: 0, late: 0, evicted: 0 });
    expect(fast.queue.depth).toBeLessThan(4);
  });
});

it("a queue of one does not make a client race", () => {
  const room = new Room(walker({ inputQueueLimit: 1 }), { network: { rttMs: 80, jitterMs: 20 } });
  const guest = room.join();
  room.run(57_000);
  expect(guest.queue.ledger.applied).toBeGreaterThan(2500);
  expect(guest.sent / room.tick).toBeCloseTo(1, 1);
});

it.each([
  [1000, 80],
  [0, 380],
  [1000, 380],
])(
  "a client that pauses for %i ms, and goes from 80 ms to %i, is at full speed within three round trips",
  (pauseMs, rttMs) => {
    const room = new Room(walker());
    const guest = room.join();
    guest.held = { run: true };
    guest.clock.machine.pause(pauseMs);
    guest.link.setNetwork({ rttMs });
    room.run(pauseMs + 3 * rttMs);
    const { filled, applied } = guest.queue.ledger;
    expect(filled > 20).toBe(pauseMs > 0);
    for (let second = 0; second < 10; second++) {
      const { x } = room.player(0);
      room.run(1000);
      expect(room.player(0).x - x).toBeGreaterThanOrEqual(59);
    }
    expect(guest.queue.ledger.applied - applied).toBeGreaterThanOrEqual(598);
    expect(guest.queue.ledger).toMatchObject({ filled, lost: 0, late: 0 });
    expect(guest.end.roundTrip.smoothedMs).toBeCloseTo(rttMs, -1);
  },
);
