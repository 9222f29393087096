import type { DeepReadonly } from "../schema/t.js";
import type {
  CommandSchemas,
  EventOf,
  GameSchemas,
  InputOf,
  PlayerOf,
  Sender,
  ServerCommandSchemas,
  StateOf,
} from "./types.js";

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

/** What the server's bot sees after a tick. `state` is reused, so copy what you want to remember. */
export interface ServerBotView<G extends GameSchemas> {
  /** The whole state, with what is hidden from clients. */
  readonly state: DeepReadonly<StateOf<G>>;
  readonly events: readonly EventOf<G>[];
  readonly tick: number;
  /** Sends one of the game's `serverCommands` to the next tick, as `room.send` does. */
  readonly send: Sender<ServerCommandSchemas<G>>;
}

/** Stands in for a host's own code in one match, and returns the function that is called after each tick. */
export type ServerBot<G extends GameSchemas> = (setup: Pick<BotSetup, "random">) => (view: ServerBotView<G>) => void;
