import { runInNewContext } from "node:vm";
import { transformSync } from "esbuild";
import MagicString from "magic-string";
import { expect, test } from "vitest";
import { editStepModule } from "../../src/project/programs/step-module.js";

/** Runs a module whose step returns 1, under a lab that adds 1 to that. */
function exportsOf(source: string, name: string) {
  const code = new MagicString(source);
  editStepModule(code, { module: "rules.js", export: name }, false);
  const wrap = (real) => () => real() + 1;
  const method = (owner, key) => {
    const holder = key in (owner.prototype ?? {}) ? owner.prototype : owner;
    holder[key] = wrap(holder[key]);
  };
  const module = { exports: {} as any };
  const scope = { module, exports: module.exports, __tickproofHost: { hooks: { step: wrap, method } } };
  runInNewContext(transformSync(`${code}\n`, { format: "cjs" }).code, scope);
  return module.exports;
}

test.each([
  ["export function go() { return 1; }", "go", (made) => made.go()],
  ["export const a = 0, go = () => 1;", "go", (made) => made.go()],
  ["function inner() { return 1; } export { inner as go };", "go", (made) => made.go()],
  ["const go = () => 1; export const all = () => go();", "go", (made) => made.all()],
  ["export default function () { return 1; }", "default", (made) => made.default()],
  ["export default function go() { return 1; }", "default", (made) => made.default()],
  ["export default () => 1;", "default", (made) => made.default()],
  ["module.exports = { go }; function go() { return 1; }", "go", (made) => made.go()],
  ["module.exports = { go() { return 1; } };", "go", (made) => made.go()],
  ["exports.go = function () { return 1; } // the end", "go", (made) => made.go()],
  ["module.exports = () => 1;", "default", (made) => made()],
  ["export class Kart { go() { return 1; } }", "Kart.go", (made) => new made.Kart().go()],
  [
    "var Kart = function () {}; Kart.prototype.go = () => 1; module.exports = Kart;",
    "Kart.go",
    (made) => new made().go(),
  ],
  ["export const physics = { go: () => 1 };", "physics.go", (made) => made.physics.go()],
])("the step of %s is wrapped once", (source, name, call) => {
  expect(call(exportsOf(source, name))).toBe(2);
});

test("a module that only passes the step on is refused", () => {
  const edit = () =>
    editStepModule(new MagicString('export { go } from "./a.js";'), { module: "index.js", export: "go" }, false);
  expect(edit).toThrow(/index\.js defines no go.*Name the file that defines/);
});
