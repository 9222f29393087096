import { describe, expect, it } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { readRefusal } from "../../src/netcode/wire/handshake.js";
import { Kind, PROTOCOL_VERSION, readKind, SESSION_BITS, startPacket } from "../../src/netcode/wire/protocol.js";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { Room, walker } from "../support/wired.js";

const reasons = (guest: { refusals: { reason: string }[] }) => guest.refusals.map(({ reason }) => reason);
const history = (events: { name: string; seat: number | null }[]) => events.map(({ name, seat }) => `${name} ${seat}`);

describe("the handshake", () => {
  it.each([
    ["game", { name: "another" }],
    ["version", { version: 2 }],
    ["schema", { input: t.struct({ run: t.press(), tap: t.bool() }) }],
    ["netcode", { netcode: { inputRedundancy: 2 } }],
    ["netcode", { tickRate: 30 }],
  ])("refuses another %s, even if the first refusal is lost", (reason, change) => {
    const room = new Room(walker());
    const guest = room.add({ game: defineGame({ ...walker(), ...change } as ReturnType<typeof walker>) });
    guest.filter = ({ direction, index }) => (direction === "down" && index === 0 ? "drop" : undefined);
    room.run(10_000);
    expect(guest.refusals).toEqual([{ reason, message: expect.stringContaining("from the same code") }]);
    expect([guest.lines.length, guest.link.stats.down.lost]).toEqual([1, 1]);
    expect([room.match.roster.members, room.server.end.connections]).toEqual([[], []]);
  });

  it("refuses another protocol from its first field alone", () => {
    const { end } = new Room(walker()).server;
    const r = new BitReader();
    let answer = new Uint8Array();
    const connection = end.open({ send: (packet) => (answer = packet.slice()), close() {}, backlogBytes: 0 });
    const w = startPacket(new BitWriter(), Kind.hello, 7);
    w.varint(PROTOCOL_VERSION + 1);
    end.receive(connection, w.finish(), 0);
    expect([readKind(r, answer), r.bits(SESSION_BITS), readRefusal(r).reason]).toEqual([Kind.refusal, 7, "protocol"]);
  });

  it("refuses a full room, a wrong token and a match that is over", () => {
    const room = new Room(walker({}, { min: 1, max: 1 }));
    const guests = [room.join(), room.join(), room.join({ token: "token 1" })];
    room.match.end();
    guests.push(room.join());
    expect(guests.map(reasons)).toEqual([[], ["full"], ["token"], ["ended"]]);
    expect(guests.map(({ endings }) => endings)).toEqual([1, 0, 0, 0]);
  });

  it("gives one seat to a client that lost every welcome on its first link", () => {
    const room = new Room(walker());
    const guest = room.add();
    guest.filter = ({ direction }) => (direction === "down" && guest.lines.length === 1 ? "drop" : undefined);
    room.run(7000);
    expect([guest.lines.length, guest.self.seat]).toEqual([2, 0]);
    expect(history(guest.events)).toEqual(["came 0"]);
  });
});

describe("a seat", () => {
  it("waits for the fewest players, and is held through the grace period and reused only after leave", () => {
    const room = new Room(walker({ graceMs: 8000 }, { min: 2, max: 2 }));
    const first = room.join();
    expect([first.end.phase, first.sent]).toEqual(["waiting", 0]);
    first.held = { run: true };
    const second = room.join();
    first.driver.stop();
    const early = room.join();
    room.run(4900);
    expect(reasons(early)).toEqual(["full"]);
    expect(room.player(0).x).toBeGreaterThan(100);
    room.run(300);
    expect(room.player(0)).toBeUndefined();
    const [late, returning] = [room.join(), room.join({ token: "token 0" })];
    expect(late.self).toEqual({ seat: 0, x: 0, taps: 0 });
    expect(reasons(returning)).toEqual(["token"]);
    expect(history(second.events)).toEqual(["came 0", "came 1", "left 0", "came 0"]);
    expect(history(late.events)).toEqual(["came 0"]);
  });

  it("is freed at once by a goodbye", () => {
    const room = new Room(walker());
    room.join().driver.stop(true);
    room.run(100);
    expect(history(room.events)).toEqual(["came 0", "left 0"]);
  });

  it.each([
    ["hears", undefined],
    ["misses", "drop"],
  ] as const)("goes to a new client with its token, and stays there when the old one %s that", (_, fate) => {
    const room = new Room(walker());
    const old = room.join();
    old.pressed = { tap: true };
    room.run(200);
    old.filter = ({ direction }) => (direction === "down" && old.lines.length === 1 ? fate : undefined);
    const heir = room.join({ token: "token 0" });
    expect([reasons(old), reasons(heir)]).toEqual([["replaced"], []]);
    expect([old.lines.length, heir.lines.length]).toEqual([fate ? 2 : 1, 1]);
    expect(heir.self).toEqual({ seat: 0, x: 0, taps: 1 });
  });

  it("is not taken by its own client's hello, held up on an abandoned link", () => {
    const room = new Room(walker());
    const guest = room.join();
    guest.filter = ({ direction }) => (direction === "up" && guest.lines.length === 2 ? { delayMs: 2000 } : undefined);
    for (const waitMs of [300, 4000]) {
      guest.driver.reconnect();
      room.run(waitMs);
    }
    expect(guest.lines[1]?.connection.session).not.toBeNull();
    expect([guest.refusals, guest.lines.length, guest.connection.closed]).toEqual([[], 3, false]);
  });
});

