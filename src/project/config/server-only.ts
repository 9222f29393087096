import type { Game } from "../../game/types.js";
import { nodeOf, type SchemaNode } from "../../schema/t.js";
import { childrenOf } from "../../schema/walk.js";

/** The paths of a game's server-only fields, such as "world.deck", "players.hand" and "events.dealt". */
export function serverOnlyPaths(game: Game): string[] {
  const { world, player, input, settings, outcome, events, commands, serverCommands } = game;
  const within = (node: SchemaNode, path: string): string[] => {
    if (node.kind === "serverOnly") return [path];
    if (node.kind === "struct") return node.fields.flatMap((field) => within(field.node, `${path}.${field.name}`));
    return childrenOf(node).flatMap((child) => within(child, path));
  };
  const messages = Object.entries({ events, commands, serverCommands }).flatMap(([kind, schemas = {}]) =>
    Object.entries(schemas).map(([name, schema]) => [`${kind}.${name}`, schema] as const),
  );
  return [...Object.entries({ world, players: player, input, settings, outcome }), ...messages].flatMap(
    ([path, schema]) => (schema === undefined ? [] : within(nodeOf(schema), path)),
  );
}
