import { readdirSync } from "node:fs";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { tagFiles, writeProject } from "../support/project.js";
import { checkFiles, edit, probeFiles } from "./support.js";

const IDLE = "{ dx: 0, fire: false, look: false, ask: null }";

test("tag passes unchanged on every network, in a folder that has nothing installed", async () => {
  const project = writeProject(tagFiles());
  const report = await check({ project, matches: 2, seconds: 20, workers: 1 });
  expect(report).toMatchObject({ verdict: "pass", matches: 14, simulatedSec: 280, findings: [] });
  expect(report.corrections.byCause.authority).toBeGreaterThan(0);
  expect(readdirSync(project).sort()).toEqual([".tickproof", "game.ts", "tickproof.config.ts"]);
});

test("a game with no step, whose move reads only its player, has no corrections on wifi", async () => {
  const files = tagFiles();
  const game = `${files["game.ts"].slice(0, files["game.ts"].indexOf("  step("))}});`;
  const config = 'import { game } from "./game.js"; export default { game };';
  const report = await checkFiles({ "game.ts": game, "tickproof.config.ts": config }, { matches: 4, seconds: 30 });
  expect(report).toMatchObject({
    verdict: "pass",
    corrections: { total: 0 },
    inputs: { lost: 0, late: 0, evicted: 0 },
  });
  // Two of the four matches are wide, and the ledger counts the other two.
  expect(report.inputs.applied).toBeGreaterThan(7000);
});

test("one seed gives one report at any worker count, and the next seed another digest", async () => {
  const run = async (options) => ({
    ...(await checkFiles(tagFiles(), { network: "mobile,chaos", ...options })),
    wallSec: 0,
    out: "",
  });
  const [one, three, next] = [await run({ seed: 7 }), await run({ seed: 7, workers: 3 }), await run({ seed: 8 })];
  expect(three).toEqual(one);
  expect(next.digest).not.toBe(one.digest);
});

test("idle bots give invalid", async () => {
  const files = edit(tagFiles(), "tickproof.config.ts", "other === undefined", "true");
  const { verdict, findings, cells } = await checkFiles(files);
  expect([verdict, findings]).toEqual(["invalid", []]);
  expect(cells[0].mustHappen).toEqual([{ event: "tagged", matches: 0, matchesPct: null, met: false }]);
});

test("a share in mustHappen counts matches, not events", async () => {
  const config = `profiles: ["quiet", "pushy"],
    bot: ({ profile }) => () => ({ ...${IDLE}, ask: profile === "pushy" ? "push" : null }),
    mustHappen: ["pushed", { event: "pushed", matchesPct: 10 }, { event: "pushed", matchesPct: 100 }]`;
  const { verdict, cells, events } = await checkFiles(probeFiles({ config }), { players: 1, matches: 12, seconds: 1 });
  expect(events.pushed).toBeGreaterThan(12);
  expect([verdict, cells[0].mustHappen.map(({ met }) => met)]).toEqual(["invalid", [true, true, false]]);
});

test("an invariant sees each tick with the one before, and its first breach fails the run", async () => {
  const config = `mustHappen: ["never"], invariants: {
    counts: ({ world }, { previous }) => world.clock === previous.world.clock + 1,
    pushes: (_, { events }) => events.filter((e) => e.data.deed === "push").length === events.filter((e) => e.name === "pushed").length,
    early: ({ world }) => world.clock < 30,
    worded: ({ world }) => world.clock < 40 || "it is late",
    throws: ({ players }) => players[9].x > 0,
  }`;
  const { verdict, findings } = await checkFiles(probeFiles({ config }));
  expect(verdict).toBe("fail");
  expect(findings).toMatchObject([
    {
      kind: "invariant",
      tick: 1,
      message: expect.stringContaining("threw TypeError"),
      site: expect.stringMatching(/config.ts:\d+$/),
    },
    { kind: "invariant", tick: 30, count: 2, message: 'The invariant "early" broke.' },
    { kind: "invariant", tick: 40, message: 'The invariant "worded" broke: it is late' },
  ]);
});

test("the default bot holds fields, presses, and sends commands, which arrive", async () => {
  const files = probeFiles({
    move: 'if (input.dx && input.look) ctx.emit("asked", { deed: "wind" });',
    step: 'if (ctx.commands.length > 0) ctx.emit("never");',
    config: 'mustHappen: ["asked", "pushed", "never"]',
  });
  const withCommand = edit(files, "tickproof.config.ts", "events: {", "commands: { wave: t.struct({}) }, events: {");
  expect(await checkFiles(withCommand)).toMatchObject({
    verdict: "pass",
    corrections: { byCause: { unexplained: 0 } },
  });
});

test("a project's own networks are cells of their own, and one that lets nothing through proves nothing", async () => {
  const config = "networks: { satellite: { rttMs: 600 }, dead: { rttMs: 10, lossPct: 100 } }";
  const { verdict, cells } = await checkFiles(probeFiles({ config }), { network: ["satellite", "dead"], matches: 1 });
  expect(cells[0].netcodeHealth[0].rttMs.mean).toBeCloseTo(600, -1);
  expect(cells[1].netcodeHealth[0]).toMatchObject({ rttMs: { mean: null, samples: 0 }, correctionsPerMin: null });
  expect(verdict).toBe("invalid");
});

test("ctx.end ends a match early", async () => {
  const report = await checkFiles(probeFiles({ step: "if (ctx.tick === 90) ctx.end();" }));
  expect(report).toMatchObject({ verdict: "pass", simulatedSec: 3 });
});

test("a rule that throws fails the run with its line, and the finding's seed shows it again", async () => {
  const files = probeFiles({ step: 'if (ctx.random() < 0.003) throw new Error("rare");' });
  const [finding] = (await checkFiles(files, { matches: 6, seconds: 2 })).findings;
  expect(finding).toMatchObject({
    kind: "threw",
    message: "step threw Error: rare",
    source: expect.stringContaining("rare"),
  });
  const again = await checkFiles(files, { matches: 1, seconds: 2, seed: finding.seed });
  expect(again).toMatchObject({ verdict: "fail", findings: [{ tick: finding.tick, site: finding.site }] });
});
