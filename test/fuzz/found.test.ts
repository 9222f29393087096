// The simplest form of inputs that a fuzz found, which other seeds might not come upon.
import { expect, test } from "vitest";
import { isReply } from "../../src/client/peers/signalling/replies.js";
import { planBalance } from "../../src/lab/balance/plan.js";
import { sampleIn } from "../../src/lab/balance/readings.js";
import { addressKey } from "../../src/server/addresses.js";
import { readServerMessage } from "../../src/transport/admission.js";
import { walker } from "../support/wired.js";

test("a forwarded address whose zone has colons counts as its /64", () => {
  expect(addressKey("2001:db8:1:2:3:4:5:6%a:b::c")).toBe("2001:db8:1:2");
});

test('a saved metric called "constructor" has no data', () => {
  const info = { name: "constructor", absentKey: "zero" };
  expect(sampleIn({}, { path: info.name, info })).toEqual([0, 0]);
});

test("a campaign's line-up that is no text is refused by name", () => {
  expect(() => planBalance({ lineup: [{ toString: 0 }] }, { game: walker() })).toThrow("There is no line-up");
});

test.each(["lineup", "players"])("an empty list for %s is refused in words", (option) => {
  expect(() => planBalance({ [option]: [] }, { game: walker() })).toThrow("leave no line-up");
});

test("a server's refusal with no words is ignored", () => {
  expect(readServerMessage('{"type":"refused","reason":"full","message":{"toString":0}}')).toBeUndefined();
});

test("a signalling server's reply whose letters are no list of letters is none", () => {
  expect([5, [null], []].map((letters) => isReply("host/poll", { letters }))).toEqual([false, false, true]);
});
