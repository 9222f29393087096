import * as v from "valibot";
import { resolveJsonSettings } from "../../game/json-settings.js";
import { isGame, modelOf } from "../../game/model.js";
import { isMetrics } from "../../metrics/define.js";
import { checkConfigShape, RECORD } from "../../node/check-shape.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, refuseUnknownKeys, show } from "../../node/values.js";
import { nodeOf } from "../../schema/node.js";
import { didYouMean } from "../../text/nearest.js";
import { checkNetwork, NETWORKS } from "../../transport/simulated/network.js";
import { ALLOW, refuseWrongAllowEntries } from "./allow.js";
import { BALANCE_KEYS, checkBalanceConfig, METRIC_BUDGETS } from "./balance.js";
import type { AnyConfig, LoadedConfig } from "./config.js";
import { checkControlLabels } from "./control-labels.js";
import { checkDetectors } from "./detectors.js";
import { checkExisting, EXISTING, type ExistingConfig, refuseUnknownExistingKeys, WARNINGS } from "./existing.js";
import { outlineOf } from "./outline.js";

const A_SHARE = "a number above 0, up to 100";
const pct = v.pipe(v.number(A_SHARE), v.gtValue(0, A_SHARE), v.maxValue(100, A_SHARE));
const share = v.object(
  {
    event: v.string("the name of an event"),
    matchesPct: pct,
  },
  "an event's name, or { event, matchesPct }",
);

/** Every key of a config. Each message completes "must be". */
const KEYS = {
  game: v.custom(isGame, "what defineGame({ … }) returns"),
  bot: v.optional(v.function("a function: (setup) => (view) => input")),
  serverBot: v.optional(v.function("a function: (setup) => (view) => void")),
  join: v.optional(v.function("a function: (setup) => what the bot joins with")),
  profiles: v.optional(
    v.pipe(
      v.array(v.pipe(v.string("a name"), v.nonEmpty("a name")), "a list of names"),
      v.nonEmpty("a list of at least one name"),
      v.check((names) => new Set(names).size === names.length, "a list with no name twice"),
    ),
  ),
  settings: v.optional(RECORD),
  mustHappen: v.optional(
    v.array(
      v.lazy((entry) => (typeof entry === "string" ? v.string() : share)),
      "a list of event names",
    ),
  ),
  invariants: v.optional(v.pipe(RECORD, v.record(v.string(), v.function("a function of the state")))),
  renderer: v.optional(v.function("a function: (canvas) => (view) => void")),
  controls: v.optional(v.function("a function: (keys, self) => input")),
  controlLabels: v.optional(RECORD),
  budgets: v.optional(
    v.pipe(
      RECORD,
      v.object({
        metrics: METRIC_BUDGETS,
        correctedSnapshotsPct: v.optional(v.lazy((given) => (isRecord(given) ? v.record(v.string(), pct) : pct))),
      }),
    ),
  ),
  allow: ALLOW,
  networks: v.optional(RECORD),
  metrics: v.optional(v.custom(isMetrics, "what defineMetrics(game, …) returns")),
  detectors: v.optional(RECORD),
  ...BALANCE_KEYS,
} satisfies Record<keyof LoadedConfig, v.GenericSchema>;

const EXISTING_KEYS = {
  existing: EXISTING,
  profiles: KEYS.profiles,
  settings: KEYS.settings,
  mustHappen: KEYS.mustHappen,
  allow: ALLOW,
  networks: KEYS.networks,
  failOn: v.optional(v.array(v.picklist(WARNINGS, `one of ${WARNINGS.join(", ")}`), "a list of kinds of warning")),
  metrics: v.optional(v.function("a function: (m) => ({ category: { name: … } })")),
  detectors: KEYS.detectors,
  budgets: v.optional(v.pipe(RECORD, v.object({ metrics: METRIC_BUDGETS }))),
  ...BALANCE_KEYS,
} satisfies Record<keyof ExistingConfig, v.GenericSchema>;

/** Limits the networks, because each adds a row to the report and matches to every check. */
const MAX_NETWORKS = 256;

/** The networks that every project has. `chaos` is drawn from each match's seed. */
export const BUILT_IN_NETWORKS: readonly string[] = [...Object.keys(NETWORKS), "chaos"];

const EXAMPLE = "export default defineConfig({ game })";

