// What users' scripts and dashboards name, beside the exports.
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { ServerMetrics } from "../../src/server/monitoring/metrics.js";

test("the commands, flags and variables are those of the snapshot", async () => {
  const commands = createProgram(() => {}).commands.map((command) => {
    const flags = command.options.map(({ flags, envVar }) => `  ${flags}${envVar ? `, or ${envVar}` : ""}\n`);
    return `${command.name()} ${command.usage()}\n${flags.sort().join("")}`;
  });
  await expect(commands.join("\n")).toMatchFileSnapshot("command-line.txt");
});

test("the server's Prometheus metrics are those of the snapshot", async () => {
  const metrics = new ServerMetrics().registry.getMetricsAsArray();
  const lines = metrics.map(({ name, type, labelNames }) => `${name}{${labelNames}} ${type}\n`);
  await expect(lines.sort().join("")).toMatchFileSnapshot("prometheus.txt");
});
