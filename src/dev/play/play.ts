import { randomUUID } from "node:crypto";
import { createServer, type Server as HttpServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Mode } from "../../game/types.js";
import { wholeNumber } from "../../lab/plan/plan.js";
import { UsageError } from "../../node/usage-error.js";
import { type BrowserBundle, watchBrowserBundle } from "../../project/browser-bundle.js";
import { loadProject } from "../../project/load.js";
import { locateProject } from "../../project/locate.js";
import { listen, mount } from "../../server/mount.js";
import { SetupError } from "../../server/options.js";
import { type DevPage, hostGuard, respond } from "./dev-page.js";
import { legendOf } from "./legend.js";
import type { PlayListener, PlayOptions } from "./options.js";
import { PageErrors } from "./page-errors.js";
import { modeOf, prepareRooms } from "./rooms.js";

const MAX_PORT = 65_535;
const ANY_ADDRESS = ["0.0.0.0", "::"];

/** A project that is being served. */
export interface Playground {
  /** The game's name. */
  readonly name: string;
  readonly mode: Mode;
  readonly url: string;
  close(): Promise<void>;
}

/** Serves a project's page and rooms, and replaces both after each save. Rejects if it cannot serve the first build. */
export async function play(options: PlayOptions, listener: PlayListener): Promise<Playground> {
  wholeNumber("--port", options.port, 0, MAX_PORT);
  // Node would take an empty host for every address.
  if (options.host.trim() === "") throw new UsageError("--host is empty. Give an address, such as 127.0.0.1.");
  const project = await locateProject(options.project);
  const session = new PlaySession(options, project.root, listener);
  let stopWatching: (() => Promise<void>) | undefined;
  const close = async (): Promise<void> => {
    await stopWatching?.();
    await session.close();
  };
  try {
    stopWatching = await watchBrowserBundle(project, (built) => session.take(built));
    return { ...(await session.started), close };
  } catch (error) {
    await close();
    throw error instanceof SetupError ? new UsageError(error.message) : error;
  }
}

/** One HTTP server, and on it the page and the rooms of the last build that loaded. */
class PlaySession {
  readonly started: Promise<Omit<Playground, "close">>;
  readonly #options: PlayOptions;
  readonly #root: string;
  readonly #listener: PlayListener;
  readonly #http: HttpServer;
  #settle!: { resolve(started: Omit<Playground, "close">): void; reject(error: unknown): void };
  #page: DevPage | undefined;
  #closeRooms: (() => Promise<void>) | undefined;

  constructor(options: PlayOptions, root: string, listener: PlayListener) {
    this.#options = options;
    this.#root = root;
    this.#listener = listener;
    this.#http = createServer((request, response) => respond(request, response, this.#page as DevPage));
    // The rooms have a guard of their own, but there is a moment between two builds with no rooms.
    mount(this.#http, hostGuard(options.host));
    this.started = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
  }

  /** Takes the result of a build. The next does not start until this has resolved. */
  async take(built: BrowserBundle | Error): Promise<void> {
    const before = this.#page;
    try {
      if (built instanceof Error) {
        // Where the server's build fails too, its message knows more of what a project may import.
        await loadProject(this.#options.project);
        throw built;
      }
      if (built.code === before?.bundle.code) {
        // A comment has changed, or a broken edit was undone. The match can go on.
        this.#page = { bundle: built, errors: this.#errorsOf(built), status: { ...before.status, problem: null } };
        if (before.status.problem !== null) this.#listener.rebuilt(false);
        return;
      }
      const game = await this.#restart(built);
      if (before !== undefined) return this.#listener.rebuilt(true);
      await listen(this.#http, this.#options.port, this.#options.host);
      this.#settle.resolve({ ...game, url: this.#url() });
    } catch (error) {
      if (before === undefined) this.#settle.reject(error);
      else this.#report(error instanceof Error ? error.message : String(error));
    }
  }

  async close(): Promise<void> {
    await this.#closeRooms?.();
    await new Promise((resolve) => this.#http.close(resolve).closeAllConnections());
  }

  async #restart(bundle: BrowserBundle): Promise<Pick<Playground, "name" | "mode">> {
    const project = await loadProject(this.#options.project);
    const legend = legendOf(project.config);
    const openRooms = await prepareRooms(project, this.#options, (message) => this.#report(message));
    // The old rooms stop taking clients at once. One that is slow to hang up need not hold up the new.
    void this.#closeRooms?.();
    this.#closeRooms = await openRooms(this.#http);
    const watch = this.#options.watch === true;
    this.#page = {
      bundle,
      errors: this.#errorsOf(bundle),
      status: {
        build: randomUUID(),
        problem: null,
        watch,
        mode: modeOf(project, this.#options),
        legend,
      },
    };
    return { name: project.config.game.name, mode: this.#page.status.mode };
  }

  #errorsOf(bundle: BrowserBundle): PageErrors {
    return new PageErrors(bundle, this.#root, (message) => this.#listener.problem(message));
  }

  #report(problem: string): void {
    if (this.#page !== undefined) this.#page = { ...this.#page, status: { ...this.#page.status, problem } };
    this.#listener.problem(problem);
  }

  #url(): string {
    const { address, port } = this.#http.address() as AddressInfo;
    const host = ANY_ADDRESS.includes(address) ? "127.0.0.1" : isIPv6(address) ? `[${address}]` : address;
    return `http://${host}:${port}/`;
  }
}
