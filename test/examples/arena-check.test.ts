import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { check, scenario } from "tickproof/lab";
import { expect, onTestFinished, test } from "vitest";

const project = fileURLToPath(new URL("../../examples/arena", import.meta.url));

function expectSound({ verdict, findings, events, corrections, cells }) {
  expect([verdict, findings]).toEqual(["pass", []]);
  expect(Math.min(events.shot, events.blast, events.kill, corrections.total)).toBeGreaterThan(0);
  const rates = Object.values(cells[0].netcodeHealth).map(({ bytesPerSec }) => bytesPerSec.down ?? 0);
  expect(Math.max(...rates)).toBeGreaterThan(1000);
  expect(Math.max(...rates)).toBeLessThan(32_000);
}

test("64 bots pass on wifi, within 32 kB/s each and 1,200 bytes a datagram, through an outage", async () => {
  const match = await scenario({ project, network: "wifi", players: 64, bots: true });
  let largestBytes = 0;
  for (let seat = 0; seat < 64; seat++) {
    match.seat(seat).filter(({ bytes }) => {
      largestBytes = Math.max(largestBytes, bytes.length);
      return undefined;
    });
  }
  // With no acknowledgement, every thing and event is sent again and again.
  match.seat(0).cut("up", 3000);
  await match.run(3500);
  expectSound(await match.end());
  expect(largestBytes).toBeGreaterThan(600);
  expect(largestBytes).toBeLessThanOrEqual(1200);
});

test("64 bots pass on chaos, within 32 kB/s each", async () => {
  const out = mkdtempSync(join(tmpdir(), "tickproof-arena-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  expectSound(
    await check({ project, out, network: "chaos", players: 64, matches: 1, seconds: 6, shrinkSec: 0, workers: 1 }),
  );
});
