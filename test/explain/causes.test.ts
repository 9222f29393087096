import { scenario } from "tickproof/lab";
import { expect, onTestFinished, test, vi } from "vitest";
import { Explainer } from "../../src/explain/explainer.js";
import { probeFiles } from "../lab/support.js";
import { writeProject } from "../support/project.js";

/** Seat 0 walks, `act` does something to it, and the match ends. Returns what seat 0 was corrected for. */
async function play(act, parts = {}) {
  const match: any = await scenario({ project: writeProject(probeFiles(parts)), network: { rttMs: 100 } });
  const [me, other] = [match.seat(0), match.seat(1)];
  me.hold({ dx: 1 });
  await match.run(1000);
  expect(match.corrections).toEqual([]);
  await act({ match, me, other });
  await match.run(3000);
  const report = await match.end();
  const corrections = match.corrections.filter(({ seat }) => seat === 0);
  const causes = [...new Set(corrections.flatMap((correction) => correction.causes))].sort();
  return { match, report, corrections, causes, patterns: report.corrections.patterns };
}

const ask =
  (deed) =>
  ({ other }) =>
    other.press({ ask: deed });

test("authority: the write, its tick, and those events of the call that are about this player", async () => {
  const { match, corrections, patterns, report } = await play(ask("push"));
  const { tick } = match.events.find(({ name }) => name === "pushed");
  expect(corrections).toMatchObject([{ cause: "authority", causes: ["authority"], fields: ["x"] }]);
  expect(corrections[0].explanation).toMatch(
    new RegExp(`^x: predicted \\d+, was \\d+; step set x at tick ${tick} \\(pushed\\)$`),
  );
  expect(patterns[0].evidence).toEqual({ wrote: ["x"], events: ["pushed"] });
  expect(report.verdict).toBe("pass");
});

test.each([
  ["the world", "wind", "world.wind"],
  ["a serverOnly field of the world", "draught", "world.draught"],
  ["a serverOnly field of the player", "secret", "secret"],
])("stale-view: names what move read from %s, and nothing else that had changed", async (_, deed, path) => {
  const { corrections, patterns } = await play(ask(deed));
  expect(corrections.at(-1).causes).toEqual(["stale-view"]);
  expect(corrections.at(-1).explanation).toContain(`move read ${path} as 1 where the client had 0`);
  expect(patterns[0]).toMatchObject({ fields: ["x"], evidence: { wrote: [], read: [path] } });
});

test("a change to an unpredicted field is no correction in itself", async () => {
  const { match, corrections } = await play(async (parts) => {
    parts.me.hold({ dx: 0 });
    await parts.match.run(500);
    ask("bonus")(parts);
  });
  expect([match.seat(0).self.bonus, corrections]).toEqual([1, []]);
});

test("a move that read an unpredicted field too early is traced to the write", async () => {
  const { patterns } = await play(ask("bonus"));
  expect(patterns).toMatchObject([{ causes: ["authority"], fields: ["x"], evidence: { wrote: ["bonus"] } }]);
});

test("input-lost: a dropped packet that nothing repeats", async () => {
  const { corrections, report } = await play(({ me }) => me.drop("up"), { netcode: { inputRedundancy: 0 } });
  expect(corrections).toMatchObject([
    { causes: ["input-lost"], explanation: expect.stringMatching(/input \d+ never arrived/) },
  ]);
  expect(report.inputs.lost).toBe(1);
});

test("with redundancy, a dropped packet costs nothing", async () => {
  const { corrections, report } = await play(({ me }) => me.drop("up", 5));
  expect([corrections, report.inputs.lost]).toEqual([[], 0]);
});

test("input-evicted: a burst at a short queue", async () => {
  const { causes, corrections } = await play(({ me }) => me.cut("up", 200), { netcode: { inputQueueLimit: 4 } });
  expect(causes).toEqual(["input-evicted"]);
  expect(corrections[0].explanation).toContain("arrived at a full queue");
});

