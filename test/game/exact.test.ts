import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { acos, asin, atan, atan2, cos, exp, hypot, log, pow, sin, tan } from "tickproof";
import { expect, test } from "vitest";
import { bitsOf, inputsFor, NAMES, specialInputsFor } from "../engines/inputs.js";
import { errorUlps } from "../engines/reference.js";

const SOURCE = fileURLToPath(new URL("../../src/math/exact/", import.meta.url));
const EXACT = { acos, asin, atan, atan2, cos, exp, hypot, log, pow, sin, tan };
const BOUND_ULPS = {
  sin: 0.85,
  cos: 0.85,
  tan: 1,
  asin: 0.55,
  acos: 0.55,
  atan: 0.55,
  atan2: 0.55,
  exp: 0.55,
  log: 0.51,
  pow: 0.6,
  hypot: 0.51,
};
/** These round twice when the result is subnormal. */
const SUBNORMAL_BOUND_ULPS = { exp: 0.8, pow: 0.8, hypot: 0.8 };
const MIN_NORMAL = 2.2250738585072014e-308;
const INPUTS = Number(process.env.EXACT_INPUTS ?? 4000);

function expectAccurate(name, inputs) {
  const wrong = [];
  let worstUlps = 0;
  for (const args of inputs) {
    const result = EXACT[name](...args);
    const native = Math[name](...args);
    if (!Number.isFinite(result) || !Number.isFinite(native) || native === 0 || !args.every(Number.isFinite)) {
      if (!Object.is(result, native)) wrong.push({ args, result, native });
    } else if (args.includes(0) || (name === "pow" && Math.abs(args[0]) === 1)) {
      if (result !== native) wrong.push({ args, result, native });
    } else {
      const ulps = errorUlps(name, args, result);
      const isNormal = Math.abs(result) >= MIN_NORMAL;
      if (isNormal) worstUlps = Math.max(worstUlps, ulps);
      if (!(ulps <= ((isNormal ? undefined : SUBNORMAL_BOUND_ULPS[name]) ?? BOUND_ULPS[name])))
        wrong.push({ args, result, ulps });
    }
  }
  expect(wrong.slice(0, 5)).toEqual([]);
  return worstUlps;
}

test.each(NAMES)("%s is within its stated bound of the true value", (name) => {
  const worstUlps = expectAccurate(name, inputsFor(name, INPUTS));
  if (process.env.EXACT_INPUTS) console.log(`${name}: worst ${worstUlps.toFixed(3)} ulp`);
  // Rounding alone comes near half an ulp, so less would mean that the reference measures nothing.
  expect(worstUlps).toBeGreaterThan(0.49);
});

test("the reference measures known errors", () => {
  expect(errorUlps("hypot", [3, 4], 5 + 4 * Number.EPSILON)).toBe(1);
  // π is 3.14159265358979323846 and Math.PI is 3.14159265358979311600, with an ulp of 4.44e-16.
  expect(errorUlps("acos", [-1], Math.PI)).toBeCloseTo(0.2758, 3);
  expect(errorUlps("exp", [1], Math.E)).toBeCloseTo(0.3255, 3);
});

test.each(NAMES)("%s treats zeros, infinities, NaN and the ends of the range as Math does", (name) => {
  expectAccurate(name, specialInputsFor(name));
});

test.each(NAMES)("%s converts what is not a number as Math does", (name) => {
  for (const odd of [undefined, null, "1", "-0.5", "x", true]) {
    expect(EXACT[name](odd, odd)).toBe(EXACT[name](Number(odd), Number(odd)));
  }
});

test.each(["sin", "cos", "tan"])("%s keeps its digits beside a multiple of π/2, however large", (name) => {
  const multiples = Array.from({ length: 500 }, (_, i) => [(i + 1) * (Math.PI / 2)]);
  const everyExponent = Array.from({ length: 1024 }, (_, i) => [(Math.PI / 2) * pow(2, i)]);
  expectAccurate(name, [...multiples, ...everyExponent, [6381956970095103 * pow(2, 797)], [1.6e6], [1599999.9999]]);
});

test("exp and pow overflow and underflow where Math does", () => {
  expectAccurate("exp", [[709.782712893384], [709.7827128933841], [-745.1332191019411], [-745.1332191019412]]);
  expect([pow(2, 1024), pow(-2, 1025), pow(2, -1075), pow(-2, -1077)]).toEqual([Infinity, -Infinity, 0, -0]);
});

