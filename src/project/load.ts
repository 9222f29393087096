import { basename } from "node:path";
import { inspect, types } from "node:util";
import { Worker } from "node:worker_threads";
import { modelOf } from "../game/model.js";
import { packageFile } from "../node/package.js";
import { UsageError } from "../node/usage-error.js";
import { startWatchdog } from "../node/watchdog.js";
import { threadMeter } from "../node/work-clock.js";
import { bundleProject, hashOfCode, type ProjectCode } from "./bundle.js";
import { checkConfig } from "./config/check-config.js";
import type { LoadedConfig } from "./config/config.js";
import { type ExistingConfig, isExisting } from "./config/existing.js";
import { compileBundle, type Factory } from "./factory.js";
import { createGlobals } from "./globals/globals.js";
import { errorAt, Sites } from "./sites.js";
import type { TrialNews } from "./trial-load.js";

/** A project whose config has passed its checks. */
export interface Project {
  readonly bundle: ProjectCode;
  readonly factory: Factory;
  /** The config of an instance of the project that plays no match. */
  readonly config: LoadedConfig;
}

/** How long a project's modules may take to run, without their waits for a CPU. */
export const LOAD_LIMIT_MS = 10_000;

/** How long the thread that tries the modules may take to start, on a computer that is busy. */
const START_LIMIT_MS = 90_000;

const COMMONJS_HINT = ". This file is an ES module: use export, or make it a .cjs file with no export.";

const TRIAL_LOAD = packageFile("dist/project/trial-load.js");
/** Starting a thread costs ten times what a trial does, so one is kept this long for a test suite's next load. */
const KEEP_THREAD_MS = 5000;

let keptThread: { readonly worker: Worker; readonly expiry: NodeJS.Timeout } | undefined;

/** A project whose game has its own server and netcode. */
export interface ExistingProject {
  readonly bundle: ProjectCode;
  readonly config: ExistingConfig;
}

export function isExistingProject(project: Project | ExistingProject): project is ExistingProject {
  return isExisting(project.config);
}

/** Bundles, runs and checks the project at `path`. Whatever is wrong with it is thrown as one UsageError. */
export async function loadAnyProject(path: string, limitMs = LOAD_LIMIT_MS): Promise<Project | ExistingProject> {
  const project = await loadForRecordings(path, limitMs);
  return isExistingProject(project) ? project : forNewMatches(project);
}

/** As `loadAnyProject`, for a command that needs a game from `defineGame`. */
export async function loadProject(path: string, limitMs = LOAD_LIMIT_MS): Promise<Project> {
  return forNewMatches(requireGame(await openBundle(await bundleProject(path), limitMs)));
}

/** Throws unless a project has a game from `defineGame`. */
export function requireGame(project: Project | ExistingProject): Project {
  if (!isExistingProject(project)) return project;
  throw new UsageError(
    `${basename(project.bundle.configFile)} is for an existing game, and this needs one from defineGame. Use tickproof check.`,
  );
}

function forNewMatches(project: Project): Project {
  try {
    modelOf(project.config.game).refuseSharedSecrets();
  } catch (error) {
    throw describeThrow(project.bundle, error);
  }
  return project;
}

/** Loads a project in order to read recordings. Unlike `loadAnyProject`, it accepts a game that is refused for new matches. */
export async function loadForRecordings(path: string, limitMs = LOAD_LIMIT_MS): Promise<Project | ExistingProject> {
  const project = await openBundle(await bundleProject(path), limitMs);
  if (!isExistingProject(project)) return project;
  const { bundle, config } = project;
  const { bundlePrograms } = await import("./programs/bundle-programs.js");
  const programs = await bundlePrograms(bundle.root, config.existing);
  const hashes = [bundle, programs.server, programs.client, ...programs.workers].map(({ hash }) => hash);
  return { config, bundle: { ...bundle, programs, hash: hashOfCode(hashes.join()) } };
}

