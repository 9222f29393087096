import { describe, expect, test } from "vitest";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { writeProject } from "../support/project.js";
import { checkDuel, duelGame, RULES } from "./duel-game.js";

const causesOf = ({ corrections }) => Object.keys(corrections.byCause).filter((cause) => corrections.byCause[cause]);
const kindsOf = ({ findings }) => findings.map(({ kind }) => kind).sort();
const STEP_ALL = "for (const input of player.queue.splice(0, 3)) apply(player, input);";
const PARRY = `${STEP_ALL}
    if (ticks % 50 === 0) { player.fighter.massiveReady = true; probe.emit("parry"); }`;

test("a correct game has no finding, and its ledger counts what its server counts", async () => {
  const report = await checkDuel();
  expect(report).toMatchObject({ verdict: "pass", findings: [], corrections: { total: 0 } });
  const { sent, applied, lost, late, evicted, pending, filled } = report.inputs as any;
  expect({ applied, filled }).toEqual({ applied: report.events.stepped, filled: 0 });
  expect(applied + lost + late + evicted + pending).toBe(sent);
  expect(report.cells[0]!.netcodeHealth[0]!.queueWaitMs!.samples).toBeGreaterThan(200);
});

describe("a write of the server's", () => {
  test("is named with its line, its event and what the player saw", async () => {
    const report = await checkDuel({ tick: PARRY }, { network: "slow" });
    expect(report.findings).toEqual([]);
    expect(causesOf(report)).toEqual(["authority"]);
    const files = duelGame({ tick: PARRY });
    const line = 1 + files["server.mjs"]!.split("\n").findIndex((text) => text.includes("massiveReady = true"));
    expect(report.corrections.patterns.find(({ fields }) => fields.includes("action"))).toMatchObject({
      evidence: { wrote: ["massiveReady"], events: expect.arrayContaining(["parry"]), sites: [`server.mjs:${line}`] },
      example: {
        explanation: expect.stringMatching(
          /^action: predicted slash, was massive.*; the server set massiveReady at server/,
        ),
      },
    });
  });

  test("has a line where it replaces the state of a pure step", async () => {
    const rules = `export const advance = (fighter, input) => ({ ...fighter, x: fighter.x + input.dx });
export const create = () => ({ x: 0 });`;
    const tick = `${STEP_ALL}\n if (ticks % 50 === 1) player.fighter = { ...player.fighter, x: -5 };`;
    const report = await checkDuel({ rules, tick });
    expect(causesOf(report)).toEqual(["authority"]);
    expect(report.corrections.patterns[0]!.evidence.sites).toEqual(["server.mjs:22"]);
  });

  test("is the cause also where it adds a field that the next step takes away", async () => {
    const rules = `export const advance = ({ x, boost = 0 }, input) => ({ x: x + input.dx + boost });
export const create = () => ({ x: 0 });`;
    const tick = `${STEP_ALL} if (ticks % 50 === 1) player.fighter = { ...player.fighter, boost: 9 };`;
    expect(causesOf(await checkDuel({ rules, tick }, { network: "slow" }))).toEqual(["authority"]);
  });

  test("is found deep in classes, Maps and typed arrays, beside a large map and a callback", async () => {
    const rules = `class Body { at = new Float64Array(2); push(dx) { this.at[0] += dx; } }
export const level = Array.from({ length: 5000 }, (_, index) => ({ mud: index % 2 }));
export class Fighter {
  body = new Body();
  buffs = new Map();
  move(input, map, scale) { this.body.push(scale(input.dx) + map[input.seq].mud + (this.buffs.get("haste") ?? 0)); }
  toJSON() { return { at: [...this.body.at], buffs: [...this.buffs] }; }
}
export const create = () => new Fighter();
export function restore({ at, buffs }) { const one = create(); one.body.at.set(at); one.buffs = new Map(buffs); return one; }`;
    const report = await checkDuel({
      rules,
      call: "fighter.move(input, rules.level, (dx) => 2 * dx)",
      step: 'export: "Fighter.move", state: "this"',
      tick: `${STEP_ALL}\n if (ticks % 50 === 0) player.fighter.buffs.set("haste", ticks);`,
    });
    expect(report.findings).toEqual([]);
    expect(report.corrections.patterns[0]).toMatchObject({
      cause: "authority",
      fields: expect.arrayContaining(["body.at[*]"]),
      evidence: { wrote: ["buffs.haste"], sites: ["server.mjs:22"] },
    });
  });
});

