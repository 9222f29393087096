import { compile } from "../schema/compile.js";
import { type Schema, SchemaError, seated, t, withSeat } from "../schema/t.js";
import { refuse } from "./check-fields.js";
import type { Game } from "./types.js";

/** Each of these travels in a packet that cannot be refused or put off, so its largest value has to fit. */
const MAX_BYTES = { input: 16 * 1024, join: 16 * 1024, settings: 1024 * 1024 } as const;

function checkState({ world, player, seats }: Game): void {
  withSeat(player);
  try {
    t.struct({ world, players: seated(player as Schema<object>, seats.max) });
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    const cause = error.message.slice(error.message.indexOf(":") + 2);
    refuse(`the state { world, players } is one schema, with room for ${seats.max} players, and ${cause}`);
  }
}

/** Throws unless schemas that are each within their own limits also fit a state and a packet. */
export function checkSizes(game: Game): void {
  checkState(game);
  for (const [name, limit] of Object.entries(MAX_BYTES)) {
    const schema = game[name as keyof typeof MAX_BYTES];
    const bytes = schema === undefined ? 0 : Math.ceil(compile(schema).maxBits / 8);
    if (bytes > limit) refuse(`${name} can take ${bytes} bytes, and the limit is ${limit}. Lower a length in it.`);
  }
}
