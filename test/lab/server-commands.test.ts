import { defineGame, t } from "tickproof";
import { replay, scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { tickLogOf } from "../../src/lab/inspect/tick-log.js";
import { record } from "../../src/lab/match/record.js";
import { ServerCommands } from "../../src/netcode/session/server-commands.js";
import { Topic } from "../../src/netcode/wire/messages.js";
import { Recording } from "../../src/recording/recording.js";
import { Tick } from "../../src/simulate/tick.js";
import { bare, serveInMemory, until } from "../server/support.js";
import { writeProject } from "../support/project.js";
import { checkFiles } from "./support.js";

const files = (config = "") => ({
  "tickproof.config.ts": `import { defineGame, t } from "tickproof";
const game = defineGame({
  name: "shop", tickRate: 20, seats: { min: 1, max: 2 },
  input: t.struct({ dx: t.int(0, 1) }), player: t.struct({ x: t.int(0, 1e6) }), world: t.struct({ waves: t.int(0, 1e6) }),
  commands: { wave: t.struct({}) },
  serverCommands: { grant: t.struct({ by: t.int(1, 9), receipt: t.string(20) }), close: t.struct({}) },
  setup: () => ({ waves: 0 }), spawn: () => ({ x: 0 }),
  move(player, input) { player.x += input.dx; },
  step({ world, players }, ctx) {
    for (const { name, data, seat } of ctx.commands) {
      if (name === "wave") world.waves++;
      if (name === "grant" && seat === null) for (const player of players) player.x += data.by;
    }
  },
});
export default { game, ${config} };`,
});

const plain = {
  ...{ name: "plain", tickRate: 20, seats: { min: 1, max: 1 } },
  ...{ input: t.struct({}), player: t.struct({}), world: t.struct({}), commands: { wave: t.struct({}) } },
  ...{ setup: () => ({}), spawn: () => ({}), move() {} },
};

test.each(["server", "lockstep", "rollback"] as const)("in %s, step gets a server command once", async (mode) => {
  const project = writeProject(files());
  const match: any = await scenario({ project, mode, players: 2, network: { rttMs: 300 } });
  const { judge } = match.stage;
  const { onExplained } = judge;
  const finish = record(judge, match.stage);
  judge.onExplained = onExplained;
  await match.run(1500);
  const data = { by: 7, receipt: "r1" };
  match.send("grant", data);
  data.by = 1;
  const tick = match.tick + 1;
  // The second index is that of a server command, and of no command of a player's.
  match.stage.clients[0].driver.end.channel.send(Uint8Array.of(Topic.command, 1));
  expect(() => match.stage.clients[0].driver.end.command("grant", data)).toThrow('"grant" is not declared');
  await match.run(1500);
  expect([match.state, match.seat(1).state].map(({ players }) => players.map(({ x }) => x))).toEqual([
    [7, 7],
    [7, 7],
  ]);
  expect(match.stage.server.end.dropped.malformed).toBe(1);
  expect(match.corrections.map(({ cause }) => cause)).toEqual(mode === "lockstep" ? [] : ["authority", "authority"]);
  if (mode === "rollback") expect(match.corrections[0].explanation).toContain("the server's command grant");

  const bytes = finish({});
  const { model } = judge.host;
  const { frames } = tickLogOf({ recording: new Recording(bytes), model, rules: "unusable" } as never, tick, tick);
  expect(frames[0].happenings).toEqual([[null, 'sent grant {"by":7,"receipt":"r1"}']]);
  const replayed = await replay(`${writeProject({ "a.tpr": bytes })}/a.tpr`, { project });
  expect(replayed).toMatchObject({ verdict: "pass", difference: null, state: { players: [{ x: 7 }, { x: 7 }] } });
  expect((await match.end()).findings).toEqual([]);
  expect(() => match.send("close")).toThrow("The match has ended");
});

test.each([
  ["", []],
  ["bot: () => () => ({ dx: 1 })", ["wave", "grant", "close"]],
  ['bot: () => () => ({ dx: 1 }), serverBot: () => ({ tick, send }) => tick === 9 && send("close")', ["wave", "grant"]],
])("a check with { %s } does not reach %j", async (config, commands) => {
  const report = await checkFiles(files(config), { matches: 1, seconds: config ? 2 : 20 });
  expect([report.findings, report.notReached.commands]).toEqual([[], commands]);
});

test("a serverBot that sends what does not fit is a finding", async () => {
  const project = writeProject(files('serverBot: () => ({ tick, send }) => tick === 30 && send("grant", { by: 99 })'));
  const match = await scenario({ project, bots: true });
  await expect(match.runUntil(() => false)).rejects.toThrow(/serverBot threw.*does not fit its schema/);
});

test("server commands count in the schema hash only where there are any, and share no name with a player's", () => {
  const hashOf = (serverCommands) => modelOf(defineGame({ ...plain, serverCommands })).schemaHash;
  expect(hashOf({})).toBe(hashOf(undefined));
  expect(hashOf({ close: t.struct({}) })).not.toBe(hashOf(undefined));
  expect(() => hashOf({ wave: t.struct({}) })).toThrow('"wave" is in both commands and serverCommands');
});

test("a server that shares causes keeps a recording that would hold server commands", async () => {
  const game = defineGame({ ...plain, serverCommands: { close: t.struct({}) } });
  const { socket, heard } = await bare(await serveInMemory({ game, shareCauses: true }), {});
  socket.send(JSON.stringify({ type: "recording" }));
  const { message } = await until(() => heard.find(({ type }) => type === "no-recording"));
  expect(message).toContain("what this game hides");
});

test("a burst is spread over ticks in order, and the queue is bounded", () => {
  const model = modelOf(defineGame({ ...plain, serverCommands: { nth: t.int(0, 5000), say: t.string(15_000) } }));
  const queue = new ServerCommands(model);
  const next = () => {
    const tick = new Tick(model);
    queue.contribute(tick);
    return tick.commands.map(({ data }) => data);
  };
  expect(() => queue.add("wave", {})).toThrow("Declare its commands in the game's serverCommands");
  expect(() => queue.add("sai", "")).toThrow('"say"');
  for (const letter of "ab") queue.add("say", letter.repeat(15_000));
  expect([next().length, next().length, next().length]).toEqual([1, 1, 0]);
  const all = Array.from({ length: 4096 }, (_, index) => index);
  for (const index of all) queue.add("nth", index);
  expect(() => queue.add("nth", 0)).toThrow("At most 4096");
  expect(Array.from({ length: 64 }, next).flat()).toEqual(all);
});