/** Runs and checks a project that is bundled already. */
export async function openBundle(bundle: ProjectCode, limitMs = LOAD_LIMIT_MS): Promise<Project | ExistingProject> {
  await proveLoadingEnds(bundle, limitMs);
  try {
    const factory = compileBundle(bundle);
    const config: unknown = await factory.instantiate(createGlobals({ seed: 0, nowMs: () => 0, onAmbient: () => {} }));
    checkConfig(config);
    return isExisting(config) ? { bundle, config } : { bundle, factory, config };
  } catch (error) {
    throw describeThrow(bundle, error);
  }
}

/** Runs the modules in a thread first, so that an endless loop or a process.exit() in them cannot stop the caller. */
function proveLoadingEnds(bundle: ProjectCode, limitMs: number): Promise<void> {
  const worker = takeKeptThread() ?? new Worker(TRIAL_LOAD, { execArgv: [], stdout: true, stderr: true });
  let isReusable = false;
  let hasStarted = false;
  let threadId = 0;
  let stopWatching: () => void;
  return new Promise<void>((resolve, reject) => {
    const fail = (reason: string): void => reject(new UsageError(`${basename(bundle.configFile)} ${reason}`));
    const where = "at the top level of it or of a module that it imports";
    const tooSlow = `did not finish loading in ${limitMs / 1000} s. Look for an endless loop or await ${where}.`;
    const neverStarted = `was not loaded: a worker thread did not start in ${START_LIMIT_MS / 1000} s. Try again when the computer is less busy.`;
    stopWatching = startWatchdog(
      () => ({ beats: hasStarted ? 1 : 0, tick: 0 }),
      { startMs: START_LIMIT_MS, silenceMs: limitMs },
      (limit) => fail(limit === "start" ? neverStarted : tooSlow),
      { meter: threadMeter(() => threadId) },
    );
    worker.on("message", (news: TrialNews) => {
      isReusable = news === "ended-idle";
      if (typeof news === "object") [hasStarted, threadId] = [true, news?.startedIn ?? threadId];
      else if (news === "stalled") fail(`did not finish loading: an await ${where} never settles.`);
      else if (isReusable || news === "ended-busy") resolve();
    });
    worker.postMessage(bundle);
    // An error can overtake the news that the trial has started. By the exit, all news has arrived.
    let crash: { readonly error: unknown } | undefined;
    worker.on("error", (error) => {
      crash = { error };
    });
    worker.on("exit", () => {
      if (crash === undefined) fail(`ended the process while loading. Remove the process.exit() ${where}.`);
      else reject(hasStarted ? describeThrow(bundle, crash.error) : crash.error);
    });
  }).finally(() => {
    stopWatching();
    if (isReusable && keptThread === undefined) keepThread(worker);
    else void worker.terminate();
  });
}

function keepThread(worker: Worker): void {
  const drop = (): void => void takeKeptThread()?.terminate();
  worker.removeAllListeners("message").removeAllListeners("error").removeAllListeners("exit");
  worker.on("error", () => {}).on("exit", () => keptThread?.worker === worker && drop());
  worker.unref();
  keptThread = { worker, expiry: setTimeout(drop, KEEP_THREAD_MS).unref() };
}

function takeKeptThread(): Worker | undefined {
  const kept = keptThread;
  keptThread = undefined;
  clearTimeout(kept?.expiry);
  return kept?.worker;
}

function describeThrow(bundle: ProjectCode, thrown: unknown): UsageError {
  const file = basename(bundle.configFile);
  if (!types.isNativeError(thrown) && !(thrown instanceof Error)) {
    return new UsageError(`${file}: loading it threw ${inspect(thrown, { breakLength: Infinity })}.`);
  }
  const plain = thrown.name === "Error" || thrown instanceof UsageError;
  const message = plain && thrown.message !== "" ? thrown.message : String(thrown);
  const hint = /^(?:module|exports) is not defined$/.test(thrown.message) ? COMMONJS_HINT : "";
  return errorAt(new Sites(bundle).ofStack(String(thrown.stack)) ?? { site: file, source: "" }, message + hint);
}
