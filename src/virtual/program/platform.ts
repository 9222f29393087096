// What Node and a browser have in common, as the code that starts a machine sees them.
import type { Adapter } from "../network/network.js";
import type { GlobalObject } from "./global-object.js";

/** What a platform gives a program to run with. */
export interface Environment {
  readonly global: GlobalObject;
  /** The environment's variables, which a bundler would put into a page. */
  readonly env: Record<string, string | undefined>;
  /** Returns the stand-in for a built-in module or for `node-datachannel`, or undefined for any other name. */
  builtin(name: string): unknown;
}

/** A program that is ready to run. */
export interface Runnable {
  /** The entry's file, as an absolute path. */
  readonly file: string;
  /** Resolves when the top level of its modules has finished. */
  run(environment: Environment): Promise<void>;
  /** Loads a module by a name that is known only at run time, as `createRequire(from)` would. */
  require(environment: Environment, name: string, from: string): unknown;
  /** The program of a Worker, by the URL or path that `new Worker` was given. */
  worker(url: string): Runnable | undefined;
}

export interface PlatformSetup {
  readonly adapter: Adapter;
  readonly program: Runnable;
  readonly env: Readonly<Record<string, string>>;
  /** The working directory of a Node process, as an absolute path. */
  readonly cwd: string;
  /** The address of a browser's page. */
  readonly url: string;
  /** Called when a page closes to load again. `startAgain` does that on a new machine, with the tab's storage. */
  readonly onReload?: (startAgain: (adapter: Adapter, program: Runnable) => Started) => void;
}

/** A process or a page that has been started. None of its methods runs the program's code before it returns. */
export interface Started {
  /** Puts a page in the background for a while. Only a browser has it. */
  hide?(durationMs: number): void;
  /** Closes the tab or kills the process, which halts its machine. */
  quit(): void;
}
