import { execFileSync } from "node:child_process";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";

const program = `
  import { BitReader, BitWriter } from "./bits.js";
  import { compile } from "./compile.js";
  import { canGenerate } from "./generate.js";
  import { t } from "./t.js";
  const ops = compile(t.struct({ shots: t.entities(t.struct({ x: t.fixed(0, 9, 0.01), aim: t.angle() }), 4) }));
  const value = ops.settle(ops.create(), { shots: [{ id: 9, x: 0.071, aim: 0 }] }, []);
  const [w, r] = [new BitWriter(), new BitReader()];
  ops.encode(w, value, ops.create());
  r.reset(w.finish());
  const back = ops.decode(r, ops.create(), ops.create());
  console.log(JSON.stringify({ generated: canGenerate(), back, bytes: [...w.finish()], hash: ops.hash(back, 0) }));
`;

test("schemas give the same results where code generation is forbidden", () => {
  const stdin = { contents: program, resolveDir: "src/schema" };
  const input = buildSync({ stdin, bundle: true, write: false }).outputFiles[0].text;
  const run = (...flags) => JSON.parse(execFileSync(process.execPath, flags, { input, encoding: "utf8" }));
  const usual = run();
  expect(usual).toMatchObject({ generated: true, back: { shots: [{ id: 9, x: 0.07, aim: 0 }] } });
  expect(run("--disallow-code-generation-from-strings")).toEqual({ ...usual, generated: false });
});
