import { expect, test } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { CorrectionLog, logCorrections, MAX_ROWS } from "../../src/overlay/correction-log.js";
import { wordsOf } from "../../src/overlay/words.js";
import { seat } from "../client/seated.js";
import { Room } from "../support/wired.js";

function entry(tick: number, more = {}) {
  return { atMs: tick * 100, tick, fields: ["x"], size: 1, snapped: false, abnormal: false, ...more };
}

const answer = (tick: number, cause = "authority") => ({ tick, cause, text: `at ${tick}` });

test("a correction shows at once, and gains the cause that has its tick", () => {
  const log = new CorrectionLog();
  log.add(entry(1), true);
  log.add(entry(2), true);
  log.explain(answer(99));
  expect(log.rows(200)).toMatchObject([{ answer: "waiting", count: 2 }]);
  log.explain(answer(1));
  expect(log.rows(200)).toMatchObject([
    { tick: 2, answer: "waiting", cause: "" },
    { tick: 1, answer: "given", cause: "authority", text: "at 1" },
  ]);
});

test("repeats share a row, with the newest sentence and the worst size", () => {
  const log = new CorrectionLog();
  for (const tick of [1, 2, 3]) log.add(entry(tick, tick === 2 && { size: 9, abnormal: true }), true);
  for (const tick of [1, 2, 3]) log.explain(answer(tick));
  expect(log.rows(300)).toMatchObject([{ count: 3, tick: 3, text: "at 3", size: 9, abnormal: true }]);
});

test.each([
  ["another cause", {}, "input-late"],
  ["other fields", { fields: ["x", "y"] }, "authority"],
  ["a snap", { snapped: true }, "authority"],
  ["a long pause", { atMs: 9000 }, "authority"],
])("%s starts a new row", (_name, more, cause) => {
  const log = new CorrectionLog();
  log.add(entry(1), true);
  log.add(entry(2, more), true);
  log.explain(answer(1));
  log.explain(answer(2, cause));
  expect(log.rows(9000).map((row) => row.tick)).toEqual([2, 1]);
});

test("a correction stops waiting when a later one is answered or time runs out, and still takes a late answer", () => {
  const log = new CorrectionLog();
  for (const tick of [1, 2, 3]) log.add(entry(tick), true);
  log.explain(answer(2));
  const answers = (nowMs: number) => log.rows(nowMs).map((row) => row.answer);
  expect(answers(300)).toEqual(["waiting", "given", "missing"]);
  expect(answers(20_000)).toEqual(["missing", "given", "missing"]);
  log.explain(answer(3));
  expect(answers(20_000)).toEqual(["given", "missing"]);
});

test("a correction with no cause says why, and the client's own reason does not cut earlier answers off", () => {
  const log = new CorrectionLog();
  for (const tick of [1, 2, 3, 4, 5]) log.add(entry(tick), true);
  log.explain({ tick: 5, cause: "", text: "link" });
  expect(log.rows(500).map(({ answer }) => answer)).toEqual(["skipped", "waiting"]);
  for (const [index, text] of ["budget", "span", "failed", "toString"].entries())
    log.explain({ tick: index + 1, cause: "", text });
  const words = log.rows(20_000).map(wordsOf);
  expect(words.map(({ meaning }) => meaning)).toEqual([
    "No cause: the link is too slow",
    "No cause: the server skipped it",
    "No cause: the replay failed",
    "No cause: too long a span",
    "No cause: over the time budget",
  ]);
  expect(words.at(-1)?.sentence).toMatch(/^Changed: x\. .*limits\.explainMsPerSec/);
});

test("nothing waits on a server that keeps its causes", () => {
  const log = new CorrectionLog();
  log.add(entry(1), false);
  expect(log.rows(100)).toMatchObject([{ answer: "private" }]);
});

test("an endless run of corrections keeps its count, in a bounded log", () => {
  const [alike, unlike] = [new CorrectionLog(), new CorrectionLog()];
  for (let tick = 0; tick < 5000; tick++) {
    alike.add(entry(tick), true);
    unlike.add(entry(tick, { snapped: tick % 2 === 0 }), false);
  }
  expect(alike.rows(500_000).reduce((sum, row) => sum + row.count, 0)).toBe(5000);
  expect(unlike.rows(500_000)).toHaveLength(MAX_ROWS);
  expect(unlike.marks.length).toBeLessThanOrEqual(121);
  expect(unlike.marks.at(-2)?.snapped).toBe(true);
});

test.each([
  ["a server that keeps its causes", false, { answer: "private" }],
  ["a link that is not keeping up", true, { answer: "skipped", text: "link" }],
])("with %s, a real client's correction is logged with the fields that changed", (_name, sharesCauses, why) => {
  const game = defineGame({
    name: "shoved",
    tickRate: 60,
    seats: { min: 1, max: 1 },
    input: t.struct({}),
    player: t.struct({ at: t.struct({ x: t.int(0, 9), y: t.int(0, 9) }), calm: t.bool() }),
    world: t.struct({}),
    setup: () => ({}),
    spawn: () => ({ at: { x: 0, y: 0 }, calm: true }),
    move() {},
    step({ players }, ctx) {
      if (ctx.tick === 180) for (const player of players) player.at = { x: 3, y: 4 };
    },
  });
  const room = new Room(game);
  const { client } = seat(room);
  client.link.sharesCauses = client.driver.end.welcome.explains = sharesCauses;
  Object.defineProperty(client.driver.end, "gapTicks", { value: 2 });
  const log = new CorrectionLog();
  client.onlookers.add(logCorrections(client, log, room.clock));
  room.run(2000);
  expect(log.rows(room.clock.now())).toMatchObject([{ fields: ["at"], count: 1, ...why }]);
});
