#!/usr/bin/env node
import { inspect } from "node:util";
import { CommanderError } from "commander";
import { UsageError } from "../node/usage-error.js";
import { claimOutput, exitWhenFlushed, printError } from "./output.js";
import { createProgram } from "./program.js";

/** The exit status when no verdict was reached. Node's own status for a crash, 1, would read as a failed check. */
const NO_VERDICT = 2;

function statusOf(error: unknown): number {
  // Commander has printed its message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : NO_VERDICT;
  printError(error instanceof UsageError ? error.message : `tickproof stopped unexpectedly.\n${inspect(error)}`);
  return NO_VERDICT;
}

const print = claimOutput();
process.on("uncaughtException", (error) => exitWhenFlushed(statusOf(error)));

await createProgram(print)
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = statusOf(error);
  });
exitWhenFlushed(Number(process.exitCode ?? 0));
