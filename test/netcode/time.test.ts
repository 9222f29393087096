import { expect, it } from "vitest";
import { createRandom, defineGame, t } from "../../src/index.js";
import { Room, walker } from "../support/wired.js";

it("a server that freezes for 2 s drops nobody, and the delay returns to normal", () => {
  const room = new Room(walker());
  const guests = [room.add(), room.join()];
  const usual = Math.max(...guests.map((guest) => guest.pending));
  room.serverClock.machine.pause(2000);
  room.run(1990);
  for (const guest of guests) expect(guest.pending).toBeGreaterThan(110);
  room.run(5000);
  expect(room.server.droppedTicks).toBeGreaterThan(100);
  for (const guest of guests) {
    expect(guest.lines).toHaveLength(1);
    expect(guest.pending).toBeLessThanOrEqual(usual + 3);
    expect(guest.queue.depth).toBeLessThanOrEqual(3);
  }
});

it.each([
  ["is told that the link closed", true],
  ["never hears that the link closed", false],
])("a client that is suspended for 60 s, and %s, returns with no burst of replay", (_, hearsClose) => {
  const room = new Room(walker());
  const [other, sleeper] = [room.add(), room.join()];
  other.held = sleeper.held = { run: true };
  if (!hearsClose) sleeper.link.client.onClose = null;
  // Ends just ahead of a snapshot, so that on waking the old packets come before the timer.
  const { snapshots } = sleeper;
  while (sleeper.snapshots === snapshots) room.run(1);
  room.run(48);
  sleeper.clock.machine.pause(60_000);
  room.run(59_999);
  expect(sleeper.connection.closed).toBe(true);
  expect(room.player(0).x).toBeGreaterThan(3590);
  const calls = () => sleeper.end.prediction?.rules.calls ?? Number.NaN;
  const before = { calls: calls(), x: room.player(1).x };
  room.run(500);
  expect(sleeper.lines).toHaveLength(2);
  expect(room.tick - sleeper.end.tick).toBeLessThan(8);
  expect(room.player(1).x).toBeGreaterThan(before.x + 10);
  // Half a second of ordinary play is 30 moves, and 10 replays of about 8.
  expect(calls() - before.calls).toBeLessThan(120);
});

it("at 59.94 Hz against 60 for an hour, the queue, the replay and the skew stay level", () => {
  const room = new Room(walker(), { network: { rttMs: 40, jitterMs: 4 }, explain: false });
  const guest = room.join({ clockRate: 59.94 / 60 });
  const { missedTicks } = guest.queue.ledger;
  let rates = 0;
  for (let minute = 0; minute < 60; minute++) {
    room.run(60_000);
    rates += guest.end.steering.rate;
    expect(guest.queue.depth).toBeLessThanOrEqual(3);
    expect(guest.pending).toBeLessThanOrEqual(9);
    expect(Math.abs(guest.queue.skewTicks)).toBeLessThan(1);
  }
  expect(rates / 60).toBeGreaterThan(1);
  expect(guest.queue.ledger).toMatchObject({ missedTicks, lost: 0, late: 0, filled: 0 });
  expect(guest.queue.ledger.applied).toBeGreaterThan(216_000);
});

it("timers that fire 1 to 4 ms late for ten minutes make 36,000 ticks", () => {
  const room = new Room(walker(), { network: { rttMs: 20 } });
  const guest = room.add();
  const random = createRandom(5);
  let lateTimers = 0;
  room.serverClock.lateMs = guest.clock.lateMs = () => {
    lateTimers++;
    return 1 + 3 * random();
  };
  room.run(5000);
  const before = { tick: room.tick, applied: guest.queue.ledger.applied };
  room.run(600_000);
  expect(lateTimers).toBeGreaterThan(72_000);
  expect(Math.abs(room.tick - before.tick - 36_000)).toBeLessThanOrEqual(1);
  expect(Math.abs(guest.queue.ledger.applied - before.applied - 36_000)).toBeLessThanOrEqual(1);
});

const pushed = defineGame({
  name: "pushed",
  tickRate: 60,
  seats: { min: 1, max: 1 },
  input: t.struct({}),
  player: t.struct({ x: t.int(0, 1_000_000) }),
  world: t.struct({}),
  setup: () => ({}),
  spawn: () => ({ x: 0 }),
  // Looking at the state makes every snapshot need a replay.
  move(player, _input, state) {
    player.x += state.players.length;
  },
  step({ players }, { tick }) {
    if (tick % 60 === 0 && tick <= 900) for (const player of players) player.x += 1000;
  },
});

it("a 4 ms rule at 300 ms has its replays spread, counted and still explained", () => {
  const room = new Room(pushed, { network: { rttMs: 300 } });
  const guest = room.join({ ruleMs: 4 });
  const { prediction } = guest.end;
  if (prediction === null) throw new Error("The client never got in.");
  const { applied } = guest.queue.ledger;
  const corrections = guest.causes.length;
  let mostCalls = 0;
  while (room.tick < 1100) {
    const { calls } = prediction.rules;
    room.run(1);
    mostCalls = Math.max(mostCalls, prediction.rules.calls - calls);
  }
  expect(guest.pending).toBeGreaterThan(18);
  expect(guest.driver.moveCostMs).toBeCloseTo(4, 1);
  expect(mostCalls * 4).toBeLessThan(1000 / 60);
  expect(prediction.spreadReplays).toBeGreaterThan(20);
  expect(guest.causes.length - corrections).toBeGreaterThanOrEqual(12);
  expect(new Set(guest.causes)).toEqual(new Set(["authority"]));
  expect(guest.queue.ledger.applied - applied).toBeGreaterThan(920);
  expect(guest.self.x).toBe(15_000 + guest.sent);
});

it("a server whose ticks take too long sheds them, says so, and still hears its clients", () => {
  const room = new Room(walker());
  const guest = room.join();
  let ticksInWake = 0;
  let mostTicks = 0;
  room.onTick = () => {
    room.serverClock.spend(40);
    mostTicks = Math.max(mostTicks, ++ticksInWake);
  };
  const { tick } = room;
  for (let ms = 0; ms < 10_000; ms++) {
    ticksInWake = 0;
    room.run(1);
  }
  expect(mostTicks).toBe(2);
  expect(room.server.droppedTicks).toBeGreaterThan(340);
  expect(Math.abs(room.tick - tick + room.server.droppedTicks - 600)).toBeLessThan(8);
  expect(guest.lines).toHaveLength(1);
  expect(guest.queue.ledger.filled).toBe(0);
});