it("spectators see the state and the events, take no seat, cannot act, and are limited in number", () => {
  const room = new Room(walker({}, { min: 1, max: 1 }), { maxSpectators: 1 });
  const [watcher, extra] = [room.join({ spectator: true }), room.join({ spectator: true })];
  expect(watcher.end.phase).toBe("waiting");
  room.join();
  expect(watcher.end.state.players).toHaveLength(1);
  expect(history(watcher.events)).toEqual(["came 0"]);
  expect([watcher.self, watcher.sent, watcher.lines.length]).toEqual([undefined, 0, 1]);
  expect(() => watcher.end.command("say", { n: 1, text: "" })).toThrow("spectator");
  expect(reasons(extra)).toEqual(["full"]);
});

it("a slow join into a changing match applies each change once", () => {
  const room = new Room(walker(), { network: { rttMs: 900, jitterMs: 100, lossPct: 30, reorder: true } });
  const host = room.join({ network: { rttMs: 0 } });
  let n = 0;
  room.onTick = () => n < 300 && host.end.command("say", { n: n++, text: "" });
  const guest = room.add();
  room.run(10_000);
  const since = room.events.findIndex(({ name, seat }) => name === "came" && seat === 1);
  expect(since).toBeGreaterThan(20);
  expect(guest.events.length).toBeGreaterThan(200);
  expect(guest.events).toEqual(room.events.slice(since));
  expect(guest.snapshots).toBeGreaterThan(80);
});

it("a reconnect starts fresh counters, and control returns within four round trips", () => {
  const room = new Room(walker(), { network: { rttMs: 100 } });
  const guest = room.join();
  const { acknowledged } = guest.queue;
  guest.driver.reconnect();
  guest.held = { run: true };
  room.run(400);
  expect(room.player(0).x).toBeGreaterThan(0);
  expect(guest.connection.lastSequence).toBeLessThan(20);
  expect(guest.connection.inputs?.firstNumber).toBeGreaterThan(acknowledged);
  expect(history(room.events)).toEqual(["came 0"]);
});

it("the packets of a previous match change nothing", () => {
  const previous = new Room(walker(), { seed: 9 });
  const earlier = previous.add();
  const old = { up: [] as Uint8Array[], down: [] as Uint8Array[] };
  earlier.held = { run: true };
  earlier.filter = ({ direction, bytes }) => void old[direction].push(bytes.slice());
  previous.run(8000);
  earlier.driver.stop(true);
  const room = new Room(walker());
  const guest = room.join();
  for (const packet of old.up) guest.link.client.send(packet);
  for (const packet of old.down) guest.link.server.send(packet);
  room.run(1000);
  expect(old.down.length).toBeGreaterThan(100);
  expect([room.server.end.dropped.otherSession, guest.end.dropped.otherSession]).toEqual([
    old.up.length,
    old.down.length,
  ]);
  expect([room.player(0).x, guest.self.x, guest.lines.length]).toEqual([0, 0, 1]);
});

it("after the match, a client shows its player as the server left it", () => {
  const room = new Room(walker());
  const guest = room.join();
  guest.held = { run: true };
  room.run(1000);
  room.match.end();
  expect(guest.self.x).toBeGreaterThan(room.player(0).x);
  room.run(1000);
  expect([guest.self, guest.endings]).toEqual([room.player(0), 1]);
});
