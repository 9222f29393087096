import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkFiles, edit } from "../lab/support.js";
import { runCli, writeProject } from "../support/project.js";

test("init makes a game, whose planted bug is found as the manual says, and leaves the project's own files alone", async () => {
  const cwd = writeProject({ "a game/package.json": "{}" });
  const { status, stdout } = await runCli(["init", "a game"], { cwd });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Left package.json as it was.*play 'a game'/s)]);
  expect(stdout).toContain("node --test 'a game/game.test.mjs'");
  const folder = join(cwd, "a game");
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  expect(files["package.json"]).toBe("{}");
  expect(files[".gitignore"]).toContain(".tickproof/");
  const { findings } = await checkFiles(
    edit(files, "game.ts", "{ x: SIZE * ctx.random()", "{ x: SIZE * Math.random()"),
    { shrinkSec: 0 },
  );
  expect(findings).toMatchObject([
    { kind: "ambient-random", source: expect.stringContaining("ctx.create(world.coins") },
  ]);
});

test.each([
  [{ "game.ts": "mine" }, ".", "already has game.ts. Name a new folder"],
  [{ file: "mine" }, "file", "Cannot write in"],
])("init among %j writes nothing", async (files, folder, message) => {
  const cwd = writeProject(files);
  expect(await runCli(["init", folder], { cwd })).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd).map((name) => readFileSync(join(cwd, name), "utf8"))).toEqual(["mine"]);
});

test("every command's help has an example of that command", async () => {
  const commands = [...(await runCli(["--help"])).stdout.matchAll(/^ {2}(\w+) [[<]/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== "help");
  expect(commands).toHaveLength(11);
  for (const name of commands)
    expect((await runCli([name, "--help"])).stdout).toMatch(new RegExp(`Examples?:\n.*tickproof ${name} `));
});
