import { expect, test } from "vitest";
import { findingsOf } from "./support.js";

const SHORT = { matches: 1, seconds: 0.5 };
const top = "class Vec { x = 1; y = 2; }";

test("an instance in a struct is a warning that names t.instance", async () => {
  const findings = await findingsOf({ top, step: "world.ball = new Vec();" }, SHORT);
  expect(findings).toMatchObject([{ kind: "bad-value", severity: "warning", field: "world.ball" }]);
  expect(findings[0].message).toContain("t.instance(Vec, fields)");
});

test.each(["t.struct({})", "t.struct({ a: count })"])("a Map in %s is one error that names t.map", async (schema) => {
  const findings = await findingsOf({ worldFields: `stock: ${schema}`, world: "stock: new Map()" }, SHORT);
  expect(findings).toMatchObject([{ kind: "bad-value", severity: "error", field: "world.stock" }]);
  expect(findings[0].message).toContain("t.map(");
});
