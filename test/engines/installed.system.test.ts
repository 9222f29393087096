import { expect, test } from "vitest";
import { installOn } from "../../src/math/install.js";
import { derivedResults } from "./installed.js";
import { ENGINES, runOn } from "./run-on.js";

test.each(Object.values(ENGINES))("installExactMath gives the same bits on $name", async (engine) => {
  const exact = Object.create(Math);
  installOn(exact);
  const results = await runOn(engine, new URL("./installed.ts", import.meta.url), "installedResults");
  expect(results).toEqual(derivedResults(exact));
});
