import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { reproduceCommand } from "../../src/lab/plan/reproduce.js";
import { findLauncher, launched, replayCommand } from "../../src/report/launcher.js";
import { writeProject } from "../support/project.js";

function install(main = "it's here/main.js") {
  const root = writeProject({ [main]: "console.log(process.argv[2])", "other/tickproof": "", "game/src/a.ts": "" });
  for (const file of [main, "other/tickproof"]) chmodSync(join(root, file), 0o755);
  const link = (folder: string, target = main) => {
    mkdirSync(join(root, folder), { recursive: true });
    symlinkSync(join(root, target), join(root, folder, "tickproof"));
  };
  const launcher = (...path: string[]) =>
    findLauncher({
      path: path.map((folder) => join(root, folder)).join(delimiter),
      cwd: join(root, "game/src"),
      main: join(root, main),
    });
  return { link, launcher };
}

test("the bare name is used only if the PATH leads to this very program first", () => {
  const { link, launcher } = install();
  link("bin");
  expect(launcher("missing", "bin", "other")).toBe("tickproof");
  expect(launcher("other", "bin")).toMatch(/^node /);
});

test("a folder that npm put on the PATH counts for npx, and not for the bare name", () => {
  const { link, launcher } = install();
  link("node_modules/.bin");
  expect(launcher("node_modules/.bin")).toBe("npx tickproof");
  link("game/node_modules/.bin", "other/tickproof");
  expect(launcher()).toMatch(/^node /);
});

test("npx is used where a script, and not a link, starts the installed copy", () => {
  const { link, launcher } = install("node_modules/tickproof/dist/cli/main.js");
  link("node_modules/.bin", "other/tickproof");
  expect(launcher()).toBe("npx tickproof");
});

test("the fallback works when pasted, whatever the path holds", () => {
  const command = launched("tickproof check", install().launcher());
  const env = { PATH: dirname(process.execPath) };
  expect(execFileSync("/bin/sh", ["-c", command], { env, encoding: "utf8" })).toBe("check\n");
});

test("a finding's replay command names its recording and its project", () => {
  const spec: any = { network: "wifi", without: [], players: 2, seconds: 1, seed: 1 };
  const finding: any = { recording: "/a b/1.tpr", reproduce: reproduceCommand("/it's a game", {} as any, spec) };
  expect(replayCommand(finding)).toBe(`tickproof replay '/a b/1.tpr' '/it'\\''s a game'`);
  expect(replayCommand({ ...finding, recording: null })).toBeNull();
});
