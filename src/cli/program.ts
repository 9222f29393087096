import { Command } from "commander";
import { DESCRIPTION, VERSION } from "../node/package.js";
import { addBalance } from "./balance.js";
import { addMerge, addWorker } from "./campaign.js";
import { addCheck } from "./check.js";
import { addCompare } from "./compare.js";
import { addInit } from "./init.js";
import { type Print, printError } from "./output.js";
import { addPlay } from "./play.js";
import { addReplay } from "./replay.js";
import { addReport } from "./report.js";
import { addServe } from "./serve.js";
import { addSignal } from "./signal.js";

/** The `tickproof` command, with all its subcommands. */
export function createProgram(print: Print): Command {
  const program = new Command("tickproof")
    .description(DESCRIPTION)
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: print, outputError: (text) => printError(text.replace(/^error: /, "").trimEnd()) })
    .addHelpText("after", "\nExample:\n  tickproof check my-game --network wifi,mobile");
  addInit(program, print);
  addCheck(program, print);
  addReplay(program, print);
  addBalance(program, print);
  addCompare(program, print);
  addReport(program, print);
  addMerge(program, print);
  addWorker(program);
  addServe(program, print);
  addSignal(program, print);
  addPlay(program, print);

  return program;
}
