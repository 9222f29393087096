// The games of examples/existing, which need their own packages: npm ci --ignore-scripts --prefix examples/existing
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { initExisting } from "../../src/dev/init-existing.js";
import { check, type Report } from "../../src/lab/index.js";
import { runCli, writeProject } from "../support/project.js";

const EXAMPLES = fileURLToPath(new URL("../../examples/existing", import.meta.url));

/** For each game, a network on which its bug shows, and the finding. `line` is a part of the line that it must name. */
const GAMES = [
  { game: "ws", network: "chaos", kind: "threw", machine: /^server$/, file: "server.ts", line: "players.get(leader)" },
  { game: "socketio", network: "mobile", kind: "threw", machine: /^seat \d$/, file: "client.js", line: "prize.name" },
  {
    game: "geckos",
    network: "mobile",
    kind: "invariant",
    machine: /^server$/,
    file: "server.ts",
    line: "probe.invariant",
  },
  {
    game: "colyseus",
    network: "perfect",
    kind: "hung",
    machine: /^server$/,
    file: "room.ts",
    line: "while (tiles[tile]",
  },
  { game: "lockstep", network: "mobile", kind: "desync", machine: /^seat \d$/, file: "round.ts", line: "probe.agree" },
];

/** The arguments of a command, as a shell reads them. */
function argumentsOf(command: string): string[] {
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" })
    .trimEnd()
    .split("\n");
  return words.slice(words.indexOf("check"));
}

describe.each(GAMES)("the game on $game", ({ game, network, kind, machine, file, line }) => {
  const project = join(EXAMPLES, game);
  const run = (options: object) => check({ project, out: writeProject({}), workers: 1, shrinkSec: 0, ...options });

  test("passes on every network", async () => {
    const report = await run({ matches: 1, seconds: 15 });
    expect(report.findings).toEqual([]);
    expect(report.verdict).toBe("pass");
    expect(report.cells).toHaveLength(7);
  });

  test("passes with four players who join late, leave and lose their connections", async () => {
    const report = await run({ network: "chaos", players: 4, matches: 1, seconds: 60 });
    expect(report.findings).toEqual([]);
    expect(report.verdict).toBe("pass");
  });

  test(`fails as ${kind} with its bug on, with a command that repeats it`, async () => {
    // These two bugs wait for a lost connection and for two kicks in one tick, which not every match has.
    const matches = game === "ws" || game === "lockstep" ? 4 : 1;
    const seconds = network === "chaos" ? 60 : 15;
    const report = await run({ network, matches, seconds, settings: { bug: true } });
    const number =
      1 +
      readFileSync(join(project, file), "utf8")
        .split("\n")
        .findIndex((text) => text.includes(line));
    expect(report.verdict).toBe("fail");
    expect(report.findings).toMatchObject([
      { kind, site: `${file}:${number}`, machine: expect.stringMatching(machine) },
    ]);

    const { reproduce, seed, tick, site, message } = report.findings[0]!;
    const again = await runCli([...argumentsOf(reproduce), "--json", "--out", writeProject({})]);
    expect(again.status).toBe(1);
    expect((JSON.parse(again.stdout) as Report).findings).toMatchObject([{ kind, seed, tick, site, message }]);
  });

  test("passes a first check with the config and the bot that init writes", async () => {
    const copy = writeProject({});
    cpSync(project, copy, {
      recursive: true,
      filter: (path) => !/[\\/](?:lab|tickproof\.config\.\w+|\.tickproof)$/.test(path),
    });
    symlinkSync(join(EXAMPLES, "node_modules"), join(copy, "node_modules"), "junction");
    expect((await initExisting(copy)).warnings).toEqual([]);
    expect((await run({ project: copy, network: "wifi", matches: 1, seconds: 2 })).verdict).toBe("pass");
  });
});
