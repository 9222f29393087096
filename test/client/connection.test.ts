import { describe, expect, it } from "vitest";
import { SimulatedLink } from "../../src/index.js";
import { Room, walker } from "../support/wired.js";
import { sampleFrames, seat, steps } from "./seated.js";

const controls = ({ held, pressed }: any) => ({ run: held("KeyD"), tap: pressed("Space") });

describe.each([0, 20])("with %i in 100 packets lost", (lossPct) => {
  const start = () => {
    const room = new Room(walker(), { network: { rttMs: 80, lossPct } });
    return { room, ...seat(room, { controls }) };
  };

  it("a tap between two ticks acts exactly once", () => {
    const { room, keys } = start();
    for (let tap = 0; tap < 50; tap++) {
      keys.down("Space");
      keys.up("Space");
      room.run(103);
    }
    room.run(1000);
    expect(room.player(0).taps).toBe(50);
  });

  it("a tap before a five-tick catch-up acts exactly once, also while the key stays down", () => {
    const { room, keys, clock } = start();
    for (let tap = 0; tap < 20; tap++) {
      clock.pause(5 * room.model.tickMs);
      keys.down("Space");
      room.run(300);
      keys.up("Space");
    }
    room.run(1000);
    expect(room.player(0).taps).toBe(20);
  });

  it("two taps between two ticks act twice, and so do two calls of press", () => {
    const { room, keys, client } = start();
    for (const _ of [1, 2]) {
      keys.down("Space");
      keys.up("Space");
    }
    room.run(100);
    client.press({ tap: true });
    client.press({ tap: true });
    room.run(1500);
    expect(room.player(0).taps).toBe(4);
  });
});

it("a press of a field that the input lacks throws, with the nearest name", () => {
  const { client } = seat(new Room(walker()));
  expect(() => client.press({ tapp: true })).toThrow(/input\.tapp.*Did you mean "tap"/);
});

it("a tab that is hidden for two minutes keeps its seat and its link, stands still, and returns with no burst", () => {
  const room = new Room(walker());
  const { client, keys, links, statuses } = seat(room, { controls });
  keys.down("KeyD");
  room.run(1000);
  client.rest(true);
  // A hidden tab's timers all but stop.
  const { wake } = client.driver;
  client.driver.wake = () => undefined;
  room.run(1000);
  const { x } = room.player(0);
  room.run(120_000);
  expect(room.player(0).x).toBe(x);

  client.driver.wake = wake;
  client.rest(false);
  expect(room.tick - client.view().tick).toBeLessThan(10);
  expect(Math.max(...steps(sampleFrames(room, client, 500, (view) => view.self.x)))).toBe(0);
  keys.down("KeyD");
  room.run(1000);
  expect(client.view().self.x - x).toBeGreaterThanOrEqual(58);
  expect(client.view().self.x - x).toBeLessThanOrEqual(63);
  expect([links.length, statuses]).toEqual([1, ["playing"]]);
});

it("a client whose link breaks returns to its seat, hears each event once, and drops the taps made meanwhile", () => {
  const room = new Room(walker());
  const said: number[] = [];
  const onEvent = ({ name, data }: any) => name === "said" && said.push(data.n);
  const other = seat(room).client;
  const { client, keys, links, statuses, state } = seat(room, { controls, onEvent });
  other.send("say", { n: 1, text: "" });
  state.reachable = false;
  links[0]!.server.close();
  room.run(1000);
  other.send("say", { n: 2, text: "" });
  client.send("say", { n: 3, text: "" });
  keys.down("Space");
  room.run(8000);
  expect(client.stats().transport).toBeNull();
  state.reachable = true;
  room.run(5000);
  expect(statuses).toEqual(["playing", "reconnecting", "playing"]);
  expect([client.seat, said, room.player(1).taps]).toEqual([1, [1, 2, 3], 0]);
});

it("a client gives up, with the reason, once its seat cannot still be held", () => {
  const room = new Room(walker({ graceMs: 1000 }));
  const { links, statuses, errors, state } = seat(room);
  state.reachable = false;
  links[0]!.server.close();
  room.run(25_000);
  expect(statuses).toEqual(["playing", "reconnecting", "closed"]);
  expect(errors[0]!.message).toMatch(/did not come back/);
});

it("a full room refuses with its reason, and leaving frees the seat at once", () => {
  const room = new Room(walker({}, { min: 1, max: 1 }));
  const first = seat(room);
  expect(seat(room).errors).toMatchObject([{ reason: "full" }]);
  first.client.leave();
  room.run(200);
  expect([seat(room).client.seat, first.errors]).toEqual([0, [undefined]]);
});

it("a detour adds its delay and its loss to the figures, and can be taken away", () => {
  const room = new Room(walker(), { network: { rttMs: 40 } });
  const { client } = seat(room);
  client.divert(() => new SimulatedLink({ clock: room.clock, network: { rttMs: 200, lossPct: 10 }, seed: 1 }));
  room.run(20_000);
  const { rttMs, snapshots, bytes, queueDepth } = client.stats();
  expect(rttMs).toBeCloseTo(240, 0);
  expect(snapshots.received / snapshots.sent).toBeCloseTo(0.9, 1);
  expect(Math.min(bytes.up, bytes.down, queueDepth + 1)).toBeGreaterThan(0);
  client.divert(() => null);
  room.run(5000);
  expect(client.stats().rttMs).toBeCloseTo(40, 0);
});

it("a snapshot that is overtaken or doubled changes no figure of loss", () => {
  const room = new Room(walker(), { network: { rttMs: 200, jitterMs: 90, duplicatePct: 10 } });
  const { client } = seat(room);
  room.run(20_000);
  const { snapshots } = client.stats();
  expect(snapshots.received / snapshots.sent).toBeGreaterThan(0.99);
  expect(snapshots.received).toBeLessThanOrEqual(snapshots.sent);
});
