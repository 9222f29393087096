import * as v from "valibot";
import type { ProbeTypes } from "../../metrics/sampled-types.js";
import { RECORD } from "../../node/check-shape.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, refuseUnknownKeys } from "../../node/values.js";
import { MAX_SEATS } from "../../schema/t.js";
import type { Network } from "../../transport/simulated/network.js";
import type { AllowEntry } from "./allow.js";
import type { ExistingBalance } from "./existing-balance.js";

/** A game that has its own server, client and netcode. Paths are relative to the config's folder. */
export interface ExistingGame {
  readonly name: string;
  readonly seats: { readonly min: number; readonly max: number };
  readonly server: {
    /** The file that starts the server. */
    readonly entry: string;
    /** All of its `process.env`. */
    readonly env?: Readonly<Record<string, string>>;
    /** Its working directory. Default: the config's folder. */
    readonly cwd?: string;
  };
  readonly client: {
    /** The file that joins a match and plays it. It runs on one machine for each seat. */
    readonly entry: string;
    /** Default: "browser". */
    readonly platform?: "browser" | "node";
    /** Its `process.env` and `import.meta.env`. */
    readonly env?: Readonly<Record<string, string>>;
    /** The page's `location`. Default: `http://localhost`, at the port on which the server listens. */
    readonly url?: string;
  };
  /** Host names that lead to the server, beside `localhost` and those of the URLs in `client`. */
  readonly hosts?: readonly string[];
  /** For a port that clients dial, the port on which the server listens, as behind a proxy: `{ 443: 9000 }`. */
  readonly ports?: Readonly<Record<number, number>>;
  /** Packages or files that are replaced by a module that accepts any use and does nothing. */
  readonly stub?: readonly string[];
  /** For a package or a file, the package or file that is loaded in its place. */
  readonly alias?: Readonly<Record<string, string>>;
  /** Packages or files that are loaded by a name that is computed at run time. */
  readonly include?: readonly string[];
  /** Constants that the game's bundler would put in, each as source text: `{ __DEV__: "false" }`. */
  readonly define?: Readonly<Record<string, string>>;
  /** The function with which both sides apply one input to one player. It gives the ledger and the causes of corrections. */
  readonly step?: ExistingStep;
}

/** Where a game's shared step function is, and how it is called. */
export interface ExistingStep {
  /** The file that defines it. */
  readonly module: string;
  /** Its name, `"default"`, or `"Class.method"`. */
  readonly export: string;
  /** Which argument is the player's state, or `"this"`. Default: 0. */
  readonly state?: number | "this";
  /** Which argument is the input. Default: 1, or 0 where the state is `this`. */
  readonly input?: number;
  /** For a binary wire: says whose input a call is for, and which. */
  identify?(call: StepCall): { readonly seat: number; readonly input: number | string } | null;
}

/** A call of the step. `seat` is that of the machine which makes it, and null on the server. */
export interface StepCall {
  readonly state: unknown;
  readonly input: unknown;
  readonly args: readonly unknown[];
  readonly seat: number | null;
}

export type Identify = NonNullable<ExistingStep["identify"]>;

/** The kinds of warning that an existing game can have. */
export const WARNINGS = ["input-dropped", "stale-snapshot", "standing-delay", "engine-math", "unplayable"] as const;

/** A game that already exists, and how to exercise it. */
export interface ExistingConfig<T extends ProbeTypes = ProbeTypes> extends ExistingBalance<T> {
  readonly existing: ExistingGame;
  /** The kinds of bot, weakest first. Each seat of each match draws one, which it reads as `probe.profile`. */
  readonly profiles?: readonly string[];
  /** What every machine reads as `probe.settings`. `--settings` can change these, and add none. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Events of `probe.emit` without which a run proves nothing: once in each cell, or in a share of its matches. */
  readonly mustHappen?: readonly (string | { readonly event: string; readonly matchesPct: number })[];
  /** Warnings that have been reviewed. A report lists them apart from its findings. */
  readonly allow?: readonly AllowEntry[];
  /** Networks of your own, by the name that `--network` takes. */
  readonly networks?: Readonly<Record<string, Network>>;
  /** Kinds of warning that are to fail a run. */
  readonly failOn?: readonly (typeof WARNINGS)[number][];
}

/** An existing game has no ticks that the lab knows of, so its times are counted in milliseconds. */
export const EXISTING_TICK_RATE = 1000;

const MAX_PORT = 65_535;
const A_PORT = `a port from 1 to ${MAX_PORT}`;
const AN_INDEX = "the index of an argument, from 0";
const SOME_SEATS = `a whole number from 1 to ${MAX_SEATS}`;

const filled = (what: string): v.GenericSchema<string> => v.pipe(v.string(what), v.nonEmpty(what));
const whole = (max: number, what: string): v.GenericSchema<number> =>
  v.pipe(v.number(what), v.integer(what), v.minValue(1, what), v.maxValue(max, what));
