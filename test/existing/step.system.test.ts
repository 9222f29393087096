// The step configs of examples/existing, which need their own packages: npm ci --ignore-scripts --prefix examples/existing
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { check } from "../../src/lab/index.js";
import { writeProject } from "../support/project.js";

function run(config: string, options: object = {}) {
  const project = fileURLToPath(new URL(`../../examples/existing/${config}`, import.meta.url));
  const defaults = { network: "mobile", matches: 1, seconds: 15, workers: 1, shrinkSec: 0 };
  return check({ project, out: writeProject({}), ...defaults, ...options });
}

const kindsOf = ({ findings }) => findings.map(({ kind }) => kind).filter((kind) => kind !== "engine-math");

test.each(["ws/step.config.ts", "socketio/step.config.mjs", "geckos/step.config.ts", "colyseus/step.config.ts"])(
  "%s is clean while players join, leave and lose their connections, and sends what it sends with no step",
  async (config) => {
    const options = { network: "chaos", players: 3, seconds: 40 };
    const report = await run(config, options);
    expect([report.verdict, kindsOf(report), report.corrections.byCause.unexplained]).toEqual(["pass", [], 0]);
    expect(report.inputs.applied).toBeGreaterThan(0.8 * report.inputs.sent!);
    const traffic = ({ events, cells }) => [
      events,
      Object.values(cells[0].netcodeHealth).map((seat: any) => [seat.rttMs, seat.bytesPerSec]),
    ];
    expect(traffic(await run(config.replace("step.", "tickproof."), options))).toEqual(traffic(report));
  },
);

test.each([
  [
    "ws",
    "boost",
    undefined,
    { cause: "authority", evidence: { wrote: ["hasBoost"], sites: [expect.stringMatching(/^server\.ts:/)] } },
  ],
  ["ws", "short-queue", "input-dropped", { cause: "input-evicted" }],
  ["ws", "one-a-tick", "standing-delay", undefined],
  ["ws", "rounded", undefined, { cause: "wire" }],
  ["ws", "counter", "hidden-state", undefined],
  ["geckos", "arrival-order", "input-reordered", { cause: "input-reordered" }],
  ["geckos", "any-snapshot", "stale-snapshot", { cause: "stale-snapshot" }],
  [
    "colyseus",
    "bounce",
    undefined,
    { cause: "authority", evidence: { wrote: ["x"], sites: [expect.stringMatching(/^room\.ts:/)] } },
  ],
])("%s with the variant %s", async (game, variant, kind, pattern) => {
  const report = await run(`${game}/step.config.ts`, {
    settings: { variant },
    network: variant === "any-snapshot" ? "shuffled" : "mobile",
  });
  if (kind === undefined) {
    expect(kindsOf(report)).toEqual([]);
    expect(report.corrections.byCause[pattern.cause]).toBe(report.corrections.total);
  } else expect(kindsOf(report)).toContain(kind);
  expect(kindsOf(report)).not.toContain("unexplained");
  if (variant === "short-queue") expect(report.inputs.applied).toBe(report.events.step);
  if (pattern !== undefined)
    expect(report.corrections.patterns.find(({ cause }) => cause === pattern.cause)).toMatchObject(pattern);
});
