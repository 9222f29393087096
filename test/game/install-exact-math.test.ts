import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { installOn } from "../../src/math/install.js";
import { createMath } from "../../src/project/globals/machine-math.js";
import { DERIVED, derivedInputs, derivedResults } from "../engines/installed.js";

const MAX_ULPS = 4;
const exact = Object.create(Math);
installOn(exact);

test("replaces exactly the functions that the lab reports, and a second call changes nothing", () => {
  const reported = new Set<string>();
  const math = createMath(Math.random, (kind, name) => kind === "math" && reported.add(name.slice("Math.".length)));
  const callAll = () =>
    Object.getOwnPropertyNames(Math).map((name) => typeof math[name] === "function" && math[name](0.3, 0.7));
  callAll();
  expect([...reported].sort()).toEqual(Object.keys(exact).sort());

  reported.clear();
  installOn(math);
  const { sin } = math;
  installOn(math);
  callAll();
  expect([reported.size, math.sin, Object.keys(math)]).toEqual([0, sin, []]);
});

test.each(DERIVED)("%s is close to the engine's, and the same at special values", (name) => {
  const wrong = derivedInputs().filter((x) => {
    const [ours, native] = [exact[name](x), Math[name](x)];
    if (native === 0 || !Number.isFinite(native)) return !Object.is(ours, native);
    return !(Math.abs(ours - native) <= MAX_ULPS * Number.EPSILON * Math.abs(native));
  });
  expect(wrong.slice(0, 5)).toEqual([]);
  for (const odd of [undefined, null, "1", "-0.5", "x", true]) expect(exact[name](odd)).toBe(exact[name](Number(odd)));
});

test("whole logarithms and cube roots are exact", () => {
  for (let n = -1074; n <= 1023; n++) expect(exact.log2(exact.pow(2, n))).toBe(n);
  for (let n = -300; n <= 300; n++) expect(exact.log10(Number(`1e${n}`))).toBe(n);
  for (let n = -1000; n <= 1000; n++) expect(exact.cbrt(n * n * n)).toBe(n);
});

test("no result ever changes, since recorded matches depend on them", () => {
  expect(createHash("sha256").update(derivedResults(exact).join()).digest("hex").slice(0, 16)).toMatchInlineSnapshot(
    `"1e172f652436463e"`,
  );
});
