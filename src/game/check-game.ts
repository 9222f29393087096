import { didYouMean } from "../schema/nearest.js";
import { nodeOf } from "../schema/t.js";
import { checkDefinition } from "./check-definition.js";
import { checkFunction, fieldsOf, refuse } from "./check-fields.js";
import { checkSizes } from "./check-sizes.js";
import { entityListsOf } from "./entity-lists.js";
import { checkVisibility } from "./sight/check-visibility.js";
import type { Game } from "./types.js";

function checkProjectiles({ projectiles = {}, world }: Game): void {
  const names = entityListsOf(nodeOf(world)).map(({ name }) => name);
  for (const [name, rule] of Object.entries(fieldsOf("projectiles", projectiles))) {
    if (!names.includes(name)) {
      const hint = didYouMean(name, names) || " Name one that structs alone lead to.";
      refuse(`projectiles names "${name}", which is no t.entities list of the world.${hint}`);
    }
    checkFunction(`projectiles.${name}`, rule);
  }
}

/** Throws a message with the cause and the fix unless every part of a game's definition is well formed. */
export function checkGame(game: Game): void {
  checkDefinition(game);
  checkSizes(game);
  checkVisibility(game);
  checkProjectiles(game);
}
