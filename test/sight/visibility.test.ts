import { t } from "tickproof";
import { expect, test } from "vitest";
import { describeExplanation } from "../../src/explain/describe.js";
import { Redactor } from "../../src/explain/redactor.js";
import { createRandom } from "../../src/math/random.js";
import { explanationMessage } from "../../src/netcode/wire/write-messages.js";
import { SpatialGrid } from "../../src/simulate/visibility/grid.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";
import { FOG, field } from "./field.js";

const seats = (guest) => guest.end.state.players.map(({ seat }) => seat);

test("a seat is sent who is near, and owner-only fields of itself, its own creations and those it is allowed", () => {
  const room = new Room(field({ visibility: FOG }), { maxSpectators: 1 });
  const [a, b, c] = [room.join(), room.join(), room.join()];
  const watcher = room.join({ spectator: true });
  a.pressed = { drop: true, whisper: true };
  room.run(500);
  expect([a, b, c, watcher].map(seats)).toEqual([[0, 1], [0, 1, 2], [1, 2], []]);
  expect(b.end.state.players.map(({ ammo }) => ammo)).toEqual([0, 11, 0]);
  expect([a, b, c].map(({ end }) => end.state.world.map.motes.map(({ code }) => code))).toEqual([[77], [0], []]);
  expect([a, b, c, watcher].map(({ events }) => events.map(({ name, data }) => data.recoil ?? name))).toEqual([
    ["aside", 9],
    [0],
    [],
    [],
  ]);

  c.held = { dx: -1 };
  room.run(1500);
  expect(a.end.state.players.map(({ ammo }) => ammo)).toEqual([10, 0, 12]);
  expect(room.player(0).ammo + watcher.end.state.world.clock).toBeGreaterThan(100);
});

test("spectators are sent everything but owner-only fields, where the game allows it", () => {
  const room = new Room(field({ visibility: { ...FOG, spectators: true } }, { motes: 5 }), { maxSpectators: 1 });
  room.join();
  const { state } = room.join({ spectator: true }).end;
  expect([state.players.map(({ ammo }) => ammo), state.world.map.motes.length]).toEqual([[0], 5]);
});

test('with spectators: "all" they are sent owner-only fields too, and players no more than before', () => {
  const room = new Room(field({ visibility: { ...FOG, spectators: "all" } }, { motes: 5 }), { maxSpectators: 1 });
  const [first] = [room.join(), room.join(), room.join()];
  const { state } = room.join({ spectator: true }).end;
  expect(state.players.map(({ ammo }) => ammo)).toEqual([10, 11, 12]);
  expect(first.end.state.players.map(({ ammo }) => ammo)).toEqual([10, 0]);
});

/** Every byte that seat 0 is sent, with its explanations, in a match where `secret` is worked into what it cannot see. */
function bytesWith(secret: number, visibility = FOG) {
  const each = ({ world, players: [me, near, far] }, ctx) => {
    if (far === undefined) return;
    near.ammo = secret * world.clock;
    me.luck = secret;
    far.x = 500 + secret + (world.clock % (7 * secret));
    if (world.clock % (10 + secret) === 0) {
      ctx.teleport(far);
      ctx.create(world.map.motes, { x: 400, y: secret, hue: secret, code: secret });
    }
    if (world.clock % 30 !== 0) return;
    // A correction, on a tick that has a hidden event for one secret and none for the other.
    me.x += 1 / 64;
    if (secret === 1) ctx.emit("bang", { x: far.x, loudness: secret, recoil: 0 });
  };
  const room = new Room(field({ visibility }, { each }), { network: NETWORKS.wifi });
  const discretion = new Redactor(room.model, room.match.journal);
  const [bytes, told] = [[], []];
  const guest = room.add();
  guest.filter = ({ direction, bytes: packet }) => void (direction === "down" && bytes.push(...packet));
  const explain = room.explainer.explain.bind(room.explainer);
  room.explainer.explain = (claim) => {
    const explanation = explain(claim);
    if (claim.seat !== 0) return explanation;
    told.push(describeExplanation(discretion.censor(explanation)));
    guest.connection.member.channel.send(explanationMessage(explanation.tick, explanation.cause, told.at(-1)));
    return explanation;
  };
  room.run(1000);
  room.join();
  room.join();
  guest.held = { peek: true };
  room.run(4000);
  return { bytes: bytes.join(), told };
}

test("changing what is hidden changes no byte that the client is sent, explanations included", () => {
  const [one, two] = [bytesWith(1), bytesWith(2)];
  expect(one.told.join("\n")).toMatch(/step set x at tick \d+$/m);
  expect(one.told.join("\n")).toMatch(/found: predicted 2, was 3; .*move read something that the client did not have/);
  expect(one.bytes === two.bytes).toBe(true);
  // The same secrets do show once nothing hides them.
  expect(bytesWith(1, {}).bytes === bytesWith(2, {}).bytes).toBe(false);
});

