import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { NAMES } from "./inputs.js";
import { ENGINES, runOn } from "./run-on.js";

const PROBES = new URL("./probes.ts", import.meta.url);
/** Enough calls that each engine's optimising compiler takes over from its interpreter. */
const INPUTS = 100_000;

/** Runs a probe on every engine, and returns the lines on which one differs from V8. */
async function differences(probe, ...args) {
  const engines = Object.values(ENGINES);
  const results = await Promise.all(engines.map((engine) => runOn(engine, PROBES, probe, ...args)));
  const [expected] = results;
  expect(new Set(expected).size).toBeGreaterThan(args.at(-1) / 2);
  return results.flatMap((lines, i) => {
    expect(lines.length).toBe(expected.length);
    return lines.flatMap((line, at) => (line === expected[at] ? [] : { on: engines[i].name, line, v8: expected[at] }));
  });
}

const digestsOf = (...args) =>
  Promise.all(Object.values(ENGINES).map((engine) => runOn(engine, PROBES, "mathsDigest", ...args)));

async function expectAgreement(probe, ...args) {
  expect((await differences(probe, ...args)).slice(0, 3)).toEqual([]);
}

test.each(NAMES)("%s gives the same bits on every engine", async (name) => {
  const digests = await digestsOf("exact", name, INPUTS);
  expect(digests[0].distinctCases).toBeGreaterThan(INPUTS / 2);
  // The slow comparison names the inputs.
  if (digests.some((digest) => !isDeepStrictEqual(digest, digests[0])))
    await expectAgreement("maths", "exact", name, INPUTS);
  expect(digests).toEqual(digests.map(() => digests[0]));
});

test("seeded random numbers are the same on every engine", () => expectAgreement("randomNumbers", 2000));

test.each(["generating", "looping"])("schemas round, hash and encode alike on every engine when %s", (backEnd) =>
  expectAgreement("schemas", backEnd, 5000),
);

test.each(NAMES)("the same comparison finds that the engines' own Math.%s disagrees", async (name) => {
  const found = await differences("maths", "Math", name, 5000);
  const inputOf = (line) => line.split(" ")[0];
  expect(found.length).toBeGreaterThan(0);
  expect(found.map(({ line }) => inputOf(line))).toEqual(found.map(({ v8 }) => inputOf(v8)));
});

test("a digest shows such a disagreement too", async () => {
  const digests = await digestsOf("Math", "sin", 5000);
  expect(digests).not.toEqual(digests.map(() => digests[0]));
});

test("a missing engine fails with the package to install", async () => {
  const engine = { ...ENGINES.spiderMonkey, command: "tickproof-no-such-engine" };
  await expect(runOn(engine, PROBES, "randomNumbers", 1)).rejects.toThrow("apt-get install libmozjs-102-dev");
});

test.each(Object.values(ENGINES))("a script that throws on $name fails with its message", async (engine) => {
  await expect(runOn(engine, PROBES, "maths", "exact", "sinh", 1)).rejects.toThrow(/failed on .*TypeError/s);
});
