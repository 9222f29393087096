import { scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { writeProject } from "../support/project.js";
import { probeFiles } from "./support.js";

const start = (options = {}, parts = {}): Promise<any> =>
  scenario({ project: writeProject(probeFiles(parts)), network: { rttMs: 100 }, ...options });

test("a hold lasts, a press is one input, and the client is ahead of the server", async () => {
  const match = await start();
  match.seat(0).hold({ dx: 1 });
  match.seat(0).press({ fire: true });
  await match.runUntil(({ players }) => players[0].x >= 30);
  expect(match.state.players).toMatchObject([
    { x: 30, shots: 1 },
    { x: 0, shots: 0 },
  ]);
  expect(match.seat(0).self.x).toBeGreaterThan(30);
  expect(match.seat(1).state.players[0].x).toBeLessThan(30);
});

test("with bots, the project's bot plays the seats that have no script", async () => {
  const match = await start({ bots: true });
  match.seat(1).script(() => ({}));
  await match.run(5000);
  expect(match.state.players.map(({ shots }) => shots > 0)).toEqual([true, false]);
});

test("runUntil gives up at its limit, and passes on what the condition throws", async () => {
  const match = await start();
  await expect(match.runUntil(() => false, 200)).rejects.toThrow("After 200 ms, the condition was not met");
  const { tick } = match;
  await expect(match.runUntil((_, now) => now > tick && expect.unreachable("mine"))).rejects.toThrow("mine");
  expect((await match.end()).verdict).toBe("pass");
});

test("a rule that throws stops runUntil with its message", async () => {
  const match = await start({}, { step: 'if (ctx.tick === 60) throw new Error("boom");' });
  await expect(match.runUntil(() => false)).rejects.toThrow("step threw Error: boom");
});

test("a mistyped option, field or seat is refused by name", async () => {
  await expect(start({ netwrok: "wifi" })).rejects.toThrow(/netwrok.*network/);
  const match = await start();
  expect(() => match.seat(0).press({ fier: true })).toThrow(/fier.*fire/);
  expect(() => match.seat(2)).toThrow("There is no seat 2");
});