test("an explanation that quotes a whole list or optional leaves out the server-only fields inside it", () => {
  const secret = t.serverOnly(t.int(0, 9999));
  const cards = t.list(t.struct({ suit: t.int(0, 3), secret }), 4);
  const player = t.struct({ ammo: t.ownerOnly(t.int(0, 9)), cards, omen: t.optional(t.struct({ secret })) });
  const step = ({ players: [me] }, { tick }) => {
    if (tick === 40) me.cards.push({ suit: 3, secret: 7777 });
    if (tick === 60) me.omen = { secret: 7777 };
  };
  const room = new Room(field({ player, spawn: () => ({ ammo: 0, cards: [], omen: null }), move() {}, step }));
  const discretion = new Redactor(room.model, room.match.journal);
  const told = [];
  const explain = room.explainer.explain.bind(room.explainer);
  room.explainer.explain = (claim) => {
    const explanation = explain(claim);
    told.push(discretion.censor(explanation));
    return explanation;
  };
  room.join();
  room.run(1500);
  expect(told.map(describeExplanation).join()).toMatch(/step set cards.*step set omen/);
  expect(JSON.stringify(told)).toContain('"suit":3');
  expect(told.map(describeExplanation).join() + JSON.stringify(told)).not.toContain("7777");
});

test("whoever takes a seat on the tick that frees it does not own the events of the leaver", () => {
  const { spawn } = field();
  const game = field({
    spawn: (seat, state, ctx) => {
      ctx.emit("aside", { n: 1 });
      return spawn(seat, state, ctx);
    },
    leave: (_player, _state, ctx) => {
      ctx.emit("aside", { n: 2 });
      ctx.emit("bang", { x: 0, loudness: 1, recoil: 9 });
    },
  });
  const room = new Room(game);
  room.join().filter = () => "drop";
  room.run(6000);
  // As when a server frees a seat for a newcomer.
  const { roster } = room.match;
  const admit = roster.admit.bind(roster);
  roster.admit = (...hello) => {
    roster.remove(roster.at(0));
    return admit(...hello);
  };
  expect(room.join().events.map(({ name, data }) => [name, data.n ?? data.recoil])).toEqual([
    ["bang", 0],
    ["aside", 1],
  ]);
});

test("whoever takes a seat does not own the entities that the leaver made", () => {
  const room = new Room(field({ netcode: { graceMs: 0 } }));
  const [leaver] = [room.join(), room.join()];
  const codes = ({ end }) => end.state.world.map.motes.map(({ code }) => code);
  leaver.pressed = { drop: true };
  room.run(300);
  expect(codes(leaver)).toEqual([77]);
  leaver.filter = () => "drop";
  room.run(6000);
  const heir = room.join();
  heir.pressed = { drop: true };
  room.run(300);
  expect([heir.self.seat, codes(heir)]).toEqual([0, [0, 77]]);
});

test("a correction that comes of what the client could not see has that as its proven cause", () => {
  const room = new Room(field({ visibility: FOG }));
  const [a] = [room.join(), room.join(), room.join()];
  a.held = { peek: true };
  room.run(500);
  expect([a.self.found, new Set(a.causes)]).toEqual([2, new Set(["roster"])]);
});

test("the grid finds just what measuring every distance finds", () => {
  const random = createRandom(3);
  for (const [count, range] of [
    [0, 5],
    [1, 0.5],
    [300, 7],
    [40, 500],
  ]) {
    const places = Array.from({ length: count }, () => ({
      x: Math.round(200 * random()) - 100,
      y: Math.round(200 * random()) - 100,
    }));
    const grid = new SpatialGrid(range);
    grid.fill(places, (place) => place);
    for (const from of [...places.slice(0, 50), { x: 1e12, y: 0 }]) {
      const near = places.flatMap(({ x, y }, index) =>
        (x - from.x) ** 2 + (y - from.y) ** 2 <= range ** 2 ? [index] : [],
      );
      expect(grid.near(from)).toEqual(near);
    }
  }
});

test.each([
  [{ visibility: { entities: { "map.mots": {} } } }, 'Did you mean "map.motes"'],
  [{ visibility: { events: { boom: () => true } } }, 'visibility.events has no option "boom"'],
  [{ visibility: { players: { within: 0 } } }, "visibility.players.within must be a number"],
  [{ visibility: { players: { when: true } } }, "visibility.players.when must be a function"],
  [{ player: t.struct({}), visibility: { players: { within: 5 } } }, "Or give visibility.position"],
  [{ world: t.struct({ key: t.ownerOnly(t.bool()) }) }, "world has a t.ownerOnly that nobody owns"],
  [{ netcode: { mode: "rollback" } }, "in rollback every peer knows the whole state"],
  [{ netcode: { maxBytesPerSec: 999 } }, "maxBytesPerSec must be a number from 1000"],
  [{ netcode: { maxRewindMs: 1001 } }, "maxRewindMs must be a number from 0 to 1000"],
  [{ netcode: { maxRewindMs: 200, remotes: "predict" } }, "nothing to rewind"],
])("%j is refused", (parts, message) => {
  expect(() => field(parts)).toThrow(message);
});
