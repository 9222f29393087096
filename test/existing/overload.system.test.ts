import { expect, test } from "vitest";
import { checkGame, lineGame } from "./line-game.js";

const config = "networks: { thin: { rttMs: 40, downBytesPerSec: 2000 } }";
const findingsOf = async (onServerLine: string) =>
  (await checkGame(lineGame({ onServerLine, config }), { network: "thin", seconds: 8 })).findings;

test("a server that keeps sending more than a link carries is unplayable", async () => {
  expect(await findingsOf('socket.write(" ".repeat(300));')).toMatchObject([
    {
      kind: "unplayable",
      severity: "error",
      message: expect.stringMatching(/was sent [56]\S* kB\/s for \d s, and its link carries 2 kB\/s. A message took/),
    },
  ]);
});

test("one large message is no fault", async () => {
  expect(await findingsOf('if (count === 1) socket.write(" ".repeat(12_000));')).toEqual([]);
});