/** Throws at the first thing that is wrong with a config file's default export. */
export function checkConfig(config: unknown): asserts config is AnyConfig {
  if (config === undefined) throw new UsageError(`There is no default export. Add: ${EXAMPLE}`);
  if (isGame(config)) throw new UsageError(`The default export is a game, not a config. Write: ${EXAMPLE}`);
  if (!isRecord(config)) throw new UsageError(`The default export is ${show(config)}. Write: ${EXAMPLE}`);
  refuseUnknownKeys(
    config,
    ["existing", ...(config.existing ? ["failOn"] : []), ...Object.keys(KEYS)],
    "The config has no key",
  );
  for (const entry of Array.isArray(config.mustHappen) ? config.mustHappen : []) {
    if (isRecord(entry)) refuseUnknownKeys(entry, Object.keys(share.entries), "An entry of mustHappen has no key");
  }
  refuseWrongAllowEntries(config.allow);
  if (config.existing !== undefined) {
    checkExistingConfig(config);
    return;
  }
  if (config.game === undefined) throw new UsageError(`The config has no game. Write: ${EXAMPLE}`);
  checkConfigShape(v.object(KEYS), config);
  checkAgainstGame(config as unknown as LoadedConfig);
  const { game } = config as unknown as LoadedConfig;
  checkControlLabels(config.controlLabels, nodeOf(game.input));
  checkBalanceConfig(config as unknown as LoadedConfig, {
    seats: game.seats,
    resolveSettings: (settings) => resolveJsonSettings(modelOf(game), settings),
  });
  if (config.detectors !== undefined) checkDetectors(config.detectors);
}

function checkExistingConfig(config: Record<string, unknown>): void {
  const stray = Object.keys(config).find((key) => !(key in EXISTING_KEYS) && config[key] !== undefined);
  if (stray === "game") throw new UsageError("The config has both game and existing. Keep one of them.");
  if (stray !== undefined) {
    throw new UsageError(
      `${stray} is for a config with game. Remove it: an existing game plays in its client's entry, and reports through tickproof/probe.`,
    );
  }
  refuseUnknownExistingKeys(config.existing);
  checkConfigShape(v.object(EXISTING_KEYS), config);
  checkExisting(config as unknown as ExistingConfig);
  checkNetworks(config.networks ?? {});
  refuseUnknownKeys(config.budgets ?? {}, ["metrics"], "An existing game's budgets has no key");
  checkBalanceConfig(config as unknown as ExistingConfig, outlineOf(config as unknown as ExistingConfig));
  if (config.detectors !== undefined) checkDetectors(config.detectors);
}

function checkAgainstGame({ game, settings, mustHappen = [], networks = {}, budgets = {} }: LoadedConfig): void {
  refuseUnknownKeys(budgets, ["correctedSnapshotsPct", "metrics"], "budgets has no key");
  if (isRecord(budgets.correctedSnapshotsPct)) {
    const fields = Object.keys(modelOf(game).player.create());
    refuseUnknownKeys(budgets.correctedSnapshotsPct, fields, "budgets.correctedSnapshotsPct: the player has no field");
  }
  const events = Object.keys(game.events ?? {});
  for (const entry of mustHappen as readonly (string | { event: string })[]) {
    const event = typeof entry === "string" ? entry : entry.event;
    if (events.includes(event)) continue;
    const declared = events.length === 0 ? " The game declares no events." : ` It has ${events.join(", ")}.`;
    const hint = didYouMean(event, events) || declared;
    throw new UsageError(`mustHappen names ${show(event)}, which is not one of the game's events.${hint}`);
  }
  checkNetworks(networks);
  // Settings that are left to --settings are only missed once the plan is made.
  if (settings !== undefined) resolveJsonSettings(modelOf(game), settings);
}

function checkNetworks(networks: object): void {
  const { length } = Object.keys(networks);
  if (length > MAX_NETWORKS) throw new UsageError(`networks has ${length} entries. Keep at most ${MAX_NETWORKS}.`);
  for (const [name, network] of Object.entries(networks)) {
    // What is slow depends on the game, so a project may define that one for itself.
    if (BUILT_IN_NETWORKS.includes(name) && name !== "slow") {
      throw new UsageError(`networks.${name} has the name of a built-in network. Give it another.`);
    }
    if (name === "" || name.includes(",") || name !== name.trim()) {
      throw new UsageError(`--network could not name ${show(name)}. Use a name with no comma or outer space.`);
    }
    checkNetwork(name, network);
  }
}
