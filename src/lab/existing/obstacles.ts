// Tells a mistake in the config, which gets one message and no verdict, from a bug in the game, which is a finding.
import { UsageError } from "../../node/usage-error.js";
import { errorAt, type Site } from "../../project/sites.js";
import { describeThrown } from "../../simulate/call.js";
import type { Blocked } from "../../virtual/core/blocked.js";
import type { Participant } from "./participant.js";
import { MISSING_PACKAGE } from "./program-host.js";
import type { ProgramSites } from "./program-sites.js";

/** The usual ports of databases and message brokers. */
const DATABASE_PORTS = [1433, 1521, 2379, 3306, 4222, 5432, 5672, 6379, 6380, 9042, 9092, 11211, 26257, 27017, 28015];
/** A crash this soon after a dial that could not succeed is put down to that dial. */
const BLAME_MS = 5000;
const MAX_KEPT = 64;

const GENERATED_IMPORT =
  "calls import() in code made by eval or new Function, which cannot be simulated. " +
  "Write the import() in the file itself, or put that file in stub or alias.";

/** The built-in modules that only start processes or threads. */
const PROCESS_MODULES = ["child_process", "worker_threads"];

/** What to do about the parts of a platform that no stub can replace, by the first word of their names. */
const ADVICE: Readonly<Record<string, string>> = {
  XMLHttpRequest: "Make the request asynchronous, or stub the file that makes it.",
  importScripts: "Load the script with an import statement.",
  "new Worker": 'Name its source file: new Worker(new URL("./worker.js", import.meta.url)).',
};

interface Obstacle extends Blocked {
  readonly participant: Participant;
  readonly atMs: number;
}

/** What the machines of one match tried and could not do. */
export class Obstacles {
  readonly #sites: ProgramSites;
  readonly #server: Participant;
  /** The newest of each sort. */
  readonly #met = new Map<string, Obstacle>();
  readonly #everOpenPorts = new Set<number>();

  constructor(sites: ProgramSites, server: Participant) {
    this.#sites = sites;
    this.#server = server;
  }

