import type { Schema } from "../schema/t.js";
import { modelOf } from "./model.js";
import type { Game, GameRules, GameSchemas, NamedSchemas } from "./types.js";

type Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome, ServerCommands> = {
  readonly input: Input;
  readonly player: Player;
  readonly world: World;
  readonly settings?: Settings;
  readonly join?: Join;
  readonly commands?: Commands;
  readonly serverCommands?: ServerCommands;
  readonly events?: Events;
  readonly outcome?: Outcome;
};

type Literals = "" | Literals[] | Set<never> | Map<"", Literals> | { [name: string]: Literals };
/**
 * Accepts any rules. One with no parameters is typed before the schemas are inferred, and this keeps its `"rest"` from
 * widening to `string`, and its `new Set()` from becoming a `Set<unknown>`.
 */
type LiteralResults = Record<"setup" | "spawn", (...args: never[]) => Literals | NonNullable<unknown>>;

/** Declares a game: its schemas and its rules. Throws at once if anything in it is wrong. */
export function defineGame<
  Input extends Schema,
  Player extends Schema,
  World extends Schema,
  Settings extends Schema = Schema<Record<never, never>>,
  Join extends Schema = Schema<Record<never, never>>,
  Commands extends NamedSchemas = Record<never, never>,
  Events extends NamedSchemas = Record<never, never>,
  Outcome extends Schema = Schema<Record<never, never>>,
  ServerCommands extends NamedSchemas = Record<never, never>,
>(
  definition: Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome, ServerCommands> &
    NoInfer<GameRules<Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome, ServerCommands>>> &
    LiteralResults,
): Game<Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome, ServerCommands>> {
  modelOf(definition as GameSchemas);
  return definition;
}
