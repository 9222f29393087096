import type { Renderer } from "../client/view.js";
import type {
  CommandSchemas,
  EventOf,
  EventSchemas,
  Game,
  GameSchemas,
  InputOf,
  JoinOf,
  PlayerOf,
  Sender,
  SettingsOf,
  StateOf,
} from "../game/types.js";
import type { DeepReadonly } from "../schema/t.js";
import type { Network } from "../transport/network.js";

/** What a bot is told when it takes a seat. */
export interface BotSetup<Profile extends string = string> {
  readonly seat: number;
  /** One of the project's `profiles`, or "default" if it has none. */
  readonly profile: Profile;
  /** Seeded, so that a match can be repeated. */
  readonly random: () => number;
}

/** What one client sees. Its objects are reused, so copy what you want to remember. */
export interface BotView<G extends GameSchemas> {
  /** The bot's own player, as predicted. */
  readonly self: DeepReadonly<PlayerOf<G>>;
  /** The newest snapshot. */
  readonly state: DeepReadonly<StateOf<G>>;
  /** The confirmed events since the last call. */
  readonly events: readonly EventOf<G>[];
  /** The client's own tick: one more with each call, and a jump ahead only after a long pause. */
  readonly tick: number;
  /** Sends a command. */
  readonly send: Sender<CommandSchemas<G>>;
}

/** Takes a seat, and returns the function that is asked for each input. */
export type Bot<G extends GameSchemas, Profile extends string = string> = (
  setup: BotSetup<Profile>,
) => (view: BotView<G>) => InputOf<G>;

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
  readonly budgets?: {
    /** In what share of a player's snapshots `step` may correct one field: for all, or by field. Default: 50. */
    readonly correctedSnapshotsPct?: number | Readonly<Record<string, number>>;
  };
  /** Networks of your own, by the name that `--network` takes. */
  readonly networks?: Readonly<Record<string, Network>>;
}

/** Types the default export of `tickproof.config.ts`. The lab checks it when the project loads. */
export function defineConfig<G extends GameSchemas, const Profile extends string = "default">(
  config: Config<G, Profile>,
): Config<G, Profile> {
  return config;
}

/** A config whose game's types are not known, as the lab handles it. */
export type LoadedConfig = Config<Game>;
