import { Console as NodeConsole } from "node:console";
import { writeSync } from "node:fs";
import { Writable } from "node:stream";

/** What the machines of one thread may print in all. A log line in a rule runs millions of times in a check. */
const MAX_LINES = 200;
const MAX_CHARACTERS = 65_536;
const CUT_NOTICE = "tickproof: the project prints too much, so the rest of this worker's console output is dropped.\n";
const STDERR_FD = 2;

let shared: Console | undefined;
let linesLeft = MAX_LINES;
let charactersLeft = MAX_CHARACTERS;
let cut = false;

/** A `console` that writes only to standard error, so that standard output holds the report alone. */
export function createConsole(): Console {
  shared ??= boundedConsole();
  return Object.create(shared);
}

/** Drops all that this thread's machines print from now on. */
export function muteConsole(): void {
  cut = true;
}

function boundedConsole(): Console {
  const sink = new Writable({
    decodeStrings: false,
    write(text: string, _encoding, done) {
      print(text);
      done();
    },
  });
  const real = new NodeConsole({ stdout: sink, stderr: sink, colorMode: false });
  const bounded: Record<string, unknown> = { Console: NodeConsole };
  for (const [name, method] of Object.entries(console)) {
    if (typeof method !== "function" || name === "Console") continue;
    // Once cut, a call does not even format its arguments.
    bounded[name] = (...values: unknown[]): void => {
      if (!cut) Reflect.get(real, name)?.(...values);
    };
  }
  return bounded as unknown as Console;
}

function print(text: string): void {
  const lines = text.slice(0, charactersLeft).split(/(?<=\n)/, linesLeft);
  const kept = lines.join("");
  linesLeft -= lines.length;
  charactersLeft -= kept.length;
  cut = kept.length < text.length;
  try {
    // A worker's process.stderr waits for its event loop, which a running or hung match never reaches.
    writeSync(STDERR_FD, cut ? `${kept.replace(/(?<=[^\n])$/, "\n")}${CUT_NOTICE}` : kept);
  } catch {
    // A closed or full pipe must not change a match.
  }
}
