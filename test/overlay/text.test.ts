import { expect, test } from "vitest";
import { compareFields, MAX_FIELDS } from "../../src/overlay/ghost.js";
import { overlay } from "../../src/overlay/index.js";
import { ago, meaningOf, recordingName } from "../../src/overlay/words.js";
import { brief, signedFigure } from "../../src/text/figures.js";
import { seat } from "../client/seated.js";
import { Room, walker } from "../support/wired.js";

test("two players are compared leaf by leaf, also where only one has the leaf", () => {
  const predicted = { seat: 0, at: { x: 0.1 + 0.2 }, pose: "run", bag: [1], aim: null };
  const actual = { seat: 0, at: { x: 0.3 }, pose: "run", bag: [1, 2], aim: { x: 1 } };
  expect(compareFields(predicted, actual).rows.map(Object.values)).toEqual([
    ["at.x", "0.3", "0.3", true],
    ["pose", "run", "run", false],
    ["bag[0]", "1", "1", false],
    ["bag[1]", "absent", "2", true],
    ["aim.x", "absent", "1", true],
  ]);
});

test("a player with very many fields gives a bounded table that says so", () => {
  const player = (length: number) => ({ bag: Array(length).fill(0) });
  expect(compareFields(player(MAX_FIELDS), player(MAX_FIELDS)).isCut).toBe(false);
  expect(compareFields(player(5000), player(5000))).toMatchObject({ isCut: true, rows: { length: MAX_FIELDS } });
});

test("figures have no negative zero, and no data is a dash", () => {
  expect([null, -0.2, -3.4, 3.6].map((value) => signedFigure(value))).toEqual(["–", "0", "−3", "+4"]);
  expect([0.012345, 12345.6].map((value) => brief(value))).toEqual(["0.0123", "12346"]);
  expect([10, 59_999, 120_000].map(ago)).toEqual(["now", "59 s ago", "2 min ago"]);
});

test("a cause that this build does not know has no meaning", () => {
  expect(["roster", "newer", "constructor"].map(meaningOf)).toEqual(["someone joined or left", "", ""]);
});

test("a recording's name is one plain word of a command, whatever the game is called", () => {
  expect(recordingName("duel", "KQ7F", 412)).toBe("duel-KQ7F-412.tpr");
  expect(recordingName("--Bob's $game/2", "A B", -1)).toBe("Bob-s-game-2-A-B-0.tpr");
});

test("misuse throws at once, with the fix", () => {
  const { client } = seat(new Room(walker()));
  expect(() => overlay(Promise.resolve(client) as any)).toThrow("await connect");
  expect(() => overlay(client, { opem: true } as any)).toThrow(/no option "opem".*open/);
  expect(() => overlay(client, { open: "yes" } as any)).toThrow("true or false");
  expect(() => overlay(client)).toThrow("needs a page");
  expect(client.onlookers.size).toBe(0);
});
