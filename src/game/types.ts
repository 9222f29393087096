import type { DeepReadonly, Infer, Schema } from "../schema/t.js";
import type { EntitiesOf, Visibility } from "./visibility.js";

/** Schemas by name, as a game declares its events and commands. */
export type NamedSchemas = Readonly<Record<string, Schema>>;

/** The schemas of a game. Every `…Of<G>` type takes a game, or an object of just these. */
export interface GameSchemas {
  readonly input: Schema;
  readonly player: Schema;
  readonly world: Schema;
  readonly settings?: Schema | undefined;
  readonly join?: Schema | undefined;
  readonly commands?: NamedSchemas | undefined;
  readonly serverCommands?: NamedSchemas | undefined;
  readonly events?: NamedSchemas | undefined;
  readonly outcome?: Schema | undefined;
}

// Not exported, or a game's inferred type would need this name in a user's declaration files.
type Nothing = Record<never, never>;
type Declared<G, Key extends keyof GameSchemas, Otherwise> = Key extends keyof G
  ? [NonNullable<G[Key]>] extends [never]
    ? Otherwise
    : NonNullable<G[Key]>
  : Otherwise;
type ValueOf<S> = S extends Schema ? Infer<S> : never;
/** Applied to each member of a union. */
type WithoutId<Entity> = Entity extends unknown ? Omit<Entity, "id"> : never;
export type EventSchemas<G> = Declared<G, "events", Nothing>;
export type CommandSchemas<G> = Declared<G, "commands", Nothing>;
export type ServerCommandSchemas<G> = Declared<G, "serverCommands", Nothing>;
/** The data argument, which may be left out where there is nothing to say. */
type DataArgument<Data> = Nothing extends Data ? [data?: DeepReadonly<Data>] : [data: DeepReadonly<Data>];
/** A function that takes one of these names and the data of its schema. */
export type Sender<Named, Result = void> = <Name extends keyof Named & string>(
  name: Name,
  ...data: DataArgument<ValueOf<Named[Name]>>
) => Result;

/** One input of the game. */
export type InputOf<G extends GameSchemas> = Infer<G["input"]>;
/** One player, with the seat. */
export type PlayerOf<G extends GameSchemas> = Infer<G["player"]> & { readonly seat: number };
/** Everything that is simulated. `players` is in seat order, and has no holes for empty seats. */
export type StateOf<G extends GameSchemas> = WorldAndPlayers<Infer<G["world"]>, PlayerOf<G>>;
interface WorldAndPlayers<World, Player> {
  world: World;
  players: Player[];
}
/** The settings of a match. */
export type SettingsOf<G extends GameSchemas> = ValueOf<Declared<G, "settings", Schema<Nothing>>>;
/** What a player joins with. */
export type JoinOf<G extends GameSchemas> = ValueOf<Declared<G, "join", Schema<Nothing>>>;
/** What `ctx.end` is given. */
export type OutcomeOf<G extends GameSchemas> = ValueOf<Declared<G, "outcome", Schema<Nothing>>>;

type MessageOf<Named, More> = {
  [Name in keyof Named & string]: { readonly name: Name; readonly data: DeepReadonly<ValueOf<Named[Name]>> } & More;
}[keyof Named & string];

/** One emitted event. `seat` is the player whose `move`, `spawn` or `leave` emitted it, and null for the other rules. */
export type EventOf<G extends GameSchemas> = MessageOf<
  EventSchemas<G>,
  { readonly seat: number | null; readonly tick: number }
>;

/** One command, with the seat that sent it. `seat` is null for one of `serverCommands`, which only the server can send. */
export type CommandOf<G extends GameSchemas> =
  MessageOf<CommandSchemas<G>, { readonly seat: number }> | MessageOf<ServerCommandSchemas<G>, { readonly seat: null }>;

interface RuleContext<Settings, Events> {
  /** The length of a tick, in seconds. */
  readonly dt: number;
  readonly settings: DeepReadonly<Settings>;
  /** A number in [0, 1) that is the same on every machine that runs this call. */
  readonly random: () => number;
  readonly emit: Sender<Events>;
  /**
   * Adds an entity to a `t.entities` list and returns its id. What `move` adds to the world appears before this
   * tick's `step`, which owns it from then on.
   */
  readonly create: <Entity extends { readonly id: number }>(
    list: readonly Entity[],
    fields: NoInfer<DeepReadonly<WithoutId<Entity>>>,
  ) => number;
  /** Says that a player or an entity jumped in this call, so that no client draws it anywhere in between. */
  readonly teleport: (subject: { readonly seat: number } | { readonly id: number }) => void;
}

interface StepExtras<Events, Command, Outcome, State> {
  /** The tick being run. The first is 1. */
  readonly tick: number;
  /** What this tick's moves emitted, in order. */
  readonly events: readonly MessageOf<Events, { readonly seat: number; readonly tick: number }>[];
  /** The commands that arrived for this tick, in order: the players', then the server's. */
  readonly commands: readonly Command[];
  /**
   * The state as a seat had it on screen: when it gave the input that emitted one of `events`, or else its newest.
   * Its own player is as that move left it. Without `netcode.maxRewindMs`, the rest is as the previous tick ended.
   */
  readonly seenBy: (who: number | { readonly seat: number }) => DeepReadonly<State>;
  /** Makes this tick the last of the match. */
  readonly end: (...outcome: DataArgument<Outcome>) => void;
}

/** What every rule is handed. Its functions may be destructured, and work only while the rule runs. */
export type Context<G extends GameSchemas> = RuleContext<SettingsOf<G>, EventSchemas<G>>;

