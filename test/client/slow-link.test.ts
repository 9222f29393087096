import { expect, test } from "vitest";
import { floodWithEvents, heavy } from "../support/heavy.js";
import { Room } from "../support/wired.js";
import { sampleFrames, seat, steps } from "./seated.js";

const FAST = { rttMs: 80 };
const FRAME_MS = 20;

/** How old each frame's state is, and how far it moved on from the frame before. */
function watch(room: Room<any>, client: any, durationMs: number) {
  const { tickMs } = room.model;
  const frames = sampleFrames(room, client, durationMs, (view) => [view.tick, room.tick - view.tick], FRAME_MS);
  const paces = steps(frames.map(([tick]) => (tick * tickMs) / FRAME_MS));
  return {
    oldestMs: Math.max(...frames.map(([, age]) => age)) * tickMs,
    fastest: Math.max(...paces),
    unevenShare: paces.filter((pace) => Math.abs(pace - 1) > 0.5).length / paces.length,
  };
}

test("on half the bandwidth that its game wants, a client says so and draws a fresh, smooth view, and then recovers", () => {
  const room = new Room(heavy({ busy: 400 }), { explain: false });
  const { client, links } = seat(room, {}, FAST);
  expect(client.stats()).toMatchObject({ isLimited: false, limitedPct: 0, missedEvents: 0 });
  links[0].setNetwork({ ...FAST, downBytesPerSec: client.stats().bytes.down / 2 / 2 });
  expect(watch(room, client, 4000).oldestMs).toBeLessThan(1000);
  const limited = watch(room, client, 6000);
  expect(limited.oldestMs).toBeLessThan(1000);
  expect(limited.unevenShare).toBeLessThan(0.02);
  expect(client.stats().isLimited).toBe(true);
  expect(client.stats().limitedPct).toBeGreaterThan(60);

  links[0].setNetwork(FAST);
  expect(watch(room, client, 8000).unevenShare).toBe(0);
  expect(watch(room, client, 500).oldestMs).toBeLessThan(150);
  expect(client.stats().isLimited).toBe(false);
  expect(client.stats().limitedPct).toBeLessThan(60);
});

test("a peer with a fixed input delay draws without jumps on half the bandwidth that its game wants", () => {
  const room = new Room(heavy({}, { mode: "lockstep", inputDelayTicks: 6 }), { explain: false });
  const { client, links } = seat(room, { controls: () => ({ aim: room.tick }) }, FAST);
  links[0].setNetwork({ ...FAST, downBytesPerSec: client.stats().bytes.down / 2 / 2 });
  room.run(6000);
  const { oldestMs, fastest, unevenShare } = watch(room, client, 4000);
  expect(client.stats().isLimited).toBe(true);
  expect(oldestMs).toBeLessThan(1000);
  expect(fastest).toBeLessThan(1.5);
  // It still waits when the sender pauses to empty the link's queue.
  expect(unevenShare).toBeLessThan(0.1);
});

test("a download that outlasts every timeout shows its progress, at a join and in mid-match", () => {
  const room = new Room(heavy({ resting: 10_000 }), { explain: false });
  const { client, statuses, links } = seat(room, {}, { ...FAST, downBytesPerSec: 1200 });
  const follow = (status: string) => {
    const received: number[] = [];
    for (; client.download !== null && received.length < 100; room.run(500)) {
      expect([client.status, client.view() === undefined]).toEqual([status, status === "waiting"]);
      expect(client.download.totalBytes).toBeGreaterThan(Math.max(15_000, client.download.receivedBytes));
      received.push(client.download.receivedBytes);
    }
    expect(Math.min(...steps(received))).toBeGreaterThanOrEqual(0);
    expect(new Set(received).size).toBeGreaterThan(10);
    expect(client.download).toBeNull();
  };
  follow("waiting");
  const before = [...client.view().state.world.resting];
  expect(before).toHaveLength(10_000);

  room.run(2000);
  client.send("quake", {});
  room.run(2000);
  follow("playing");
  room.run(3000);
  expect(client.view().state.world.resting).not.toEqual(before);
  expect(watch(room, client, 500).oldestMs).toBeLessThan(1000);
  expect([statuses, links.length]).toEqual([["playing"], 1]);
});

test("a client whose link cannot carry the events closes, with the reason", () => {
  const room = new Room(heavy({}), { explain: false });
  const { client, errors } = seat(room, {}, { ...FAST, downBytesPerSec: 4000 });
  floodWithEvents(room.match, room.game);
  room.run(1000);
  expect([client.status, errors]).toMatchObject(["closed", [{ name: "RefusedError", reason: "behind" }]]);
});

test("events that were given up during a disconnection are counted", () => {
  const room = new Room(heavy({}), { explain: false });
  const { client, state } = seat(room, {}, { ...FAST, downBytesPerSec: 100_000 });
  const { channel } = room.match.roster.members[0];
  const heard = channel.acknowledged;
  state.reachable = false;
  client.driver.reconnect();
  room.run(500);
  floodWithEvents(room.match, room.game);
  const givenUp = channel.acknowledged - heard;
  state.reachable = true;
  room.run(2000);
  expect(givenUp).toBeGreaterThan(0);
  expect([client.status, client.stats().missedEvents]).toEqual(["playing", givenUp]);
});
