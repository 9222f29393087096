import { CorrectionMonitor, t } from "tickproof";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { FieldBits } from "../../src/lab/judge/field-bits.js";
import { nodeOf } from "../../src/schema/t.js";
import { tagFiles, writeProject } from "../support/project.js";

test("the bits of a delta go to the fields that changed, and add up", () => {
  const schema = t.struct({ still: t.f64(), things: t.entities(t.struct({ x: t.f64(), on: t.bool() }), 8) });
  const base = { still: 1.5, things: [1, 2].map((id) => ({ id, x: 1.5, on: true })) };
  const value = { still: 1.5, things: [2, 5].map((id) => ({ id, x: 2.7, on: true })) };
  const weights = new FieldBits();
  const total = weights.weigh("", nodeOf(schema), value, base);
  expect([...weights.bits.values()].reduce((sum, bits) => sum + bits)).toBe(total);
  expect(weights.bits.get("things[].x")).toBeGreaterThanOrEqual(128);
  expect(weights.bits.get("still")).toBe(1);
});

test("a cell's first match is seen closely in every mode, the same at any worker count", async () => {
  const project = writeProject(tagFiles());
  const options = { project, mode: ["server", "rollback"], network: "mobile", matches: 2, seconds: 30 };
  const [one, two] = await Promise.all([1, 2].map((workers) => check({ ...options, workers })));
  const closeUps = one.cells.map(({ closeUp }) => closeUp);
  expect(JSON.parse(JSON.stringify(two.cells.map(({ closeUp }) => closeUp)))).toEqual(closeUps);

  const [server, peers] = closeUps;
  expect(server.down.fields.map(({ path }) => path)).toEqual(expect.arrayContaining(["players[].x", "event tagged"]));
  expect(peers.down.fields.map(({ path }) => path)).toContain("input.dx");
  for (const { bytesPerSec, fields } of closeUps.flatMap(({ up, down }) => [up, down]))
    expect(fields.reduce((sum, field) => sum + field.bytesPerSec, 0)).toBeLessThan(bytesPerSec);

  // Each threshold is the one that stood before its correction was learned.
  const { points } = server.seats[0];
  expect(points.length).toBeGreaterThan(1);
  const monitor = new CorrectionMonitor({ floor: points[0].threshold });
  for (const { size, threshold } of points) {
    expect(threshold).toBeCloseTo(monitor.threshold, 1);
    monitor.record(size);
  }
});