/** What `spawn` is handed. */
export type SpawnContext<G extends GameSchemas> = Context<G> & { readonly join: DeepReadonly<JoinOf<G>> };

/** What `step` is handed. */
export type StepContext<G extends GameSchemas> = Context<G> &
  StepExtras<EventSchemas<G>, CommandOf<G>, OutcomeOf<G>, StateOf<G>>;

type FlightContext<G extends GameSchemas> = Pick<Context<G>, "dt" | "settings">;

/** Flies one entity for a tick, and returns false to remove it. */
type Fly<G extends GameSchemas, Entity> = (
  projectile: Entity,
  state: DeepReadonly<StateOf<G>>,
  ctx: FlightContext<G>,
  // biome-ignore lint/suspicious/noConfusingVoidType: a rule that never removes anything returns nothing
) => boolean | void;

/** By the path of a `t.entities` list of the world: how its entities move. */
type Projectiles<G extends GameSchemas> = {
  readonly [Path in keyof EntitiesOf<G>]?:
    | Fly<G, EntitiesOf<G>[Path]>
    | {
        readonly fly: Fly<G, EntitiesOf<G>[Path]>;
        /** Moves a player along, if it rides `from`. `to` is the same entity at another time, not always a tick later. */
        readonly carry?: (
          player: PlayerOf<G>,
          from: DeepReadonly<EntitiesOf<G>[Path]>,
          to: DeepReadonly<EntitiesOf<G>[Path]>,
          ctx: FlightContext<G>,
        ) => void;
        /** Whether `step` will remove an entity that has just flown here. A client predicts it no further. */
        readonly isSpent?: (
          projectile: DeepReadonly<EntitiesOf<G>[Path]>,
          state: DeepReadonly<StateOf<G>>,
          ctx: FlightContext<G>,
        ) => boolean;
      };
};

/** Who simulates: the server, every peer from confirmed inputs, or every peer ahead of them. */
export type Mode = "server" | "lockstep" | "rollback";

/** How a game is networked. Both ends must agree on it, so it is part of the game. */
export interface NetcodeOptions {
  /** Who simulates. Default: "server". */
  readonly mode?: Mode;
  /** How many earlier unacknowledged inputs a packet repeats. Default: all that fit. */
  readonly inputRedundancy?: number;
  /** How many inputs of one player the server holds. Default: more than it ever lets wait. */
  readonly inputQueueLimit?: number;
  /** Between peers, the ticks from an input to its showing. Default: "auto", which adapts to the round trip. */
  readonly inputDelayTicks?: number | "auto";
  /** In `rollback`, how far a peer may run ahead of the confirmed tick. Default: 200 ms of ticks. */
  readonly maxRollbackTicks?: number;
  /** In `server` mode, snapshots a second. Default: 20, or the tick rate if that is lower. */
  readonly snapshotRate?: number;
  /** How long a disconnected player keeps the seat. Default: 60,000. */
  readonly graceMs?: number;
  /** In `server` mode, how far back `ctx.seenBy` may look. It must cover a round trip and the drawing delay. Default: 0. */
  readonly maxRewindMs?: number;
  /** In `server` mode, the most that one client is sent. Default: no limit, or with `visibility` a full packet for each snapshot. */
  readonly maxBytesPerSec?: number;
  /** In `server` mode, whether other players are drawn between snapshots, or run forward on their last input. Default: "interpolate". */
  readonly remotes?: "interpolate" | "predict";
}

/** The rules of a game, and what else it declares beside its schemas. */
export interface GameRules<G extends GameSchemas> {
  readonly name: string;
  /** Change it when the rules change: a server refuses a client of another version. */
  readonly version?: string | number;
  /** Ticks a second. */
  readonly tickRate: number;
  readonly seats: { readonly min: number; readonly max: number };
  readonly netcode?: NetcodeOptions;
  /** What each seat is sent, in `server` mode. Default: everything. */
  readonly visibility?: Visibility<G>;
  /** Entities that fly by themselves, just before each `step`. A client predicts all but those of other players' moves. */
  readonly projectiles?: Projectiles<G>;
  /** The settings of a match that names none. */
  readonly defaultSettings?: Partial<SettingsOf<G>>;
  /** Returns the world of a new match. */
  setup(ctx: Context<G>): Infer<G["world"]>;
  /** Returns a joining player. It may also write to the state, which does not hold that player yet. */
  spawn(seat: number, state: StateOf<G>, ctx: SpawnContext<G>): Infer<G["player"]>;
  /** Applies one input to one player. `state` is as the previous tick ended. */
  move(player: PlayerOf<G>, input: DeepReadonly<InputOf<G>>, state: DeepReadonly<StateOf<G>>, ctx: Context<G>): void;
  /** Runs once a tick, after the moves, and may write anything. */
  step?(state: StateOf<G>, ctx: StepContext<G>): void;
  /** Runs just before a player is taken out of the state, and may write anything. */
  leave?(player: PlayerOf<G>, state: StateOf<G>, ctx: Context<G>): void;
  /** Returns the substitute for a missing input. Its presses are cleared. */
  idle?(lastInput: DeepReadonly<InputOf<G>>): InputOf<G>;
  /** Measures a correction. Default: the distance over the player's fixed-point, float and angle fields. */
  correctionSize?(seen: DeepReadonly<PlayerOf<G>>, settled: DeepReadonly<PlayerOf<G>>): number;
}

/** What `defineGame` returns. */
export type Game<G extends GameSchemas = GameSchemas> = G & GameRules<G>;