const listOf = (what: string): v.GenericSchema => v.optional(v.array(filled(what), "a list"));
const recordOf = (value: v.GenericSchema, key: v.GenericSchema<string> = v.string()): v.GenericSchema =>
  v.optional(v.pipe(RECORD, v.record(key, value)));

const entry = filled("the path of a file");
const env = recordOf(v.string('a string, such as "9000"'));
const index = v.pipe(v.number(AN_INDEX), v.integer(AN_INDEX), v.minValue(0, AN_INDEX));
const PARTS = {
  seats: v.object({ min: whole(MAX_SEATS, SOME_SEATS), max: whole(MAX_SEATS, SOME_SEATS) }, "{ min, max }"),
  server: v.object({ entry, env, cwd: v.optional(filled("the path of a folder")) }, '{ entry: "server.js" }'),
  client: v.object(
    {
      entry,
      platform: v.optional(v.picklist(["browser", "node"], '"browser" or "node"')),
      env,
      url: v.optional(
        v.custom((url) => /^https?:\/\//.test(`${url}`) && URL.canParse(`${url}`), "an http or https URL"),
      ),
    },
    '{ entry: "bot.js" }',
  ),
  step: v.object(
    {
      module: entry,
      export: v.pipe(
        v.string("a name"),
        v.regex(/^[\w$]+(?:\.[\w$]+)?$/, 'a name, such as "advance" or "Player.move"'),
      ),
      state: v.optional(v.union([v.literal("this"), index], `"this" or ${AN_INDEX}`)),
      input: v.optional(index),
      identify: v.optional(v.function("a function: ({ state, input, args, seat }) => ({ seat, input })")),
    },
    '{ module: "src/player.ts", export: "advance" }',
  ),
};

/** The shape of a config's `existing`. Each message completes "must be". */
export const EXISTING = v.object(
  {
    name: filled("a name"),
    ...PARTS,
    step: v.optional(PARTS.step),
    hosts: v.optional(
      v.array(v.pipe(v.string("a name"), v.regex(/^[\w.-]+$/, "a host name, with no scheme or port")), "a list"),
    ),
    ports: recordOf(whole(MAX_PORT, A_PORT)),
    stub: listOf("the name of a package, or the path of a file"),
    alias: recordOf(filled("the name of a package, or the path of a file")),
    include: listOf("the name of a package, or the path of a file"),
    define: recordOf(v.string('source text in a string, such as "false"')),
  } satisfies Record<keyof ExistingGame, v.GenericSchema>,
  "{ name, seats, server, client }",
);

/** Whether a config is for a game that already exists. */
export function isExisting(config: object): config is ExistingConfig {
  return (config as Partial<ExistingConfig>).existing !== undefined;
}

/** Refuses a misspelt key. Call it before the shapes are checked, which would only say that the right key is missing. */
export function refuseUnknownExistingKeys(existing: unknown): void {
  if (!isRecord(existing)) return;
  refuseUnknownKeys(existing, Object.keys(EXISTING.entries), "existing has no key");
  for (const [name, shape] of Object.entries(PARTS)) {
    const part = existing[name];
    if (isRecord(part)) refuseUnknownKeys(part, Object.keys(shape.entries), `existing.${name} has no key`);
  }
}

/** Checks what the shapes cannot. */
export function checkExisting({ existing: { seats, ports = {}, step }, settings }: ExistingConfig): void {
  if (step?.state === "this" && !step.export.includes("."))
    throw new UsageError('existing.step.state is "this", so its export must be a method, such as "Player.move".');
  if (step !== undefined && (step.state ?? 0) === (step.input ?? 1))
    throw new UsageError("existing.step has the same argument as its state and its input. Set state and input apart.");
  if (seats.min > seats.max) throw new UsageError(`existing.seats.min is ${seats.min}. It must be at most max.`);
  for (const port of Object.keys(ports)) {
    if (!/^[1-9]\d*$/.test(port) || Number(port) > MAX_PORT)
      throw new UsageError(`existing.ports has the key "${port}". Each key must be ${A_PORT}.`);
  }
  for (const [name, value] of Object.entries(settings ?? {})) {
    if (!v.is(JSON_VALUE, value))
      throw new UsageError(`settings.${name} must be JSON, so that a command can repeat it.`);
  }
}

const JSON_VALUE: v.GenericSchema = v.lazy(() =>
  v.union([
    v.null(),
    v.boolean(),
    v.pipe(v.number(), v.finite()),
    v.string(),
    v.array(JSON_VALUE),
    v.pipe(RECORD, v.record(v.string(), JSON_VALUE)),
  ]),
);

/** Every host name that leads to the server. */
export function hostsOf({ hosts = [], client }: ExistingGame): string[] {
  const urls = [client.url ?? "", ...Object.values(client.env ?? {})].filter((text) =>
    /^(?:http|ws)s?:\/\//i.test(text),
  );
  const named = urls.filter((url) => URL.canParse(url)).map((url) => new URL(url).hostname);
  return [...hosts.map((host) => host.toLowerCase()), ...named];
}
