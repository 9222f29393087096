import type { Schema } from "../schema/t.js";
import { modelOf } from "./model.js";
import type { Game, GameRules, GameSchemas, NamedSchemas } from "./types.js";

type Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome> = {
  readonly input: Input;
  readonly player: Player;
  readonly world: World;
  readonly settings?: Settings;
  readonly join?: Join;
  readonly commands?: Commands;
  readonly events?: Events;
  readonly outcome?: Outcome;
};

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
>(
  definition: Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome> &
    NoInfer<GameRules<Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome>>>,
): Game<Schemas<Input, Player, World, Settings, Join, Commands, Events, Outcome>> {
  modelOf(definition as GameSchemas);
  return definition;
}