  /** The ports on which the server has been seen to listen. */
  get openPorts(): number[] {
    const { tcpPorts, udpPorts } = this.#server.adapter;
    for (const port of [...tcpPorts.keys(), ...udpPorts.keys()]) this.#everOpenPorts.add(port);
    return [...this.#everOpenPorts];
  }

  /** Notes an attempt. Returns an error if the match would mean nothing without it, even if the game carries on. */
  add(participant: Participant, blocked: Blocked): UsageError | undefined {
    const obstacle = { ...blocked, participant, atMs: participant.machine.nowMs };
    const { attempt } = blocked;
    const key = `${participant.label} ${JSON.stringify(attempt)}`;
    if (this.#met.delete(key) || this.#met.size < MAX_KEPT) this.#met.set(key, obstacle);
    const isFatal = attempt.kind === "escape" || attempt.kind === "unsupported" || this.#isDatabase(obstacle);
    return isFatal ? this.#describe(obstacle) : undefined;
  }

  /** The error that explains a crash, unless the crash is the game's own. */
  blameCrash(participant: Participant, thrown: unknown): UsageError | undefined {
    const own = this.#of(participant);
    const causes = [thrown, (thrown as Error | undefined)?.cause];
    const direct = own.find(({ error }) => causes.includes(error));
    if (direct !== undefined) return this.#describe(direct);
    const unloaded = causes.find((cause) => MISSING_PACKAGE in Object(cause));
    if (unloaded !== undefined) return this.#notInstalled(unloaded as Error);
    const imported = causes.find((cause) => Object(cause).code === "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING");
    if (imported !== undefined)
      return errorOf(participant, GENERATED_IMPORT, this.#sites.ofStack(String((imported as Error).stack)));
    const isStarting = !participant.adapter.network.traffic.hasArrived;
    const suspect = own.findLast(({ attempt, atMs }) =>
      "port" in attempt
        ? participant.machine.nowMs - atMs < BLAME_MS &&
          !this.openPorts.includes(attempt.kind === "port" ? attempt.port : 0)
        : isStarting,
    );
    return suspect && this.#describe(suspect, ` It then failed with ${describeThrown(thrown)}`);
  }

  /** The error for a server that has not begun to listen. */
  neverListened(entry: string, waitedMs: number): UsageError {
    const suspect = this.#of(this.#server).at(-1);
    if (suspect !== undefined) return this.#describe(suspect, " It then never listened.");
    const lines = this.#server.machine.lastLines.map(({ text }) => `\n    ${text}`).join("");
    return new UsageError(
      `The server did not listen on any port in ${waitedMs / 1000} s. If ${entry} only exports the server, name a file that ` +
        'starts it: server: { entry: "lab/server.ts" }. If it waits for a variable, give it: server: { env: { PORT: "9000" } }.' +
        (lines && ` It printed:${lines}`),
    );
  }

  /** The error for a match that is over, if a client dialled where nothing could answer. */
  blameEnd(): UsageError | undefined {
    const { traffic, directory } = this.#server.adapter.network;
    const wrong = [...this.#met.values()].find(({ attempt, participant }) => {
      if (participant === this.#server) return false;
      if (attempt.kind === "port") return !this.openPorts.includes(directory.ports[attempt.port] ?? attempt.port);
      return !traffic.hasArrived;
    });
    return wrong && this.#describe(wrong);
  }

  #notInstalled(error: Error): UsageError {
    const name = JSON.stringify(Reflect.get(error, MISSING_PACKAGE));
    const module = this.#sites.packageOf(String(error.stack));
    const site = (module && this.#sites.importerOf(module)) || this.#sites.ofStack(String(error.stack));
    const message = `Cannot find ${name}${module ? `, which ${module} loads` : ""}. Install it, or in existing add stub: [${name}].`;
    return site ? errorAt(site, message) : new UsageError(message);
  }

  #of(participant: Participant): Obstacle[] {
    return [...this.#met.values()].filter((obstacle) => obstacle.participant === participant);
  }

  #isDatabase({ attempt, participant }: Obstacle): boolean {
    return participant === this.#server && "port" in attempt && DATABASE_PORTS.includes(attempt.port);
  }

  #describe(obstacle: Obstacle, consequence = ""): UsageError {
    const stack = String(obstacle.error.stack);
    const { attempt, participant } = obstacle;
    const module = attempt.kind === "native" ? attempt.name : this.#sites.packageOf(stack);
    const importer = module === undefined ? undefined : this.#sites.importerOf(module);
    const [cause, fix] = this.#words(obstacle, module, importer?.specifier);
    const isClientsDial = participant.seat !== null && "port" in attempt;
    const site = (isClientsDial ? undefined : importer) ?? this.#sites.ofStack(stack) ?? importer;
    return errorOf(participant, `${cause}.${consequence.replace(/(?<=[^.])$/, ".")} ${fix}`, site);
  }

  /** `module` is the package that made the attempt, and `imported` the package through which the game's code loads it. */
  #words(obstacle: Obstacle, module: string | undefined, imported = module): [cause: string, fix: string] {
    const { attempt, participant } = obstacle;
    const by =
      module === undefined ? "" : ` through ${module}${imported === module ? "" : `, which ${imported} loads`}`;
    const replace = (name: string): string =>
      `In existing, add stub: [${JSON.stringify(name)}], or alias: { ${JSON.stringify(name)}: "lab/fake.ts" } for a stand-in of your own.`;
    const replaceCaller = imported === undefined ? replace(this.#fileOf(obstacle)) : replace(imported);
    // The package that the game imports may be one that it cannot do without, such as its server's framework.
    const replaceInnermost =
      module === undefined || module === imported
        ? replaceCaller
        : `${replace(module)} If a match needs nothing of ${imported}, stub that package.`;
    switch (attempt.kind) {
      case "require":
        return [
          `loads ${JSON.stringify(attempt.name)} by a name that is only known at run time${by}`,
          `In existing, add include: [${JSON.stringify(attempt.name)}].`,
        ];
      case "native":
        return [
          `loads ${attempt.name}${imported === module ? "" : ` through ${imported}`}, a native addon, which cannot be simulated`,
          replaceInnermost,
        ];
      case "unsupported": {
        const [owner = ""] = attempt.name.split(/[.(]/);
        // A stub in place of a module that does other work too, such as `crypto` or `fs`, would break that work.
        const fix = PROCESS_MODULES.includes(owner) && imported === undefined ? replace(owner) : replaceInnermost;
        return [`calls ${attempt.name}${by}, which cannot be simulated`, ADVICE[owner] ?? fix];
      }
      case "escape":
        return [`escaped the simulation: it reached ${attempt.name}${by}. There is no verdict`, replaceInnermost];
    }
    const place = `${attempt.host}:${attempt.port}`;
    if (participant === this.#server) {
      const what = this.#isDatabase(obstacle) ? "a database" : "another service";
      return [`dials ${place}${by}, and ${what} cannot be simulated`, replaceCaller];
    }
    const [port] = this.openPorts;
    const mapping = `ports: { ${attempt.port}: ${port} }`;
    if (attempt.kind === "port")
      return [
        `dials ${place}, but the server listens on ${this.openPorts.join(" and ")}`,
        `Dial that port, or in existing add ${mapping}.`,
      ];
    const alsoPort = this.openPorts.includes(attempt.port) ? "" : ` and ${mapping}`;
    return [
      `dials ${place}, which is not on the simulated network`,
      `If that is the game's server, in existing add hosts: [${JSON.stringify(attempt.host)}]${alsoPort}. Otherwise stub the code that dials it.`,
    ];
  }

  #fileOf({ error }: Obstacle): string {
    return `./${this.#sites.ofStack(String(error.stack))?.site.replace(/:\d+$/, "") ?? "the-file-that-does-it.js"}`;
  }
}

/** `predicate` completes a sentence about the machine. */
function errorOf({ seat }: Participant, predicate: string, site: Site | null | undefined): UsageError {
  const message = `${seat === null ? "The server" : `Seat ${seat}`} ${predicate}`;
  return site ? errorAt(site, message) : new UsageError(message);
}
