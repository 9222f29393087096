import fc from "fast-check";
import { expect, test } from "vitest";
import { OUTAGE_MS, Trouble } from "../../src/overlay/trouble.js";
import { checkNetwork, NETWORKS } from "../../src/transport/simulated/network.js";
import { seat } from "../client/seated.js";
import { Room, walker } from "../support/wired.js";

function troubled() {
  const room = new Room(walker(), { network: { rttMs: 20 } });
  const { client, statuses, links } = seat(room);
  /** The snapshots that were sent and received over the next while. */
  const during = (durationMs: number) => {
    const before = client.stats().snapshots;
    room.run(durationMs);
    const { sent, received } = client.stats().snapshots;
    return { received: received - before.received, lost: sent - before.sent - (received - before.received) };
  };
  return { room, client, statuses, links, during, trouble: new Trouble(client, room.clock, 1) };
}

test("added delay comes on top of the real round trip, and a reset takes it away", () => {
  const { room, client, trouble, statuses } = troubled();
  trouble.turn("rttMs", 200);
  room.run(5000);
  expect(client.stats().rttMs).toBeCloseTo(220, -1);
  expect(trouble.summary).toEqual(["+200 ms"]);
  trouble.reset();
  room.run(5000);
  expect(client.stats().rttMs).toBeCloseTo(20, -1);
  expect(trouble.summary).toEqual([]);
  expect(statuses).not.toContain("reconnecting");
});

test("loss drops datagrams, and only delays once the link has moved to a WebSocket", () => {
  const { client, trouble, during } = troubled();
  trouble.turn("lossPct", 20);
  expect(during(10_000).lost).toBeGreaterThan(20);
  client.link.transport = "websocket";
  trouble.follow();
  during(1000);
  expect(during(10_000).lost).toBe(0);
  expect(client.stats().rttMs).toBeGreaterThan(40);
});

test.each(["datagrams", "websocket"])("an outage on %s lets nothing through, and ends by itself", (transport) => {
  const { client, trouble, during, statuses } = troubled();
  client.link.transport = transport;
  trouble.cut();
  expect(during(OUTAGE_MS / 2).received).toBe(0);
  trouble.turn("rttMs", 10);
  expect(during(OUTAGE_MS / 2 - 1).received).toBe(0);
  expect(trouble.summary).toContain("outage");
  expect(during(1000).received).toBeGreaterThan(15);
  expect(trouble.summary).toEqual(["+10 ms"]);
  expect(statuses).not.toContain("reconnecting");
});

test("a reset ends an outage at once", () => {
  const { trouble, during } = troubled();
  trouble.cut();
  during(100);
  trouble.reset();
  expect(during(500).received).toBeGreaterThan(5);
});

test("a dropped connection comes back to its seat, on a network that is still worsened", () => {
  const { room, client, trouble, statuses, links } = troubled();
  trouble.turn("rttMs", 100);
  trouble.drop();
  room.run(5000);
  expect(statuses.slice(-2)).toEqual(["reconnecting", "playing"]);
  expect([links.length, client.seat]).toEqual([2, 0]);
  expect(client.stats().rttMs).toBeCloseTo(120, -1);
});

test("controls that were never used leave another detour in place", () => {
  const { client, trouble } = troubled();
  client.divert = () => expect.unreachable();
  trouble.follow();
  trouble.reset();
  expect(trouble.summary).toEqual([]);
});

test("a slider leaves nothing of a preset that the sliders do not show", () => {
  const { trouble } = troubled();
  trouble.choose(NETWORKS.mobile);
  expect(trouble.summary).toEqual(["+160 ms", "±50 ms", "5% loss", "stalls"]);
  trouble.turn("rttMs", 30);
  expect(trouble.network).toEqual({ rttMs: 30, jitterMs: 30, lossPct: 5, ordered: false });
});

test("any order of presets, sliders and transports makes a valid network", () => {
  const { client, trouble } = troubled();
  const knob = fc.constantFrom("rttMs", "jitterMs", "lossPct");
  const move = fc.tuple(fc.option(fc.constantFrom(...Object.values(NETWORKS))), knob, fc.nat(50), fc.boolean());
  const property = fc.property(move, ([preset, name, value, isSocket]) => {
    client.link.transport = isSocket ? "websocket" : "datagrams";
    if (preset !== null) trouble.choose(preset);
    trouble.turn(name, value);
    expect(checkNetwork("added", trouble.network)[name]).toBe(value);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