test("familiar values are exact", () => {
  expect([sin(0), cos(0), tan(0), exp(0), log(1), log(Math.E), exp(1)]).toEqual([0, 1, 0, 1, 0, 1, Math.E]);
  expect([sin(Math.PI / 2), cos(Math.PI), pow(10, 2), pow(2, -3), pow(9, 0.5)]).toEqual([1, -1, 100, 0.125, 3]);
  expect([atan2(1, 0), asin(1), acos(0), 2 * atan(1), acos(-1) / 2]).toEqual(Array(5).fill(Math.PI / 2));
  expect([hypot(), hypot(-7), hypot(3, 4), hypot(2, 3, 6)]).toEqual([0, 7, 5, 7]);
});

test("a power that a double can hold is exact", () => {
  for (let base = -60; base <= 60; base++) {
    for (let n = 0, power = 1n; n < 60 && BigInt(Number(power)) === power; n++, power *= BigInt(base)) {
      expect(pow(base, n)).toBe(Number(power));
      expect(pow(base * base, n / 2)).toBe(Math.abs(Number(power)));
    }
  }
  for (let n = -1074, power = Number.MIN_VALUE; n <= 1023; n++, power *= 2) expect(pow(2, n)).toBe(power);
  for (let n = -20; n <= 22; n++) expect(pow(10, n)).toBe(Number(`1e${n}`));
});

test("pow agrees with the operators for exponents of 1, 2, -1 and a half", () => {
  for (const [x] of inputsFor("log", 4000)) {
    expect([pow(x, 1), pow(-x, 2), pow(x, -1), pow(x, 0.5)]).toEqual([x, x * x, 1 / x, Math.sqrt(x)]);
  }
});

test("hypot is exact on Pythagorean triples of any size", () => {
  for (let m = 2; m < 9e7; m = Math.floor(m * 1.1) + 1) {
    const n = Math.floor(m / 3);
    for (const unit of [1, Number.MIN_VALUE, pow(2, 900)]) {
      expect(hypot((m * m - n * n) * unit, 2 * m * n * unit)).toBe((m * m + n * n) * unit);
    }
  }
});

test("mirrored arguments give mirrored results, so no direction is favoured", () => {
  for (const name of ["sin", "tan", "asin", "atan", "atan2"]) {
    for (const [a, b] of inputsFor(name, 500)) expect(EXACT[name](-a, b)).toBe(-EXACT[name](a, b));
  }
  for (const [x] of inputsFor("cos", 500)) expect(cos(-x)).toBe(cos(x));
});

test("no result ever changes, since recorded matches depend on them", () => {
  const digests = NAMES.map((name) => {
    const results = [...specialInputsFor(name), ...inputsFor(name, 50_000)].map((args) => EXACT[name](...args));
    return `${name} ${createHash("sha256").update(results.map(bitsOf).join()).digest("hex").slice(0, 16)}`;
  });
  expect(digests).toEqual([
    "sin 21f50f341f65fd55",
    "cos 12f3a22856d44e85",
    "tan 021357f3db782725",
    "asin c80908d2639a6b96",
    "acos 7a13d28c3c8b7f00",
    "atan dde37fe2400d2998",
    "atan2 5259ee7181a6d4c6",
    "exp 443cb88e177adf01",
    "log 1cd2433ee01675bc",
    "pow 5174ef2a8ea26261",
    "hypot 3fcc41012f914a1f",
  ]);
});

test("the source uses nothing that an engine may approximate", async () => {
  const text = readdirSync(SOURCE).map((file) => readFileSync(SOURCE + file, "utf8"));
  const files = await Promise.all(text.map((file) => transform(file, { loader: "ts", minifyWhitespace: true })));
  const used = new Set(files.flatMap(({ code }) => code.match(/Math\.?\w*|\*\*/g) ?? []));
  expect([...used].sort()).toEqual(
    ["LN10", "LN2", "PI", "SQRT2", "abs", "floor", "sign", "sqrt"].map((name) => `Math.${name}`),
  );
});

test("a bundle holds only the functions that it uses", async () => {
  const bundled = async (contents) => {
    const options = { bundle: true, minify: true, write: false, format: "esm" };
    return (await build({ ...options, stdin: { contents, resolveDir: SOURCE } })).outputFiles[0].text;
  };
  expect(await bundled('export { exp } from "../../index.ts"')).not.toContain("Float64Array");
  expect((await bundled('export { hypot } from "../../index.ts"')).length).toBeLessThan(1000);
  expect((await bundled('export { sin } from "../../index.ts"')).length).toBeLessThan(2500);
});
