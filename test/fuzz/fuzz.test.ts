// Every parser gets seeded mutations of valid input, and `npm run fuzz` gives each a million. See docs/architecture.md.
import { expect, test } from "vitest";
import { FILE_TARGETS } from "./files.js";
import { fuzz } from "./harness.js";
import { PACKET_TARGETS } from "./packets.js";
import { REPLY_TARGETS } from "./replies.js";
import { REQUEST_TARGETS } from "./requests.js";
import { VALUE_TARGETS } from "./values.js";

const INPUTS = Number(process.env.FUZZ_INPUTS ?? 1000);
const TARGETS = { ...PACKET_TARGETS, ...FILE_TARGETS, ...REQUEST_TARGETS, ...REPLY_TARGETS, ...VALUE_TARGETS };

test.each(Object.keys(TARGETS))("%s", { timeout: 60_000 + 10 * INPUTS }, async (name) => {
  const start = process.cpuUsage();
  const { inputs, refused } = await fuzz(name, await TARGETS[name](), INPUTS);
  const { user, system } = process.cpuUsage(start);
  if (process.env.FUZZ_INPUTS !== undefined)
    process.stdout.write(
      `${name}: ${inputs} inputs, ${refused} refused, ${((user + system) / 1e6).toFixed(1)} core-s\n`,
    );
  // Some inputs must be refused and some taken, or the mutations prove little.
  expect(refused / inputs).toBeGreaterThan(0.01);
  expect(refused / inputs).toBeLessThan(0.995);
});

test("a round that takes memory outside the heap fails, under its seed", async () => {
  const kept = [];
  const round = (_, seed) => seed < 7 || kept.push(new ArrayBuffer(2 ** 29)) > 0;
  await expect(fuzz("greedy", round, 10)).rejects.toThrow(/^Seed 7: .*Memory grew/);
});
