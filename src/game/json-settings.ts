import { nodeOf } from "../schema/node.js";
import { readJson } from "./json-form.js";
import type { Model } from "./model.js";

/** `model.resolveSettings` for layers that may have come as JSON: from a command line, a file or a client. */
export function resolveJsonSettings(model: Model, ...layers: unknown[]): unknown {
  const { settings } = model.game;
  return model.resolveSettings(...layers.map((layer) => (settings ? readJson(nodeOf(settings), layer) : layer)));
}
