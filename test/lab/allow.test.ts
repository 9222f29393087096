import { describe, expect, test } from "vitest";
import { scenario } from "../../src/lab/scenario/scenario.js";
import { applyAllow } from "../../src/lab/tally/allow.js";
import { checkConfig } from "../../src/project/config/check-config.js";
import { packageOf } from "../../src/project/sites.js";
import { junitOfCheck } from "../../src/report/junit.js";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { gameFiles } from "../audit/game.js";
import { writeProject } from "../support/project.js";

const kind = "engine-math";
const reason = "Reviewed.";

test.each([
  ["src/game.ts:1", null],
  ["my_node_modules/a/b.js:1", null],
  ["../../node_modules/planck/dist/planck.mjs:1", "planck"],
  ["node_modules/.pnpm/@a+b@1.0.0/node_modules/@a/b/index.js:1", "@a/b"],
  ["node_modules/outer/node_modules/inner/index.js:1", "inner"],
])("the package of %s is %s", (site, name) => expect(packageOf({ site, source: "" })).toBe(name));

test.each([
  ["src/fx/glow.ts", true],
  ["./src/fx/glow.ts", true],
  [".\\src\\fx\\glow.ts", true],
  ["src/fx", true],
  ["src/fx/", true],
  [".", true],
  ["src/f", false],
  ["glow.ts", false],
])("file %s accepts a warning in src/fx/glow.ts: %s", (file, accepts) => {
  const warning = { kind, severity: "warning", site: "src/fx/glow.ts:7" };
  expect(applyAllow([warning], [{ kind, file, reason }]).findings).toEqual(accepts ? [] : [warning]);
});

test.each([
  [{ kind, reason }, /^allow is .* It must be a list such as/],
  [[kind], /^allow\[0\] is "engine-math"\. It must be an entry such as/],
  [[{ kind }], /^allow\[0\]\.reason is missing/],
  [[{ kind, reason: " " }], /^allow\[0\]\.reason .* why the warning is harmless/],
  [[{ kind: "engine-maths", reason }], /Did you mean "?engine-math/],
  [[{ kind: "desync", reason }], /never a warning\. An error cannot be allowed/],
  [[{ kind, pakage: "a", reason }], /^allow\[0\] has no key "pakage"\. Did you mean "?package/],
  [[{ kind, file: "a.ts", package: "a", reason }], /both file and package/],
  [[{ kind, file: "a.ts:3", reason }], /no line number/],
  [[{ kind, file: "C:\\game\\a.ts", reason }], /a path from the config's folder/],
  [[{ kind, file: "src/**", reason }], /a file or a folder/],
  [[{ kind, package: "planck/dist", reason }], /the name of a package/],
])("allow: %j is refused", (allow, message) => {
  const existing = { name: "a", seats: { min: 1, max: 2 }, server: { entry: "s.js" }, client: { entry: "c.js" } };
  expect(() => checkConfig({ existing, allow })).toThrow(message);
});

describe("a run with allow", () => {
  const HOSTILE = "<b>Only drawn</b> \u001b[31m";
  const play = async (mode: "server" | "lockstep") => {
    const allow = [
      { kind, package: "engine", reason: HOSTILE },
      { kind, file: "gone.ts", reason },
    ];
    const files = gameFiles({
      top: 'import { run } from "engine";',
      move: "player.vx = run(player.x);",
      step: "world.ball.x = Math.cos(ctx.tick);",
      config: `allow: ${JSON.stringify(allow)},`,
      files: { "node_modules/engine/index.js": "exports.run = (x) => Math.sin(x);" },
    });
    const match = await scenario({ project: writeProject(files), mode, bots: true });
    await match.run(300);
    return match.end();
  };

  test("lists what it accepted and what matched nothing, and keeps other warnings", async () => {
    const report = await play("server");
    expect(report.findings).toMatchObject([{ kind, source: "world.ball.x = Math.cos(ctx.tick);" }]);
    expect(report.allowed).toMatchObject([
      { package: "engine", reason: HOSTILE, warnings: [{ site: "node_modules/engine/index.js:1" }], errors: 0 },
      { file: "gone.ts", warnings: [], errors: 0 },
    ]);
    for (const text of [formatReport(report), junitOfCheck(report)]) {
      expect(text).toMatch(/in the package engine.*Accepted 1 warning.*Only drawn.*in gone\.ts.*matches nothing/s);
      expect(text).not.toContain("\u001b");
    }
    expect(junitOfCheck(report)).not.toContain("<b>");
  });

  test("never accepts an error, and says so", async () => {
    const report = await play("lockstep");
    expect(report).toMatchObject({ verdict: "fail", allowed: [{ warnings: [], errors: 1 }, { errors: 0 }] });
    expect(report.findings).toHaveLength(2);
    for (const text of [formatReport(report), junitOfCheck(report)])
      expect(text).toMatch(/your line:? +\S+\.ts:\d+.*an error cannot be allowed/s);
  });
});
