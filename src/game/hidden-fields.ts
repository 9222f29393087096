import { nodeOf, type Schema, type SchemaNode } from "../schema/t.js";
import { nodesIn } from "../schema/walk.js";
import type { Game } from "./types.js";

/** Whether a schema has a `t.ownerOnly` anywhere. */
export function hasOwnerOnly(node: SchemaNode): boolean {
  return nodesIn(node).some((each) => each.ownerOnly);
}

/** Every node of every schema of a game. */
export function allNodesOf(game: Game): SchemaNode[] {
  const { input, player, world, settings, join, outcome, events = {}, commands = {}, serverCommands = {} } = game;
  const messages = [events, commands, serverCommands].flatMap(Object.values<Schema>);
  const schemas = [input, player, world, settings, join, outcome, ...messages];
  return schemas.flatMap((schema) => (schema === undefined ? [] : nodesIn(nodeOf(schema))));
}

/** Whether a game has anything that `server` mode sends to no client: a `t.serverOnly`, or a server command. */
export function hasServerOnlyParts(game: Game): boolean {
  return (
    Object.keys(game.serverCommands ?? {}).length > 0 || allNodesOf(game).some((node) => node.kind === "serverOnly")
  );
}

/** Whether a game asks, in any way and in any of its schemas, that something be kept from a client. */
export function hasSecrets(game: Game): boolean {
  return game.visibility !== undefined || allNodesOf(game).some((node) => node.kind === "serverOnly" || node.ownerOnly);
}

/** Whether a game keeps anything from some seats that it sends to others. */
export function showsSeatsDifferently(game: Game): boolean {
  const schemas = [game.player, game.world, game.input, ...Object.values(game.events ?? {})];
  return game.visibility !== undefined || schemas.some((schema) => hasOwnerOnly(nodeOf(schema)));
}