test.each([
  {
    name: "inputs that are sent once",
    parts: { message: "[input]", receive: "if (input.seq > player.ack) apply(player, input);" },
    kinds: ["input-dropped"],
    causes: ["input-late", "input-lost"],
  },
  {
    name: "a queue that drops its oldest",
    parts: { tick: `player.queue = player.queue.slice(-2); ${STEP_ALL}` },
    kinds: ["input-dropped"],
    causes: ["input-evicted"],
  },
  {
    name: "inputs that run in order of arrival",
    parts: { receive: "player.queue.push(input);", message: "[input]" },
    kinds: ["input-dropped", "input-reordered"],
    causes: ["input-lost", "input-reordered"],
  },
  {
    name: "an old snapshot that is applied",
    parts: { accepts: "true" },
    kinds: ["stale-snapshot"],
    causes: ["stale-snapshot"],
  },
  {
    name: "a position that is rounded on the wire",
    parts: { shown: "{ ...player.fighter, x: Math.round(player.fighter.x * 10) / 10 }" },
    kinds: [],
    causes: ["wire"],
  },
  {
    name: "a server that repeats the last input",
    parts: {
      tick: `if (player.queue.length === 0) apply(player, player.held); player.held = player.queue.slice(0, 3).at(-1) ?? player.held; ${STEP_ALL}`,
    },
    kinds: [],
    causes: ["input-filled"],
  },
  {
    name: "a client that replays one input too many",
    parts: { tick: `${STEP_ALL} if (player.ack) player.ack = (player.newest - player.queue.length) - 1;` },
    kinds: ["unexplained"],
    causes: ["unexplained"],
  },
])("$name", async ({ parts, kinds, causes }) => {
  const report = await checkDuel(parts);
  expect([kindsOf(report), causesOf(report).sort()]).toEqual([kinds, causes]);
});

test("a queue that never shortens after a stall is a standing delay, and failOn makes it an error", async () => {
  const stalled = (perTick: number, config = "") => {
    const files = duelGame({
      tick: `for (const input of player.queue.splice(0, ${perTick})) apply(player, input);`,
      message: "pending",
      config,
    });
    files["bot.mjs"] = files["bot.mjs"]!.replace("  socket.send(", "  if (seq < 60 || seq > 75) socket.send(");
    return checkDuel(files, { network: "slow" });
  };
  expect(await stalled(2)).toMatchObject({ verdict: "pass", findings: [] });
  expect(await stalled(1, 'failOn: ["standing-delay"]')).toMatchObject({
    verdict: "fail",
    findings: [{ kind: "standing-delay", severity: "error", message: expect.stringMatching(/stall of 3\d\d ms/) }],
  });
});

test.each([
  ["hidden-state", "if (++calls % 40 === 0) fighter.x++;"],
  ["ambient-random", "fighter.x += Math.random();"],
  ["ambient-random", "if (input.seq > 20 && Math.random() < 0.0001) fighter.x++;"],
  ["ambient-clock", "fighter.x += Date.now() % 7;"],
  ["engine-math", "fighter.x += Math.sin(input.seq);"],
])("the audit names %s with its line, though the server overwrites the field", async (kind, source) => {
  const rules = `let calls = 0;\n${RULES.replace("\n", `\n  ${source}\n`)}`;
  const { findings } = await checkDuel({ rules, tick: `${STEP_ALL} player.fighter.x = 0;` }, { seconds: 3 });
  expect(findings).toMatchObject([{ kind, site: "rules.mjs:3", source }]);
});

test("a clock that changes nothing is a warning, and does not hide hidden state", async () => {
  const source = "spentMs += Date.now() - Date.now();\n  if (++calls % 40 === 0) fighter.x++;";
  const rules = `let calls = 0, spentMs = 0;\n${RULES.replace("\n", `\n  ${source}\n`)}`;
  const { findings } = await checkDuel({ rules, tick: `${STEP_ALL} player.fighter.x = 0;` }, { seconds: 3 });
  expect(findings).toMatchObject([
    { kind: "hidden-state", severity: "error" },
    { kind: "ambient-clock", severity: "warning", site: "rules.mjs:3" },
  ]);
});

