import { relative } from "node:path";
import type { Command } from "commander";
import { localQuoting, shellWord } from "../lab/plan/reproduce.js";
import { findLauncher, launched } from "../report/launcher.js";
import { escapeControls } from "../text/figures.js";
import type { Print } from "./output.js";

const NEXT_STEPS = {
  play: "play it in your browser",
  check: "bots on six networks",
  balance: "compare the bots' skills",
};

/** Adds `tickproof init`. */
export function addInit(program: Command, print: Print): void {
  program
    .command("init")
    .description("make a small game to start from, with a bot, a renderer and a test")
    .argument("[folder]", "where to put it; no file there is replaced", ".")
    .addHelpText("after", "\nExample:\n  tickproof init my-game")
    .action(async (given: string) => {
      const { init } = await import("../dev/init.js");
      const { folder, written, kept } = await init(given);
      const path = relative(process.cwd(), folder).replace(/^-/, "./-");
      const launcher = findLauncher();
      const commands = Object.entries(NEXT_STEPS).map(([name, what]): [string, string] => {
        return [launched(`tickproof ${name}${path === "" ? "" : ` ${shellWord(path)}`}`, launcher), what];
      });
      // The hint avoids `npm test`, because a package.json that was there already has no such script, or npm's
      // placeholder.
      const test = path === "" ? "node --test" : `node --test ${shellWord(`${path}/game.test.mjs`)}`;
      commands.push([test, "run its tests"]);
      const width = Math.max(...commands.map(([command]) => command.length));
      const lines = [
        `Wrote ${written.join(", ")} in ${folder}.`,
        ...(kept.length > 0 ? [`Left ${kept.join(", ")} as ${kept.length > 1 ? "they were" : "it was"}.`] : []),
        "",
        "The rules are in game.ts. Next:",
        // cmd.exe would take a comment for more arguments.
        ...commands.flatMap(([command, what]) =>
          localQuoting() === "windows" ? [`  ${what}:`, `    ${command}`] : `  ${command.padEnd(width)}  # ${what}`,
        ),
      ];
      print(`${lines.map(escapeControls).join("\n")}\n`);
    });
}
