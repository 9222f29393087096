import type { Model } from "../game/model.js";
import { loadGenerator } from "../schema/kinds-support.js";
import { nodeOf } from "../schema/node.js";
import type { ModeSupport } from "./view/presentation.js";

/** A page whose state can hold no more values than this does without the code generator. */
const MAX_LOOPED_VALUES = 2000;

/** Loads the code generator for a page that simulates more than its own player, or whose state can be large. */
export async function loadGeneratorFor({ hasPeers, netcode, stateSchema }: Model, mayHost?: boolean): Promise<void> {
  if (mayHost || hasPeers || netcode.remotes === "predict" || nodeOf(stateSchema).values > MAX_LOOPED_VALUES)
    await loadGenerator(() => import("./on-demand/generator.js"));
}

/** Loads what a game needs beyond plain `server` mode, so that a bundler can keep that code out of other games' way. */
export async function loadSupport(model: Model): Promise<ModeSupport | undefined> {
  const { hasPeers, isSelective, projectiles } = model;
  if (hasPeers) return (await import("./on-demand/peer-modes.js")).PEER_SUPPORT;
  if (isSelective || projectiles.length > 0) return (await import("./on-demand/shooter.js")).SHOOTER_SUPPORT;
  return undefined;
}