test("a package's maths in the step can be allowed by package, or mended with installExactMath", async () => {
  const check = (first: string) =>
    checkDuel(
      {
        ...duelGame({
          rules: `${first}import ease from "ease";\n${RULES.replace("\n", "\n  ease(input.seq);\n")}`,
          config: 'allow: [{ kind: "engine-math", package: "ease", reason: "Its result is unused." }]',
        }),
        "node_modules/ease/index.js": "const { sin } = Math;\nmodule.exports = (x) => sin(x);",
        "exact.mjs": 'import { installExactMath } from "tickproof";\ninstallExactMath();',
      },
      { seconds: 1 },
    );
  expect(await check("")).toMatchObject({ findings: [], allowed: [{ warnings: [{ site: "rules.mjs:3" }] }] });
  expect(await check('import "./exact.mjs";')).toMatchObject({ findings: [], allowed: [{ warnings: [] }] });
});

test("inputs that look alike are told apart", async () => {
  const files = duelGame({ message: "[input]", receive: "apply(player, input);", accepts: "false" });
  files["bot.mjs"] = files["bot.mjs"]!.replace(/probe\.input\(.*\);/, "probe.input({ dx: 1, attack: false });");
  const report = await checkDuel(files, { network: "wifi" });
  expect(report.inputs).toMatchObject({ applied: report.events.stepped, filled: 0, evicted: 0 });
});

test("identify follows inputs that lose their stamps", async () => {
  const files = duelGame({
    tick: PARRY,
    step: 'export: "advance", identify: ({ input }) => ({ seat: input.seat, input: input.seq })',
  });
  files["bot.mjs"] = files["bot.mjs"]!.replace("seq: ++seq", "seat: probe.seat, seq: ++seq");
  files["server.mjs"] = files["server.mjs"]!.replace("JSON.parse(data)", "structuredClone(JSON.parse(data))");
  const report = await checkDuel(files, { network: "slow" });
  expect([report.verdict, causesOf(report), report.inputs.applied]).toEqual([
    "pass",
    ["authority"],
    report.events.stepped,
  ]);
});

test("a step that runs twice for each input on both sides fills nothing", async () => {
  const call = "(rules.advance(fighter, input), rules.advance(fighter, input))";
  const report = await checkDuel({ call, tick: PARRY });
  expect([report.findings, causesOf(report), report.inputs.filled]).toEqual([[], ["authority"], 0]);
});

test("a stored run with a step gives the same report when it is resumed", async () => {
  const options = {
    project: writeProject(duelGame({ accepts: "true", tick: PARRY })),
    out: writeProject({}),
    seconds: 3,
  };
  const [first, second] = [await checkDuel({}, options), await checkDuel({}, options)];
  expect(second.campaign!.resumedMatches).toBe(1);
  expect([second.corrections, second.cells]).toEqual([first.corrections, first.cells]);
});

describe("bad input", () => {
  test.each([
    [{ step: 'export: "advanse"' }, /defines no advanse\. Did you mean "?advance/],
    [{ step: 'export: "create.go"' }, /"create\.go", which is not a function of rules\.mjs/],
    [{ step: 'export: "advance", state: "this"' }, /must be a method/],
    [{ config: 'failOn: ["threw"]' }, /failOn.* must be one of input-dropped/],
  ])("%j is refused", async (parts, message) => {
    await expect(checkDuel(parts)).rejects.toThrow(message);
  });

  test.each([
    [{ tick: "" }, /The server never called the step/],
    [{ step: 'export: "advance", input: 2' }, /No client gave the step a marked input/],
    [
      { tick: "for (const { seq, dx } of player.queue.splice(0)) apply(player, { seq, dx });" },
      /did not reach the server's step/,
    ],
  ])("%j makes the run invalid", async (parts, message) => {
    const report = await checkDuel(parts, { seconds: 1 });
    expect(report).toMatchObject({ verdict: "invalid", inputs: { applied: null }, corrections: { total: null } });
    expect(formatReport(report, { width: 500 } as any)).toMatch(message);
  });
});
