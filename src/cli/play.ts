import type { Command } from "commander";
import type { PlayOptions } from "../dev/play/options.js";
import { escapeControls } from "../text/figures.js";
import { type Print, printError } from "./output.js";
import { json, wholeNumberFlag } from "./parse.js";
import { signalled } from "./signalled.js";

const DEFAULT_PORT = 8080;

const AFTER_HELP = `
In the page's address:
  ?room=CODE, ?name=Ada, ?spectator, ?transport=websocket or datagrams

Example:
  tickproof play my-game --players 4 --settings '{"scoreLimit": 5}'`;

/** Adds `tickproof play`. */
export function addPlay(program: Command, print: Print): void {
  program
    .command("play")
    .description("play a game in the browser against bots, and reload on each change")
    .argument("[project]", "a folder with tickproof.config.ts, or that file", ".")
    .option("--port <n>", "to listen on; 0 takes a free one", wholeNumberFlag("--port"), DEFAULT_PORT)
    .option("--host <address>", "to listen on; 0.0.0.0 lets your network in", "127.0.0.1")
    .option(
      "--players <n>",
      "you and the bots; 1 means no bots (default: the game's fewest, and 2 if it seats 2)",
      wholeNumberFlag("--players"),
    )
    .option("--settings <json>", "the game's settings, over the config's", json("--settings"))
    .option("--mode <name>", "server, lockstep or rollback (default: the game's own)")
    .option("--watch", "watch the bots play")
    .addHelpText("after", AFTER_HELP)
    .action(async (project: string, flags: Omit<PlayOptions, "project">) => {
      // Help and a mistyped flag need not wait for the bundler to load.
      const { play } = await import("../dev/play/play.js");
      const session = await play(
        { ...flags, project },
        {
          problem: printError,
          rebuilt: (restarted) =>
            print(
              `Rebuilt. ${restarted ? "The rooms restart, and the pages reload" : "The rules are as they were"}.\n`,
            ),
        },
      );
      const stopped = signalled();
      print(
        `${flags.watch ? "Watch" : "Play"} ${escapeControls(session.name)} in ${session.mode} mode at ${session.url}\n`,
      );
      print("The ` key opens the netcode overlay. Saving a file reloads the game. Ctrl+C stops.\n");
      await stopped;
      await session.close();
    });
}
