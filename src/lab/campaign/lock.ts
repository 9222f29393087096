// One run to a folder. Each run lays down a claim of its own and then looks for others, so no two can both find none,
// and nobody has to take over a dead run's file.
import { createHash, randomBytes } from "node:crypto";
import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../node/usage-error.js";

/** The machine, the process and a random suffix. The file is empty, so that a full disk takes it. */
const CLAIM = /^\.lock-(\w{8})-(\d+)-\w{8}$/;
const RENEW_MS = 2000;
/** A claim that is not renewed for this long is dead. Nothing else tells whether a run on another machine is alive. */
const STALE_MS = 30_000;
/** Two runs that start together each see the other, so both step back and try again. */
const TRIES = 4;
const MAX_BACK_OFF_MS = 120;

const HOST = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);

/** A folder that is this run's until `release`. */
export class FolderLock {
  readonly #folder: string;
  readonly #path: string;
  readonly #timer: NodeJS.Timeout;
  #renewedAtMs = Date.now();

  /** Throws a UsageError if another run has the folder. */
  static async take(folder: string): Promise<FolderLock> {
    const name = `.lock-${HOST}-${process.pid}-${randomBytes(4).toString("hex")}`;
    for (let tries = 1; ; tries++) {
      writeFileSync(join(folder, name), "");
      const holder = holderOf(folder, name);
      if (holder === undefined) return new FolderLock(folder, join(folder, name));
      rmSync(join(folder, name), { force: true });
      if (tries === TRIES) throw new UsageError(`${folder} is in use by ${holder}, or name another folder with --out.`);
      await sleep(Math.random() * MAX_BACK_OFF_MS);
    }
  }

  private constructor(folder: string, path: string) {
    this.#folder = folder;
    this.#path = path;
    this.#timer = setInterval(() => this.#renew(), RENEW_MS).unref();
  }

  /** Throws if this run was suspended for so long that another took the folder. Call it before writing there. */
  confirm(): void {
    if (Date.now() - this.#renewedAtMs < STALE_MS / 2 || this.#renew()) return;
    throw new UsageError(`Another run took ${this.#folder} while this one was suspended, or it was removed.`);
  }

  release(): void {
    clearInterval(this.#timer);
    rmSync(this.#path, { force: true });
  }

  #renew(): boolean {
    try {
      utimesSync(this.#path, new Date(), new Date());
      this.#renewedAtMs = Date.now();
      return true;
    } catch {
      return false;
    }
  }
}

/** Who has a folder, and what to do about it, or undefined if nobody has. Clears away the claims of dead runs. */
export function holderOf(folder: string, own?: string): string | undefined {
  for (const name of readdirSync(folder)) {
    const [, host, digits] = CLAIM.exec(name) ?? [];
    if (host === undefined || name === own) continue;
    const pid = Number(digits);
    const ageMs = Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    // A container that starts again has the process id that it had before.
    const isAlive = pid === process.pid ? ageMs <= 1000 * process.uptime() : isRunning(pid);
    if (ageMs >= STALE_MS || (host === HOST && !isAlive)) rmSync(join(folder, name), { force: true });
    else if (host === HOST) return `another run (process ${pid}). Wait for it to end`;
    else return `a run on another machine. If that has died, wait ${STALE_MS / 1000} s`;
  }
  return undefined;
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
