import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { replay } from "../../src/lab/index.js";
import { breakAt } from "../replay/breakpoints.js";
import { callCli } from "../support/call-cli.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";
import { BUG, CLIENT_LINE, counterFiles, counterProject, QUICK, SERVER_LINE } from "./reports-support.js";

async function recordBug() {
  const project = counterProject();
  const { findings } = await check({ ...QUICK, project, settings: { bug: true } });
  const edit = (name, from, to) => writeFileSync(join(project, name), counterFiles()[name].replace(from, to));
  return { project, finding: findings[0], file: findings[0].recording, edit };
}

test("a replay shows the fault and the log in another process, and passes once the fault is mended", async () => {
  const { project, finding, file, edit } = await recordBug();
  const junit = join(project, "junit.xml");
  const failed = await runCli(["replay", file, project, "--junit", junit]);
  const text = failed.stdout.replace(/\s+/g, " ");
  expect([failed.status, failed.stderr]).toEqual([1, ""]);
  expect(text).toContain("The code has not changed since this was recorded. The packets and events are those of");
  expect(text).toContain("0.000 s server listening </pre><script>alert(1)</script> \\u001b[2J");
  expect(text).toMatch(/ s seat 1 heard 1 .* s server total 12 .*\(threw, at 0\.\d{3} s\) still shows/);
  expect(readFileSync(junit, "utf8")).toContain('<failure type="threw"');
  expect((await replay(file, { project })).findings).toMatchObject([{ tick: finding.tick, logs: finding.logs }]);

  edit("server.ts", BUG, "");
  const mended = await callCli(["replay", file, project, "--json"]);
  expect([mended.status, JSON.parse(mended.stdout)]).toMatchObject([
    0,
    { codeChanged: true, savedFor: { showsNow: false }, corrections: { total: null }, existing: { sameDigest: false } },
  ]);
});

test("a replay stops an endless loop, and gives no pass to a match with no traffic", async () => {
  const { project, file, edit } = await recordBug();
  edit("server.ts", BUG, "while (total > 3) {}");
  expect((await replay(file, { project })).findings).toMatchObject([{ kind: "hung", site: "server.ts:12" }]);
  edit("client.ts", "probe.settings.connects", "false");
  await expect(replay(file, { project })).rejects.toThrow("The match has no traffic");
});

test("the wrong project, command or flag for a recording gets one message", async () => {
  const { project, file, edit } = await recordBug();
  const ofGame = fileURLToPath(new URL("../formats/1/check/1-ambient-random.tpr", import.meta.url));
  const refusals = [
    [["replay", file, writeProject(tagFiles())], /an existing game, and .* is for a game from defineGame/],
    [["replay", ofGame, project], /a game from defineGame, and .* is for an existing game/],
    [["report", ofGame, project, "--html", join(project, "page.html")], /is for an existing game/],
    [["report", file, writeProject(tagFiles()), "--html", join(project, "page.html")], /is for a game from defineGame/],
    [["replay", file, project, "--tick", "3"], /Leave out --tick/],
  ];
  for (const [args, message] of refusals)
    await expect(callCli(args)).rejects.toMatchObject({ name: "UsageError", message: expect.stringMatching(message) });
  edit("tickproof.config.ts", '"counter"', '"other"');
  await expect(replay(file, { project })).rejects.toThrow("is from another game");
});

test("breakpoints in the server and in the client both stop a replay", async () => {
  const { project, file } = await recordBug();
  const expression = 'typeof total === "number" ? "server " + total : "client " + heard';
  const stops = breakAt(project, { "server.ts": SERVER_LINE, "client.ts": CLIENT_LINE }, expression);

  expect(await replay(file, { project })).toMatchObject({
    savedFor: { showsNow: true },
    existing: { sameDigest: true },
  });
  expect(stops.filter((stop) => stop.startsWith("server"))).toEqual(
    Array.from({ length: 12 }, (_, n) => `server ${n}`),
  );
  expect(stops.filter((stop) => stop === "client 0")).toHaveLength(2);
});
