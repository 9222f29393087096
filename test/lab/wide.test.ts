import { describe, expect, test } from "vitest";
import { playableGame } from "../../src/lab/diagnose/playable-game.js";
import { investigate } from "../../src/lab/diagnose/shrink.js";
import { programOf } from "../../src/lab/machine/program.js";
import { playOut, runMatch } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import { conditionsOf } from "../../src/lab/plan/conditions.js";
import type { CheckOptions } from "../../src/lab/plan/options.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { reproduceCommand } from "../../src/lab/plan/reproduce.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { countedPartOf, wideningOf } from "../../src/lab/plan/wide.js";
import { readOrigin } from "../../src/lab/replay/origin.js";
import { bundleProject } from "../../src/project/bundle.js";
import { outlineOf } from "../../src/project/config/outline.js";
import { gameFiles, type Parts } from "../audit/game.js";
import { writeProject } from "../support/project.js";

async function load(parts: Parts = {}, seats = "min: 2, max: 4") {
  const source = gameFiles(parts)["tickproof.config.ts"].replace("min: 1, max: 6", seats);
  const program = await programOf(await bundleProject(writeProject({ "tickproof.config.ts": source })));
  const planOf = (options: CheckOptions) => {
    const plan = makePlan(options, program.config);
    return { ...plan, widening: wideningOf(options, plan, outlineOf(program.config)) };
  };
  const specsOf = (options: CheckOptions) => {
    const plan = planOf(options);
    return plan.networks.flatMap((network) =>
      Array.from({ length: plan.matches }, (_, at) => specOf(plan, network, at)),
    );
  };
  return { program, planOf, specsOf };
}

describe("the plan", () => {
  test("has churn, the most seats and a long match among the first three of one network", async () => {
    const { specsOf } = await load();
    expect(specsOf({ network: "wifi", matches: 3 })).toMatchObject([
      { players: 2, seconds: 60 },
      { players: 4, seconds: 60, churn: true },
      { players: 2, seconds: 660 },
    ]);
  });

  test.each([8, 16, 200])("adds at most half to the play of a game with %i seats", async (max) => {
    const specs = (await load({}, `min: 2, max: ${max}`)).specsOf({});
    expect(Math.max(...specs.map(({ players }) => players))).toBe(Math.min(max, 64));
    const play = specs.reduce((sum, { players, seconds }) => sum + players * seconds, 0);
    expect(play).toBeLessThan(1.5 * specs.length * 2 * 60);
  });

  test("keeps to the flags, to the most peers, and to the matches of a shorter run", async () => {
    const { specsOf } = await load({}, "min: 2, max: 32");
    const most = (options: CheckOptions, key: "players" | "seconds") =>
      Math.max(...specsOf(options).map((spec) => spec[key]));
    expect([most({ players: 3 }, "players"), most({ profiles: "default,default" }, "players")]).toEqual([3, 2]);
    expect([most({ seconds: 5 }, "seconds"), most({ mode: "rollback" }, "players")]).toEqual([5, 8]);
    expect(specsOf({ network: "wifi" }).slice(0, 4)).toEqual(specsOf({ network: "wifi", matches: 4 }));
    expect(specsOf({ live: true, matches: 5 }).filter(({ isWide }) => isWide)).toEqual([]);
    expect(() => specsOf({ live: true, churn: true })).toThrow("A live run has no --churn.");
  });

  test("leaves out of churn what --without names, and cuts a match without changing its beginning", async () => {
    const { program, specsOf } = await load();
    const [spec] = specsOf({ network: "wifi", matches: 1, players: 4, churn: true });
    const of = (changes: object) => conditionsOf({ ...spec, ...changes }, program.config);
    expect(of({ seconds: 13 }).incidents).toEqual(of({}).incidents.filter(({ atMs }) => atMs < 13_000));
    const calm = of({ without: ["late-join", "reconnect", "uplink-outage"] });
    expect(calm.seats.map(({ joinAtMs }) => joinAtMs)).toEqual([0, 0, 0, 0]);
    expect(new Set(calm.incidents.map(({ kind, durationMs }) => `${kind} ${durationMs}`))).toEqual(
      new Set(["leave 0"]),
    );
  });
});

