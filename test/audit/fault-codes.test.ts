// Faults are folded, scheduled and traced by their codes and their machines' roles, and never by their wording.
import { afterEach, describe, expect, test, vi } from "vitest";
import { locate } from "../../src/lab/diagnose/locate.js";
import { FaultLog, THE_SERVER } from "../../src/lab/faults/fault-log.js";
import { Machine } from "../../src/lab/machine/machine.js";
import { programOf } from "../../src/lab/machine/program.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { isWorkerLoss } from "../../src/lab/results/fault.js";
import { checkRecord, lostMatch } from "../../src/lab/results/match-result.js";
import { SERVER, whereOn } from "../../src/lab/results/whereabouts.js";
import { bundleProject } from "../../src/project/bundle.js";
import { writeProject } from "../support/project.js";
import { gameFiles, type Parts } from "./game.js";

afterEach(() => vi.restoreAllMocks());

async function matchOf(parts: Parts) {
  const program = await programOf(await bundleProject(writeProject(gameFiles(parts))));
  const spec = specOf(makePlan({ network: "wifi", seconds: 2, seed: 1 }, program.config), "wifi", 0);
  return { program, play: async (form = program) => (await runMatch(form, spec)).faults };
}

/** Gives every fault this message, both where a rule's fault is reported and where any fault is logged. */
function reword(message: string): void {
  vi.restoreAllMocks();
  const [{ add }, { fault }] = [FaultLog.prototype, Machine.prototype];
  vi.spyOn(FaultLog.prototype, "add").mockImplementation(function (details) {
    add.call(this, { ...details, message });
  });
  vi.spyOn(Machine.prototype, "fault").mockImplementation(function (call, found) {
    fault.call(this, call, { ...found, message });
  });
}

/** The faults, stored as 0.1.0 stored them and then read. */
function throughOldRecord(faults) {
  const result = { ...lostMatch("hung", "", 0), faults };
  const json = JSON.stringify({ seed: 1, result }, (key, value) =>
    key === "code" || key === "role" ? undefined : value,
  );
  return checkRecord(JSON.parse(json)).result.faults;
}

/** Each game, with the codes of its faults that stand alone and of those that are folded under another. */
const GAMES: Record<string, [parts: Parts, alone: string[], folded: string[]]> = {
  "a misspelt field": [{ move: "player.xx = player.x;\ndelete player.x;" }, ["not-in-schema"], ["missing-value"]],
  "a NaN that spreads": [{ move: "player.y = 0 / 0;\nplayer.x += player.y;" }, ["nan-value"], ["nan-value"]],
  "two values out of range": [{ move: "player.x = 1e9;\nplayer.y = 1e9;" }, ["bad-value", "bad-value"], []],
  "a stray field beside a value out of range": [
    { move: "player.xx = 1;\nplayer.x = 1e9;" },
    ["bad-value", "not-in-schema"],
    [],
  ],
  "a returned copy": [{ move: "return { ...player, x: player.x + 1 };" }, ["lost-result"], []],
};

describe.each(Object.entries(GAMES))("%s", (_name, [parts, alone, folded]) => {
  test("is folded in the same way under any wording", async () => {
    const { play } = await matchOf(parts);
    const folding = (faults) => faults.map(({ key, code, origin }) => ({ key, code, origin }));
    const plain = folding(await play());
    const codes = (isAlone: boolean) =>
      plain.filter(({ origin }) => isAlone === (origin === undefined)).map(({ code }) => code);
    expect([codes(true).sort(), codes(false)]).toEqual([alone, folded]);
    for (const message of ["Something is wrong.", "It is NaN, or it is missing."]) {
      reword(message);
      const faults = await play();
      expect(faults.map((fault) => fault.message)).toEqual(plain.map(() => message));
      expect(folding(faults)).toEqual(plain);
    }
  });

  test("is traced to the same line from a record that has no codes", async () => {
    const { program, play } = await matchOf(parts);
    const faults = (await play()).filter(({ origin }) => origin === undefined);
    const [restored] = throughOldRecord(faults);
    const located = await locate(faults[0], play, program);
    expect(located.site).not.toBeNull();
    expect(await locate(restored, play, program)).toEqual(located);
  });
});

function logOf(...faults) {
  const log = new FaultLog(undefined);
  for (const [index, fault] of faults.entries()) log.add({ message: "", tick: 1, about: `${index}`, ...fault });
  return log.all;
}

test.each([
  ["client", "server", true],
  ["server", "seat 1", false],
  ["checker", "seat 1", false],
])("a throw in a move follows from hidden state by role: a %s named %s", (role, name, isFolded) => {
  const [origin, thrown] = logOf({ kind: "hidden-state" }, { kind: "threw", where: whereOn({ name, role }, "move") });
  expect(thrown.origin).toBe(isFolded ? origin.key : undefined);
});

test("of two sightings of a fault the server's is kept, whatever the machines are named", () => {
  const on = (name, role) => ({ kind: "threw", about: "move", where: whereOn({ name, role }, "move") });
  const faults = logOf(on("server", "client"), on("host", "server"), on("other", "client"));
  expect(faults).toMatchObject([{ where: { machine: "host" } }]);
});

test.each([
  ["module-alias", "0", true],
  ["aliasing", "module world.x", false],
])("hidden state follows from an alias by its code: %s about %s", (code, about, isFolded) => {
  const [origin, hidden] = logOf({ kind: "aliasing", code, about }, { kind: "hidden-state" });
  expect(hidden.origin).toBe(isFolded ? origin.key : undefined);
});

test.each([
  [{ ...THE_SERVER, name: "the room" }, true],
  [{ name: THE_SERVER.name }, false],
])("a throw outside the rules follows from a write to the players by its code: %o", (thrower, isFolded) => {
  const log = new FaultLog(undefined);
  log.add({ kind: "illegal-write", code: "players-written", message: "", tick: 1 });
  log.addThrown("no such seat", SERVER, thrower, 1);
  const [origin, thrown] = log.all;
  expect(thrown.origin).toBe(isFolded ? origin.key : undefined);
});

test("only a lost match counts as the loss of a worker, also in a record that has no codes", () => {
  const lost = ["hung", "threw"].flatMap((kind) => lostMatch(kind, "", 1).faults);
  const faults = [...lost, ...logOf({ kind: "invariant", about: "each mine has a worker" })];
  expect(faults.map(isWorkerLoss)).toEqual([true, true, false]);
  expect(throughOldRecord(faults)).toEqual(faults);
});

test("a record keeps its codes and roles, and one that has none gets the roles of its machines' names", () => {
  const on = (name, role) => ({ kind: "bad-value", message: "NaN", where: whereOn({ name, role }, "move") });
  const faults = logOf(on("server", "client"), on("seat 3", "checker"), on("fresh", "server"));
  const record = { seed: 1, result: { ...lostMatch("hung", "", 0), faults } };
  expect(checkRecord(JSON.parse(JSON.stringify(record)))).toEqual(record);
  expect(throughOldRecord(faults).map(({ where }) => where.role)).toEqual(["server", "client", "checker"]);
});
