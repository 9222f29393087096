import { relative } from "node:path";
import type { Command } from "commander";
import type { Started } from "../dev/init.js";
import { localQuoting, shellWord } from "../lab/plan/reproduce.js";
import { findLauncher, launched } from "../report/launcher.js";
import { escapeControls } from "../text/figures.js";
import type { Print } from "./output.js";

const NEXT_STEPS = {
  play: "play it in your browser",
  check: "bots on seven networks",
  balance: "compare the bots' skills",
};

/** Adds `tickproof init`. */
export function addInit(program: Command, print: Print): void {
  program
    .command("init")
    .description("make a small game to start from, or a config and a bot for a game that you have")
    .argument("[folder]", "where to put it; no file there is replaced", ".")
    .option("--existing", "read the game in the folder, and write a config and a bot for it")
    .addHelpText("after", "\nExamples:\n  tickproof init my-game\n  tickproof init --existing")
    .action(async (given: string, { existing }: { existing?: true }) => {
      const lines = await (existing ? setUpExisting(given) : startGame(given));
      print(`${lines.map(escapeControls).join("\n")}\n`);
    });
}

async function startGame(given: string): Promise<string[]> {
  const { init } = await import("../dev/init.js");
  const started = await init(given);
  const path = pathTo(started.folder);
  const commands = Object.entries(NEXT_STEPS).map(([name, what]): [string, string] => [commandOn(path, name), what]);
  // The hint avoids `npm test`, because a package.json that was there already has no such script, or npm's
  // placeholder.
  const test = path === "" ? "node --test" : `node --test ${shellWord(`${path}/game.test.mjs`)}`;
  commands.push([test, "run its tests"]);
  const width = Math.max(...commands.map(([command]) => command.length));
  return [
    ...describeFiles(started),
    "",
    "The rules are in game.ts. Next:",
    // cmd.exe would take a comment for more arguments.
    ...commands.flatMap(([command, what]) =>
      localQuoting() === "windows" ? [`  ${what}:`, `    ${command}`] : `  ${command.padEnd(width)}  # ${what}`,
    ),
  ];
}

async function setUpExisting(given: string): Promise<string[]> {
  const { initExisting } = await import("../dev/init-existing.js");
  const { guesses, warnings, bot, ...started } = await initExisting(given);
  const width = Math.max(...guesses.map(([name]) => name.length));
  return [
    ...describeFiles(started),
    "",
    "These are guesses from the sources. Correct any that is wrong.",
    ...guesses.map(([name, guess]) => `  ${name.padEnd(width)}  ${guess}`),
    ...(warnings.length > 0 ? ["", ...warnings] : []),
    "",
    "Next:",
    "  1. See that the server starts and that the bot connects:",
    `       ${commandOn(pathTo(started.folder), "check")} --matches 1`,
    `  2. Make ${bot} play through the game's own client code.`,
    "  3. Call probe.emit() where something happens that matters, and list those events in the config's mustHappen.",
  ];
}

function describeFiles({ folder, written, kept }: Started): string[] {
  return [
    `Wrote ${written.join(", ")} in ${folder}.`,
    ...(kept.length > 0 ? [`Left ${kept.join(", ")} as ${kept.length > 1 ? "they were" : "it was"}.`] : []),
  ];
}

function pathTo(folder: string): string {
  return relative(process.cwd(), folder).replace(/^-/, "./-");
}

function commandOn(path: string, name: string): string {
  return launched(`tickproof ${name}${path === "" ? "" : ` ${shellWord(path)}`}`, findLauncher());
}
