import { describe, expect, onTestFinished, test, vi } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";
import { seat } from "./seated.js";

const STOP = 999;

function start(netcode, network = { rttMs: 120 }, seed = 0) {
  const game = defineGame({
    name: "orders",
    tickRate: 60,
    seats: { min: 1, max: 2 },
    netcode,
    input: t.struct({}),
    player: t.struct({}),
    world: t.struct({}),
    commands: { order: t.int(0, STOP) },
    setup: () => ({}),
    spawn: () => ({}),
    move() {},
    step(_state, ctx) {
      if (ctx.commands.some(({ data }) => data === STOP)) ctx.end();
    },
  });
  const room = new Room(game, { network, explain: false });
  const [ran, lost] = [[], []];
  room.onTick = ({ commands }) => ran.push(...commands.map(({ data }) => data));
  const { client } = seat(room, { onUndelivered: ({ data }) => lost.push(data) });
  room.run(seed * 7);
  return { room, client, ran, lost };
}

describe.each([{}, { maxBytesPerSec: 5000 }, { mode: "lockstep" }, { mode: "rollback" }])("with %o", (netcode) => {
  test.each(["by a rule", "from outside"])("when a match is ended %s, each command ran or is reported", (how) => {
    for (let seed = 0; seed < 8; seed++) {
      const { room, client, ran, lost } = start(netcode, seed % 2 ? NETWORKS.mobile : undefined, seed);
      const sent = [];
      for (let n = 0; n < 200; n++) {
        if (n === 60 && how === "from outside") room.match.end();
        sent.push(n === 60 && how === "by a rule" ? STOP : n);
        const wasOpen = client.status !== "ended";
        expect(client.send("order", sent.at(-1))).toBe(wasOpen);
        room.run(5);
      }
      room.run(3000);
      expect(client.status).toBe("ended");
      expect(ran.length).toBeGreaterThan(10);
      expect([...ran, ...lost]).toEqual(sent);
    }
  });

  test("leaving reports what is unconfirmed, and a later command is declined", () => {
    const { room, client, ran, lost } = start(netcode);
    client.send("order", 1);
    room.run(1000);
    client.send("order", 2);
    client.leave();
    expect(client.send("order", 3)).toBe(false);
    expect(() => client.send("ordre", 4)).toThrow('"order"');
    room.run(1000);
    expect([ran, lost]).toEqual([[1], [2, 3]]);
  });

  test("a command that waits for a server which never comes back is reported", () => {
    const { room } = start({ ...netcode, graceMs: 100 });
    const lost = [];
    const { client, state } = seat(room, { onUndelivered: (command) => lost.push(command) });
    state.reachable = false;
    client.driver.reconnect();
    expect(client.send("order", 5)).toBe(true);
    room.run(20_000);
    expect([client.status, lost]).toEqual(["closed", [{ name: "order", data: 5, seat: 1 }]]);
  });
});

test("with no handler the console is told, and a handler may send again", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { room } = start({});
  const plain = seat(room).client;
  plain.leave();
  plain.send("order", 1);
  const answers = [];
  const { client } = seat(room, { onUndelivered: ({ name, data }) => answers.push(client.send(name, data)) });
  client.leave();
  client.send("order", 1);
  expect([warn.mock.calls, answers]).toEqual([[[expect.stringContaining('"order"')]], [false]]);
});
