import { describe, expect, test } from "vitest";
import { playableGame } from "../../src/lab/diagnose/playable-game.js";
import { Coverage, withCoverage } from "../../src/lab/machine/coverage.js";
import { guarded } from "../../src/lab/machine/guard.js";
import { type Program, programOf } from "../../src/lab/machine/program.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import type { CheckOptions } from "../../src/lab/plan/options.js";
import { describeRun, makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { checkRecord, lostMatch, type MatchResult } from "../../src/lab/results/match-result.js";
import type { NotReached } from "../../src/lab/results/not-reached.js";
import { addExcerpts, GapTally } from "../../src/lab/tally/gap-tally.js";
import { RunTally } from "../../src/lab/tally/run-tally.js";
import { bundleProject } from "../../src/project/bundle.js";
import { makePage, noInspections } from "../../src/report/html/make-page.js";
import { maskSubject } from "../../src/report/html/mask-subject.js";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { writeProject } from "../support/project.js";
import { dependency, gameFiles, markedLines, type Parts } from "./game.js";

async function play(files: Record<string, string>, options: CheckOptions = {}, prepare?: (one: Program) => Program) {
  const program = await programOf(await bundleProject(writeProject(files)));
  const plan = makePlan(
    { network: "perfect", players: 1, matches: 1, seconds: 1, seed: 1, ...options },
    program.config,
  );
  const spec = { ...specOf(plan, plan.networks[0], 0), gaps: true };
  const result = await playableGame(program, prepare).play(spec);
  const tally = new RunTally(plan, describeRun(program.config));
  tally.add(spec, result);
  const report = tally.toReport([], null, 1);
  const notReached = report.notReached as NotReached;
  addExcerpts(notReached.lines, program.bundle.map);
  return { program, spec, result, report, notReached };
}

const sitesOf = ({ lines }: NotReached): string[] =>
  lines.flatMap(({ file, from, to }) => Array.from({ length: to - from + 1 }, (_, index) => `${file}:${from + index}`));

/** Expects the lines that end in `// <-` to be listed, and no others. */
async function expectMarked(files: Record<string, string>): Promise<void> {
  const { notReached, result } = await play(files);
  expect(result.faults).toEqual([]);
  expect(sitesOf(notReached).sort()).toEqual(markedLines(files).sort());
}

/** The shared game has no shots, so the function that ages them never runs. */
function filesOf(parts: Parts): Record<string, string> {
  const files = gameFiles(parts);
  return { ...files, "tickproof.config.ts": files["tickproof.config.ts"].replace("life-- > 0);", "$& // <-") };
}

const GAMES: Record<string, Parts> = {
  "branches of every kind": {
    step: `if (ctx.tick > 1e6) {
      world.round = 1; // <-
      world.round++; // <-
    } else if (ctx.tick > 1e5) world.round = 2; // <-
    else world.round = 3;
    switch (world.round) {
      case 3:
        break;
      default:
        world.round = 4; // <-
    }
    outer: for (const player of players) for (const _ of player.bag) continue outer; // <-
    world.round = ctx.tick > 0
      ? (world.order[0] ?? 5)
      : 6; // <-
    world.order.forEach((seat) => seat + 1); // <-
    try {
      if (ctx.tick > 0) return hoisted();
    } catch {
      world.round = 7; // <-
    }
    world.round = 8; // <-
    function hoisted() {
      world.round = 9;
    }`,
  },
  "helpers in other files, but not what only the bot, the renderer or loading uses": {
    top: `import * as lib from "./the lib.js"; import { double } from "dep"; import old from "./old.cjs";`,
    step: `if (ctx.tick > 1e6) world.round = lib.rare(new lib.Ship()) + old.never(); // <-
      world.round = double(lib.MAP.length) + new lib.Ship().speed() + lib.KINDS[ctx.tick > 0 ? "a" : "b"].cost();`,
    config: `bot: () => () => ({ dx: lib.steer(1), dy: 0, fire: false }),
      renderer: () => (view) => view.tick < 0 && new lib.Ship().draw() + lib.KINDS.a.paint(),
      invariants: { sane: () => (lib.MAP.length > 0 ? true : lib.steer(0)) },`,
    files: {
      ...dependency("dep", "module", "export function double(n) {\n  if (n < 0) return 0;\n  return 2 * n;\n}"),
      "old.cjs": "exports.never = function () {\n  return 1; // <-\n};\nexports.unused = () => 2;",
      "the lib.ts": `export function rare(ship: Ship) {
          return ship.sink() + steer(2); // <-
        }
        export function steer(n: number) {
          return n; // <-
        }
        export function unused() {
          return 0;
        }
        function build(size: number) {
          if (size < 0) return [];
          return [size];
        }
        export const MAP = build(3);
        const ink = () => 1;
        export class Ship {
          speed() { return 1; }
          sink() { return 2; } // <-
          draw() { return ink(); }
        }
        export const KINDS = {
          a: { cost: () => 1, paint: () => ink() },
          b: { cost: () => 2, paint: () => ink() }, // <-
        };`,
    },
  },
  "a line that only the audit's earlier match runs": {
    move: "if (input.dx !== 0 || input.dy !== 0) player.mode = 'dash'; // <-",
    config: "bot: () => () => ({ dx: 0, dy: 0, fire: false }),",
  },
  "projectiles and visibility, but not correctionSize": {
    rules: `projectiles: {
        shots: (shot) => shot.life > 0, // <-
      },
      visibility: { entities: { shots: { when: () => true } } }, // <-
      correctionSize: () => 1,`,
  },
};

describe("the lines that never ran", () => {
  test.each(Object.entries(GAMES))("%s", (_name, parts) => expectMarked(filesOf(parts)));

  test("leave out a bot that one function builds with the game", () =>
    expectMarked({
      "tickproof.config.ts": `import { defineGame, t } from "tickproof";
        const think = () => 0;
        function build(limit: number) {
          const game = defineGame({
            name: "built", tickRate: 30, seats: { min: 1, max: 1 },
            input: t.struct({ dx: t.int(-1, 1) }), player: t.struct({ x: t.int(0, 9) }), world: t.struct({}),
            setup: () => ({}),
            spawn: () => ({ x: 0 }),
            move(player) {
              if (player.x > limit) player.x = 0; // <-
            },
            correctionSize() { return 1; },
          });
          return { game, bot() { return () => ({ dx: think() }); } };
        }
        export default build(5);`,
    }));

  test("can lie in any file of an example's rules, and in no other", async () => {
    const coverage = new Coverage(await programOf(await bundleProject("examples/duel")));
    expect(Object.keys(coverage.watchNext().unreached()).sort()).toEqual([
      "arena.ts",
      "frames.ts",
      "game.ts",
      "move.ts",
      "step.ts",
    ]);
  });

  test("are the same with guards in the loops, and the marks change no match", async () => {
    const files = filesOf(GAMES["branches of every kind"]);
    const { program, spec, result, notReached } = await play(files, {}, guarded);
    expect(sitesOf(notReached)).toEqual(markedLines(files));
    expect({ ...result, gaps: undefined }).toEqual(await runMatch(program, spec));
  });

  test("do not move a fault to another line that the bundler joined with its own", async () => {
    const files = gameFiles({
      move: `if (ctx.dt > 0) player.vx = ctx.dt > 1 ? 0 :
        (world as any).no.x + // <-
        1 +
        2;`,
    });
    const { program, spec } = await play(files);
    const { faults } = await runMatch(withCoverage(program), spec);
    expect(faults.map(({ site }) => site?.site)).toEqual(markedLines(files));
  });
});

describe("a report", () => {
  const parts: Parts = {
    rules: "commands: { buy: t.struct({}), sell: t.struct({}) }, idle: (last) => last,",
    config: `bot: () => ({ send }) => (send("buy"), { dx: 0, dy: 0, fire: false }),`,
    step: `if (ctx.tick === 45) ctx.end();\nif (ctx.tick < 0) ctx.emit("hit", { power: "</script>SECRET".length });`,
  };

  test("names the rules, commands, events and endings, and its page quotes no rule of a game with secrets", async () => {
    const { report, notReached } = await play(gameFiles(parts));
    expect(notReached).toMatchObject({
      rules: ["leave", "idle"],
      commands: ["sell"],
      events: ["hit"],
      cutOffMatches: 1,
    });
    expect(report.verdict).toBe("pass");
    const text = formatReport(report, { columns: 100 });
    expect(text).toMatch(/Not reached.*\n {2}Rules +leave, idle never ran\./);
    expect(text).toContain("1 of 1 match ran out of time before the game ended. Raise --seconds");
    expect(text).toContain(sitesOf(notReached).at(-1));
    expect(makePage(maskSubject({ report }, []), noInspections())).toContain("SECRET");
    expect(makePage({ report }, noInspections())).not.toContain("</script>SECRET");
    expect(makePage(maskSubject({ report }, ["world.round"]), noInspections())).not.toContain("SECRET");
  });

  test("counts no match as cut off if the game ended it, or has no end", async () => {
    expect((await play(gameFiles(parts), { seconds: 2 })).notReached.cutOffMatches).toBe(0);
    expect((await play(gameFiles({}))).notReached.cutOffMatches).toBe(0);
  });
});

describe("the tally", () => {
  const lost = lostMatch("hung", "", 3);
  const match = (rules: string[], ...places: [number, number, number][]): MatchResult => ({
    ...lost,
    faults: [],
    gaps: { rules, commands: [], isCutOff: true, blocks: { "a.ts": places } },
  });
  const sum = (...cells: MatchResult[][]) =>
    GapTally.notReached(
      cells.map((results) => {
        const tally = new GapTally();
        for (const result of results) tally.add(result);
        return tally;
      }),
      {},
    );
  const [a, b] = [match(["leave", "idle"], [1, 9, 0], [3, 4, 0], [12, 12, 7]), match(["idle"], [3, 4, 0], [20, 20, 0])];

  test("keeps what every match of every cell left out, in any order and after storage", () => {
    const stored = checkRecord(JSON.parse(JSON.stringify({ seed: 1, result: b })))?.result as MatchResult;
    expect(sum([a, lost], [], [stored])).toEqual(sum([b, a]));
    expect(sum([a, b])).toMatchObject({ rules: ["idle"], cutOffMatches: 2, lines: [{ file: "a.ts", from: 3, to: 4 }] });
  });

  test("says nothing where a match was played without the measure", () => {
    expect(sum([a], [{ ...b, gaps: undefined }])).toBeUndefined();
  });
});
