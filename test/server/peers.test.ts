import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Recording } from "../../src/recording/recording.js";
import { writeProject } from "../support/project.js";
import { metric, player, serveInMemory, until, walkers } from "./support.js";

it.each(["lockstep", "rollback"])("a server sequences %s for a person and a bot", async (mode) => {
  const game = walkers({ netcode: { mode } });
  const server = await serveInMemory({ game, bots: { count: 1, bot: () => () => ({ dx: 2 }) } });
  const { end } = player(server, { game });
  await until(() => end.state.players.length === 2 && end.state.players.every(({ x }) => x > 30));
  end.command("shove", {});
  await until(() => end.self.shoves === 1);
  expect(await metric(server, "desyncs_total")).toBe(0);
});

it("a peer's desync is reported with its tick and field, and the room's recording is saved", async () => {
  const netcode = { mode: "lockstep" };
  const game = walkers({ netcode });
  let wrongTick = 0;
  const faulty = walkers({
    netcode,
    step({ world, players }, { tick }) {
      if (wrongTick > 0 || !(players[0]?.x > 10)) return;
      wrongTick = tick;
      world.level = 2;
    },
  });
  const desyncs = [];
  const server = await serveInMemory({
    game,
    recordingsDir: writeProject({}),
    onDesync: (_room, desync) => desyncs.push(desync),
  });
  const { end } = player(server, { game: faulty });
  const desync = await until(() => desyncs[0]);
  expect(desync).toMatchObject({ seat: 0, tick: wrongTick, field: "world.level" });
  expect(new Recording(readFileSync(desync.recordingFile)).header.mode).toBe("lockstep");
  expect(end.state.world.level).toBe(0);
  expect(await metric(server, "desyncs_total")).toBe(1);
});