test("input-late: a backlog beyond the bank, whose press is still carried over", async () => {
  const { causes, match, report } = await play(({ me }) => {
    me.cut("up", 1500);
    me.press({ fire: true });
  });
  expect(causes).toEqual(["input-late"]);
  expect(report.inputs.late).toBeGreaterThan(0);
  expect(match.state.players[0].shots).toBe(1);
});

test("input-filled: the idle input moved a player whose machine was paused", async () => {
  const { corrections } = await play(({ me }) => me.pause(1000), { move: "player.shots++;" });
  expect(corrections[0]).toMatchObject({ cause: "input-filled", fields: ["shots"] });
  expect(corrections[0].explanation).toMatch(/the server ran .* on the idle input/);
});

test("roster: leave wrote to the player", async () => {
  const { patterns } = await play(({ other }) => other.leave());
  expect(patterns).toMatchObject([{ causes: ["roster"], fields: ["shots"], evidence: { wrote: ["shots"] } }]);
});

test("roster: move counted a player who had just joined", async () => {
  const { corrections } = await play(async ({ match, me, other }) => {
    other.leave();
    await match.run(1000);
    me.hold({ look: true });
    await match.run(500);
    me.cut("down", 400);
    other.join();
  });
  expect(corrections.at(-1)).toMatchObject({ causes: ["roster"], fields: ["crowd"] });
  expect(corrections.at(-1).explanation).toContain("move saw players[1], which the client did not have");
});

test("resync: a reconnect", async () => {
  const { causes, report } = await play(async ({ match, me }) => {
    me.cut("up", 200);
    await match.run(150);
    me.reconnect();
  });
  expect([causes, report.verdict]).toEqual([["resync"], "pass"]);
});

test.each([
  ["server", "steps > 0", /the server's move at tick \d+ does not replay/],
  ["client", "globalThis.hasBot", /the client's own moves do not replay/],
])("unexplained: a move that goes its own way on the %s", async (_, there, detail) => {
  const { corrections, report } = await play(({ me }) => me.press({ fire: true }), {
    move: `if (input.fire && ${there}) player.x += 7;`,
    config: "join: () => { globalThis.hasBot = true; return {}; }",
  });
  expect(corrections).toMatchObject([{ causes: ["unexplained"], explanation: expect.stringMatching(detail) }]);
  expect(report.verdict).toBe("fail");
});

test("several causes are all reported, the earliest as the cause, and writes that did not matter are left out", async () => {
  const { corrections, patterns } = await play(
    async ({ match, me, other }) => {
      me.cut("down", 450);
      me.drop("up");
      me.press({ fire: true });
      for (const deed of ["push", "wind"]) {
        await match.run(100);
        other.press({ ask: deed });
      }
    },
    { netcode: { inputRedundancy: 0 }, step: "if (ctx.tick > 70 && ctx.tick < 73) players[0].crowd = 72 - ctx.tick;" },
  );
  expect(corrections).toMatchObject([{ cause: "input-lost", causes: ["input-lost", "authority", "stale-view"] }]);
  expect(patterns[0].evidence).toEqual({ wrote: ["x"], events: ["pushed"], read: ["world.wind"] });
});

test("explaining never changes a match, even one whose rules keep state and draw from Math.random", async () => {
  const move =
    "globalThis.calls = (globalThis.calls ?? 0) + 1; if (input.look) player.crowd = globalThis.calls + Math.floor(Math.random() * 99);";
  const ending = async () => {
    const { match } = await play(({ me }) => me.hold({ look: true }), { move });
    return [match.corrections.length, match.state, match.seat(0).self];
  };
  const explained = await ending();
  const spy = vi.spyOn(Explainer.prototype, "explain");
  onTestFinished(() => spy.mockRestore());
  spy.mockImplementation(({ seat, toTick }) => ({
    seat,
    tick: toTick,
    cause: "resync",
    causes: ["resync"],
    changes: [],
    worldChanges: [],
    seen: [],
    reasons: [],
  }));
  expect(await ending()).toEqual(explained);
  expect(spy.mock.calls.length).toBeGreaterThan(20);
});
