import { resolve } from "node:path";
import { unescape as decodePath } from "node:querystring";
import type { Probe } from "../../probe/index.js";
import { scriptName } from "../../project/bundle.js";
import { inlineSourceMap } from "../../project/debug-map.js";
import type { Hooks } from "../../project/factory.js";
import type { ProgramCode, Programs } from "../../project/program-code.js";
import { HOST } from "../../project/virtual-modules.js";
import type { Machine } from "../../virtual/core/machine.js";
import type { Environment, Runnable } from "../../virtual/program/platform.js";
import { ProgramScript } from "../../virtual/program/script.js";
import { ProgramHost, ProjectFiles } from "./program-host.js";

/** What one machine adds to a program. `prepare` may change the globals before it runs. */
export interface Extras {
  readonly hooks: Hooks;
  prepare(environment: Environment): void;
}

/** An existing game's programs, each compiled once for all the machines that run it. */
export class Runnables {
  readonly #files: ProjectFiles;
  readonly #programs: Programs;
  readonly #hooks: Hooks;
  readonly #scripts = new Map<ProgramCode, ProgramScript>();

  /** Rewritten code reaches `hooks` as `HOST.hooks`. */
  constructor(root: string, programs: Programs, hooks: Hooks = {}) {
    this.#files = new ProjectFiles(root);
    this.#programs = programs;
    this.#hooks = hooks;
  }

  /** The server's or the client's program, for one machine. */
  on(side: "server" | "client", machine: Machine, probe: Probe, extras?: Extras): Runnable {
    return this.#runnable(this.#programs[side], machine, probe, extras);
  }

  #runnable(program: ProgramCode, machine: Machine, probe: Probe, extras?: Extras): Runnable {
    const file = resolve(this.#files.root, program.file);
    const setup = { files: this.#files, entry: file, machine, probe, hooks: { ...this.#hooks, ...extras?.hooks } };
    let host: ProgramHost | undefined;
    return {
      file,
      run: (environment) => {
        extras?.prepare(environment);
        host = new ProgramHost(setup, environment);
        return this.#scriptOf(program).run(environment.global, host, host.require);
      },
      require: (environment, name, from) => (host ?? new ProgramHost(setup, environment)).load(name, from),
      worker: (url) => {
        const worker = this.#workerAt(url);
        return worker && this.#runnable(worker, machine, probe, extras);
      },
    };
  }

  #scriptOf(program: ProgramCode): ProgramScript {
    const { code, map, sloppyNames } = program;
    const script =
      this.#scripts.get(program) ??
      new ProgramScript({
        filename: scriptName(program),
        code,
        hostName: HOST,
        sloppyNames,
        footer: inlineSourceMap({ map, root: this.#files.root }),
      });
    this.#scripts.set(program, script);
    return script;
  }

  /** The Worker whose path ends most like the URL's. A page names a built file, so extensions do not count. */
  #workerAt(url: string): ProgramCode | undefined {
    const partsOf = (path: string): string[] =>
      path
        .replace(/\.\w+$/, "")
        .split(/[\\/]/)
        .reverse();
    const wanted = partsOf(decodePath(url.replace(/[?#].*/, "")));
    let best: ProgramCode | undefined;
    let mostAlike = 0;
    for (const worker of this.#programs.workers) {
      const parts = partsOf(resolve(this.#files.root, worker.file));
      const alike = [...parts, undefined].findIndex((part, index) => part === undefined || part !== wanted[index]);
      if (alike > mostAlike) [best, mostAlike] = [worker, alike];
    }
    return best;
  }
}
