import type { Controls } from "../../client/types.js";
import type { Renderer } from "../../client/view.js";
import type { Bot, BotSetup, BotView, ServerBot } from "../../game/bot.js";
import type {
  EventOf,
  EventSchemas,
  Game,
  GameSchemas,
  InputOf,
  JoinOf,
  SettingsOf,
  StateOf,
} from "../../game/types.js";
import type { Metrics } from "../../metrics/define.js";
import type { ProbeTypes } from "../../metrics/sampled-types.js";
import type { DeepReadonly } from "../../schema/t.js";
import type { Network } from "../../transport/simulated/network.js";
import type { AllowEntry } from "./allow.js";
import type { Budget, Guard, Matrix, Qualifies } from "./balance.js";
import type { ControlLabels } from "./control-labels.js";
import type { Detectors } from "./detectors.js";
import type { ExistingConfig } from "./existing.js";

export type { Bot, BotSetup, BotView };

/** Holds if it returns true or nothing. False or a thrown error breaks it, and so does a string, which says how. */
export type Invariant<G extends GameSchemas> = (
  state: DeepReadonly<StateOf<G>>,
  tick: { readonly previous: DeepReadonly<StateOf<G>>; readonly events: readonly EventOf<G>[] },
) => boolean | string | undefined;

type EventName<G> = keyof EventSchemas<G> & string;

/** A game, and how to exercise it. */
export interface Config<G extends GameSchemas = GameSchemas, Profile extends string = string> {
  readonly game: G;
  /** Default: a seeded bot derived from the input schema. */
  readonly bot?: Bot<NoInfer<G>, NoInfer<Profile>>;
  /** Sends the game's `serverCommands`. Default: random ones if there is no `bot`, and otherwise none. */
  readonly serverBot?: ServerBot<NoInfer<G>>;
  /** What a bot joins with. Default: a seeded value of the game's `join` schema. */
  readonly join?: (setup: BotSetup<NoInfer<Profile>>) => JoinOf<NoInfer<G>>;
  /** The kinds of bot, weakest first. Each seat of each match draws one. */
  readonly profiles?: readonly Profile[];
  /** The settings to play with, over the game's defaults. */
  readonly settings?: Partial<SettingsOf<NoInfer<G>>>;
  /** Events without which a run proves nothing: once in each cell, or in a share of each cell's matches. */
  readonly mustHappen?: readonly (
    | EventName<NoInfer<G>>
    | { readonly event: EventName<NoInfer<G>>; readonly matchesPct: number }
  )[];
  /** Checked on each confirmed tick. */
  readonly invariants?: Readonly<Record<string, Invariant<NoInfer<G>>>>;
  /** Draws the game. The lab runs it now and then on a blank canvas, to check that it changes nothing. */
  readonly renderer?: Renderer<NoInfer<G>>;
  /** Makes a person's input under `tickproof play`. Default: keys derived from the input schema. */
  readonly controls?: Controls<NoInfer<G>>;
  /** What the legend of `tickproof play` calls each field of the input. Default: its name and value. */
  readonly controlLabels?: ControlLabels<InputOf<NoInfer<G>>>;
  /** What `balance` measures: what `defineMetrics` returns. */
  readonly metrics?: Metrics<NoInfer<G>>;
  /** How the detectors read a player. */
  readonly detectors?: Detectors<NoInfer<G>>;
  readonly matrix?: Matrix<NoInfer<G>>;
  /** Line-ups of your own, beside those that `balance` makes: by name, a profile for each seat. */
  readonly lineups?: Readonly<Record<string, readonly NoInfer<Profile>[]>>;
  /** Which matches the project's metrics come from. Default: all that do not crash. */
  readonly qualifies?: Qualifies<NoInfer<G>>;
  /** By metric: how far it may move from a baseline. */
  readonly guards?: Readonly<Record<string, Guard>>;
  readonly budgets?: {
    /** By metric: the bounds that `balance` holds its value to. */
    readonly metrics?: Readonly<Record<string, Budget | readonly Budget[]>>;
    /** In what share of a player's snapshots `step` may correct one field: for all, or by field. Default: 50. */
    readonly correctedSnapshotsPct?: number | Readonly<Record<string, number>>;
  };
  /** Warnings that have been reviewed. A report lists them apart from its findings. */
  readonly allow?: readonly AllowEntry[];
  /** Networks of your own, by the name that `--network` takes. */
  readonly networks?: Readonly<Record<string, Network>>;
}

/** Types the default export of `tickproof.config.ts`, for a game that has its own server and netcode. */
export function defineConfig<T extends ProbeTypes = ProbeTypes>(config: ExistingConfig<NoInfer<T>>): ExistingConfig<T>;
/** Types the default export of `tickproof.config.ts`. The lab checks it when the project loads. */
export function defineConfig<G extends GameSchemas, const Profile extends string = "default">(
  config: Config<G, Profile>,
): Config<G, Profile>;
export function defineConfig(config: object): object {
  return config;
}

/** A config whose game's types are not known, as the lab handles it. */
export type LoadedConfig = Config<Game>;

/** The config of either kind of project. */
export type AnyConfig = LoadedConfig | ExistingConfig;
