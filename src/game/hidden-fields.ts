import { nodeOf, type SchemaNode } from "../schema/t.js";
import { nodesIn } from "../schema/walk.js";
import type { Game } from "./types.js";

/** Whether a schema has a `t.ownerOnly` anywhere but inside the nodes `except`. */
export function hasOwnerOnly(node: SchemaNode, except: readonly SchemaNode[] = []): boolean {
  return nodesIn(node, (each) => !except.includes(each)).some((each) => each.ownerOnly);
}

function hasServerOnly(node: SchemaNode): boolean {
  return nodesIn(node).some((each) => each.kind === "serverOnly");
}

function schemasOf({ input, player, world, settings, join, outcome, events = {}, commands = {} }: Game): SchemaNode[] {
  const schemas = [input, player, world, settings, join, outcome, ...Object.values(events), ...Object.values(commands)];
  return schemas.flatMap((schema) => (schema === undefined ? [] : nodeOf(schema)));
}

/** Whether a game marks anything as `t.serverOnly`. */
export function hasServerOnlyParts(game: Game): boolean {
  return schemasOf(game).some(hasServerOnly);
}

/** Whether a game asks, in any way and in any of its schemas, that something be kept from a client. */
export function hasSecrets(game: Game): boolean {
  return game.visibility !== undefined || schemasOf(game).some((node) => hasServerOnly(node) || hasOwnerOnly(node));
}

/** Whether a game keeps anything from some seats that it sends to others. */
export function showsSeatsDifferently(game: Game): boolean {
  const schemas = [game.player, game.world, game.input, ...Object.values(game.events ?? {})];
  return game.visibility !== undefined || schemas.some((schema) => hasOwnerOnly(nodeOf(schema)));
}
