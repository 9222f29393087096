import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { createGlobals } from "../../src/project/globals/globals.js";

function machine(seed = 1, factor = undefined) {
  const calls = [];
  const time = { nowMs: 0 };
  const onAmbient = (kind, name) => {
    calls.push(`${kind} ${name}`);
    return factor;
  };
  return { calls, time, own: createGlobals({ seed, nowMs: () => time.nowMs, onAmbient }) };
}

function inNode(script, flags = []) {
  const built = new URL("../../dist/project/globals/globals.js", import.meta.url);
  const head = `import { createGlobals } from "${built}";
    const make = (seed) => createGlobals({ seed, nowMs: () => 0, onAmbient() {} });`;
  return spawnSync(process.execPath, [...flags, "--input-type=module", "-e", head + script], { encoding: "utf8" });
}

test("the seed decides every ambient value, and two machines differ in each", () => {
  const sample = ({ own }) => [own.Math.random(), own.crypto.randomUUID(), own.Date.now(), own.performance.now()];
  const first = sample(machine(1));
  expect(sample(machine(1))).toEqual(first);
  expect(sample(machine(2)).filter((value) => first.includes(value))).toEqual([]);
  expect(first[1]).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
});

test("dates follow the virtual clock, and only asking for the present is ambient", () => {
  const { own, time, calls } = machine();
  class Stamp extends own.Date {}
  expect(new own.Date(5)).toEqual(new Date(own.Date.UTC(1970, 0, 1, 0, 0, 0, 5)));
  expect(calls).toEqual([]);
  const start = own.Date.now();
  time.nowMs = 1500;
  const stamp = new Stamp();
  expect([+stamp - start, stamp instanceof Stamp, stamp instanceof own.Date]).toEqual([1500, true, true]);
  expect(own.Date()).toBe(String(stamp));
  expect(calls).toEqual(["clock Date.now", "clock new Date", "clock Date"]);
});

test("only maths that engines may round differently is reported and perturbed", () => {
  const { own, calls } = machine(1, 2);
  expect([own.Math.pow(2, -3), own.Math.pow(3n as any, 2n as any), own.Math.PI]).toEqual([0.125, 9n, Math.PI]);
  for (const name of ["abs", "sqrt", "floor", "fround", "imul", "min"]) expect(own.Math[name]).toBe(Math[name]);
  expect(calls).toEqual([]);
  expect([own.Math.hypot(2, 3, 6), own.Math.pow(3, 2), own.Math.cos(0)]).toEqual([14, 18, 2]);
  expect(calls).toEqual(["math Math.hypot", "math Math.pow", "math Math.cos"]);
  expect(machine().own.Math.sin(1)).toBe(Math.sin(1));
});

test("all machines' Math objects have one fast shape", () => {
  const script = "const [a, b] = [make(1).Math, make(2).Math]; console.log(%HasFastProperties(a), %HaveSameMap(a, b));";
  expect(inNode(script, ["--allow-natives-syntax"]).stdout).toBe("true true\n");
});

test("the console writes to standard error, and is cut once for all of a thread's machines", () => {
  const { stdout, stderr } = inNode('for (let i = 0; i < 500; i++) make(i).console.log("line %d", i);');
  expect(stdout).toBe("");
  expect(stderr.trimEnd().split("\n").slice(199)).toEqual(["line 199", expect.stringContaining("prints too much")]);
});