test.each([
  ["server", "chaos", "min: 2, max: 4"],
  ["server", "websocket", "min: 1, max: 1"],
  ["lockstep", "mobile", "min: 2, max: 2"],
  ["rollback", "wifi", "min: 2, max: 3"],
])("a correct game has a seat left and taken again, and no fault: %s on %s, %s", async (mode, network, seats) => {
  const { program, specsOf } = await load({}, seats);
  const stage = await Stage.create(program, specsOf({ mode, network, matches: 2, seconds: 9 })[1]);
  const story: string[] = [];
  stage.judge.tickListeners.push(({ leaves, joins }) => {
    story.push(...leaves.map((seat) => `-${seat}`), ...joins.map(({ seat }) => `+${seat}`));
  });
  expect((await playOut(stage)).faults).toEqual([]);
  expect(story.join("")).toMatch(/-(\d)\+\1$/);
});

const CHANCE = "Math.floor(Math.random() * 99)";

test.each<[string, Parts, string?]>([
  ["leave, with no seat to spare", { leave: `world.round = ${CHANCE};` }, "min: 2, max: 2"],
  ["idle", { rules: `idle: () => ({ dx: ${CHANCE} % 2, dy: 0, fire: false }),` }],
  ["a late joiner's spawn", { step: "world.round++;", spawned: `score: world.round > 20 ? ${CHANCE} : 0,` }],
  ["the eighth seat", { move: `if (player.seat === 7) player.score = ${CHANCE};` }, "min: 2, max: 8"],
])("the second match finds a bug of %s", async (_name, parts, seats) => {
  const { program, specsOf } = await load(parts, seats);
  const found = [];
  for (const spec of specsOf({ network: "perfect", matches: 2, seconds: 5 }))
    found.push((await runMatch(program, spec)).faults.some(({ kind }) => kind === "ambient-random"));
  expect(found).toEqual([false, true]);
});

test("a wide match is played again by its command and its recording, and adds nothing to the health", async () => {
  const { program, planOf, specsOf } = await load();
  const options = { network: "wifi", matches: 2, seconds: 5 };
  const spec = specsOf(options)[1];
  expect(reproduceCommand("/game", planOf(options), spec, "posix")).toBe(
    `tickproof check /game --mode server --network wifi --players 4 --matches 1 --seconds 5 --seed ${spec.seed} --shrink-sec 0 --churn`,
  );
  const [again] = specsOf({ ...options, players: 4, matches: 1, seed: spec.seed, churn: true });
  expect(readOrigin({ spec }, program.config, spec.settings).spec).toEqual(again);
  const result = await runMatch(program, spec);
  expect((await runMatch(program, again)).digest).toBe(result.digest);
  expect(countedPartOf(result, spec)).toMatchObject({ seats: [], ticks: 150 });
  expect(countedPartOf(result, again)).toBe(result);
});

test("shrinking keeps only the players and the churn that a fault needs", async () => {
  const { program, specsOf } = await load({ leave: "throw new Error();" });
  const spec = specsOf({ network: "wifi", matches: 2, seconds: 6 })[1];
  const game = playableGame(program);
  const [fault] = (await game.play(spec)).faults;
  // A match that is too short for a leave cannot show the fault, so the search for an earlier tick need not play it.
  const play: typeof game.play = (one) => game.play(one.seconds < 4 ? { ...one, seconds: 0.1 } : one);
  const shrunk = await investigate({ ...game, play }, { spec, fault }, { budgetMs: 60_000, oneIn: 0.3 });
  expect(shrunk.spec).toMatchObject({ players: 2, network: "perfect", churn: true });
  expect(shrunk.spec.without.toSorted()).toEqual(["late-join", "reconnect", "uplink-outage"]);
});
