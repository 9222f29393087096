import { check, scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { checkFiles, duelFiles, wrap } from "../lab/support.js";
import { writeProject } from "../support/project.js";

const ARMED_AND_SPENT = /^action: predicted slash, was massive; step set massiveReady at tick (\d+) \(parry\)$/;

/** The duel with more source for its definition, in which `rules` is the duel as it was. */
function duelWith(keys: string) {
  const source = `import { defineGame } from "tickproof";
const rules = original.game;
export const game = defineGame({ ...rules, ${keys} });`;
  return wrap(duelFiles(), "game.ts", source);
}

test("the duel passes on all seven networks, with every correction explained and every input accounted for", async () => {
  const report = await check({ project: writeProject(duelFiles()), matches: 3, seconds: 40, workers: 1 });
  expect(report).toMatchObject({
    verdict: "pass",
    matches: 21,
    findings: [],
    corrections: { byCause: { unexplained: 0 } },
  });
  expect(report.cells.map(({ network }) => network)).toEqual([
    "perfect",
    "broadband",
    "wifi",
    "mobile",
    "websocket",
    "slow",
    "chaos",
  ]);
  for (const { network, netcodeHealth } of report.cells) {
    for (const { corrections, inputs } of Object.values(netcodeHealth)) {
      const { sent, applied, lost, late, evicted, pending } = inputs;
      expect(corrections.total).toBeGreaterThan(0);
      expect(applied + lost + late + evicted + pending).toBe(sent);
      if (network === "wifi") expect({ lost, late, evicted }).toEqual({ lost: 0, late: 0, evicted: 0 });
    }
  }
  expect(report.corrections.patterns).toContainEqual(
    expect.objectContaining({
      causes: ["authority"],
      fields: ["action"],
      evidence: { wrote: ["massiveReady"], events: ["parry"] },
      example: expect.objectContaining({ explanation: expect.stringMatching(ARMED_AND_SPENT) }),
    }),
  );
});

test("sixteen fighters have corrections, and none unexplained", async () => {
  const report = await checkFiles(duelFiles(), { players: 16, network: "wifi,chaos", matches: 1, seconds: 25 });
  expect([report.verdict, report.findings, report.corrections.byCause.unexplained]).toEqual(["pass", [], 0]);
  expect(Object.keys(report.cells[0].netcodeHealth)).toHaveLength(16);
  expect(report.corrections.total).toBeGreaterThan(100);
});

test.each([
  ["inputRedundancy: 0", "lost"],
  ["inputQueueLimit: 2", "evicted"],
])("%s shows up as input-%s", async (option, fate) => {
  const files = duelWith(`netcode: { ${option} }`);
  const { inputs, corrections } = await checkFiles(files);
  expect(inputs[fate]).toBeGreaterThan(0);
  expect(corrections.byCause[`input-${fate}`]).toBeGreaterThan(0);
  expect(corrections.byCause.unexplained).toBe(0);
});

/** Seat 0 slashes. Seat 1 guards just before the blow, and attacks just after, before it can have heard of the parry. */
async function parryAndRiposte(files) {
  const match: any = await scenario({ project: writeProject(files), network: { rttMs: 120 } });
  const [attacker, defender] = [match.seat(0), match.seat(1)];
  attacker.script(({ self }) => ({ dx: self.x < 510 ? 1 : 0 }));
  await match.run(2000);
  attacker.press({ light: true });
  let ticks = 0;
  defender.script(() => ({ guard: ++ticks === 6, light: ticks === 12 }));
  await match.runUntil(() => match.events.some(({ name }) => name === "massive"), 1000);
  await match.run(100);
  const parry = match.events.find(({ name }) => name === "parry");
  const of = (seat) => match.corrections.filter((correction) => correction.seat === seat);
  const report = await match.end();
  return { parry, massive: match.events.find(({ name }) => name === "massive"), of, report };
}

test("a parry that is armed and spent between two snapshots is reported with its evidence", async () => {
  const { parry, massive, of, report } = await parryAndRiposte(duelFiles());
  expect(massive.tick).toBe(parry.tick + 1);
  expect(of(1)[0]).toMatchObject({ causes: ["authority"], fields: ["action"] });
  expect(of(1)[0].explanation.match(ARMED_AND_SPENT)?.[1]).toBe(String(parry.tick));
  expect(report.verdict).toBe("pass");
});

test.each([
  [
    "the attacker's actionTicks",
    0,
    'if (fighter.action === "slash" && fighter.actionTicks === 10) fighter.actionTicks++;',
  ],
  [
    "the defender's massiveReady",
    1,
    'if (fighter.action === "guard" && fighter.actionTicks === 5) fighter.massiveReady = true;',
  ],
])("a bug in that window fails the run, although step then overwrites %s", async (_, seat, bug) => {
  // Only a machine that has run step has the bug, so the server and the clients differ.
  const files = duelWith(`
  step(state, ctx) {
    globalThis.judged = true;
    rules.step(state, ctx);
  },
  move(fighter, input, state, ctx) {
    rules.move(fighter, input, state, ctx);
    if (globalThis.judged) { ${bug} }
  }`);
  const [clean, planted] = [await parryAndRiposte(duelFiles()), await parryAndRiposte(files)];
  expect([planted.parry, planted.massive]).toEqual([clean.parry, clean.massive]);
  expect(planted.of(seat)[0]).toMatchObject({ cause: "unexplained", fields: clean.of(seat)[0].fields });
  expect(planted.report.verdict).toBe("fail");
  expect(planted.report.corrections.byCause.unexplained).toBe(1);
});
