import { Readable } from "node:stream";
import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PageErrors, readPageError } from "../../src/dev/play/page-errors.js";

const bundle = transformSync('const a: number = 1;\nthrow new Error("boom" + a);\n', {
  loader: "ts",
  sourcefile: "game.ts",
  sourcemap: true,
});
const GOOD = { build: "1", message: "move threw Error: boom", stack: "    at move (http://localhost/game.js:2:7)" };

function post(body: string, headers = {}) {
  const bytes = Buffer.from(body);
  const all = { "content-type": "application/json", "content-length": `${bytes.length}`, ...headers };
  return readPageError(Object.assign(Readable.from([bytes]), { headers: all }) as any);
}

test("a page's error is taken only as JSON of a stated, bounded length", async () => {
  const body = JSON.stringify(GOOD);
  expect(await post(body)).toEqual(GOOD);
  for (const headers of [
    { "content-type": "text/plain" },
    { "content-length": undefined },
    { "content-length": "9999999" },
  ])
    expect(await post(body, headers)).toBeUndefined();
});

test("a damaged error is refused or reported, and the terminal gets a bounded number of them", async () => {
  const printed: string[] = [];
  const errors = new PageErrors(bundle, "/game", (text) => printed.push(text));
  expect(errors.report(GOOD)).toContain("(game.ts:2)");
  const body = JSON.stringify(GOOD);
  const damage = fc.tuple(fc.nat(body.length), fc.nat(3), fc.oneof(fc.string(), fc.bigInt().map(String)));
  let refused = 0;
  for (const [at, cut, text] of fc.sample(damage, { seed: 1, numRuns: 1000 })) {
    const error = await post(body.slice(0, at) + text + body.slice(at + cut));
    if (error === undefined) refused++;
    else expect(errors.report(error)).toContain(error.message);
  }
  expect(refused).toBeGreaterThan(100);
  expect(printed).toHaveLength(50);
});
