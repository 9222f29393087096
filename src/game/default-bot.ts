import { sample } from "../schema/sample.js";
import { nodeOf, type StructNode, schemaOf } from "../schema/t.js";
import type { Bot, ServerBot } from "./bot.js";
import { modelOf } from "./model.js";
import type { Game } from "./types.js";

/** How long, on average, a field keeps its value, a press waits for the next, and a command for the next. */
const HOLD_SEC = 0.5;
const PRESS_SEC = 0.75;
const COMMAND_SEC = 5;

/** A bot that knows only the schemas: it holds each field of the input for a while, and presses now and then. */
export function defaultBot(game: Game): Bot<Game> {
  const ops = modelOf(game).input;
  const { fields } = nodeOf(game.input) as StructNode;
  const commands = Object.entries(game.commands ?? {});
  const dt = 1 / game.tickRate;

  return ({ random }) => {
    const input = sample(game.input, random) as Record<string, unknown>;
    return ({ send }) => {
      ops.clearPresses(input);
      for (const { name, node } of fields) {
        // A sampled press is set half the time.
        const chance = node.kind === "press" ? (2 * dt) / PRESS_SEC : dt / HOLD_SEC;
        if (random() < chance) input[name] = sample(schemaOf(node), random);
      }
      for (const [name, schema] of commands) if (random() < dt / COMMAND_SEC) send(name, sample(schema, random));
      return input;
    };
  };
}

/** Sends each of a game's server commands now and then, with random data. */
export function defaultServerBot({ serverCommands = {}, tickRate }: Game): ServerBot<Game> {
  const commands = Object.entries(serverCommands);
  return ({ random }) =>
    ({ send }) => {
      for (const [name, schema] of commands)
        if (random() < 1 / tickRate / COMMAND_SEC) send(name, sample(schema, random));
    };
}
