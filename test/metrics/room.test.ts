import { defineMetrics, t } from "tickproof";
import { expect, test } from "vitest";
import { game, joined, serveInMemory, until, walkers, walksOn } from "../server/support.js";

test("a room gives its metrics as plain values before, during and at the end of a match", async () => {
  const metrics = defineMetrics(game, ({ player, team }) => ({
    play: {
      shoves: player.on("shoved", "who").count(),
      won: player.end.mean(({ seat }, { outcome }) => Number(outcome?.winner === seat)),
      firstShoveSec: team.on("shoved").min((_, { seconds }) => seconds),
    },
  }));
  const ends = [];
  const server = await serveInMemory({ metrics, onEnd: (room) => ends.push(room.metrics()) });
  const room = server.createRoom();
  expect(room.metrics()).toEqual({ team: { "play.firstShoveSec": null }, players: {} });

  const client = await joined(server, { room: room.code });
  await walksOn(client);
  client.end.command("shove", {});
  await until(() => client.events.length > 0);
  expect(room.metrics().players).toEqual({ 0: { "play.shoves": 1, "play.won": 0 } });
  client.end.command("win", {});
  expect(await until(() => ends[0])).toEqual({
    team: { "play.firstShoveSec": client.events[0].tick / 60 },
    players: { 0: { "play.shoves": 1, "play.won": 1 } },
  });
  room.close();
  expect(room.metrics()).toEqual(ends[0]);
});

test.each(["ticks", "end"])("a metric of the %s that throws is reported once, and the room plays on", async (when) => {
  const errors = [];
  const metrics = defineMetrics(game, (m) => ({ play: { bad: m.player[when].sum(() => Number.NaN) } }));
  const server = await serveInMemory({ metrics, onError: (error) => errors.push(error.message) });
  const client = await joined(server);
  await walksOn(client);
  const [room] = server.rooms;
  expect([room.metrics(), room.metrics()]).toEqual(Array(2).fill({ team: {}, players: {} }));
  await walksOn(client);
  expect(errors).toEqual([expect.stringContaining("The metric play.bad failed")]);
  expect(room.phase).toBe("playing");
});

test("a metric that throws leaves the others their figures", async () => {
  const metrics = defineMetrics(game, (m) => ({
    play: { bad: m.team.ticks.sum(() => Number.NaN), ticks: m.team.ticks.sum(() => 1) },
  }));
  const server = await serveInMemory({ metrics, onError: () => {} });
  await walksOn(await joined(server));
  const { team } = server.rooms[0].metrics();
  expect(Object.keys(team)).toEqual(["play.ticks"]);
  expect(team["play.ticks"]).toBeGreaterThan(0);
});

test("a server refuses what are not metrics, and another game's", async () => {
  await expect(serveInMemory({ metrics: true })).rejects.toThrow(
    "The option metrics must be what defineMetrics returns.",
  );
  const metrics = defineMetrics(walkers({ world: t.struct({ level: t.int(0, 9) }) }), () => ({}));
  await expect(serveInMemory({ metrics })).rejects.toThrow("metrics were defined for another game");
});
