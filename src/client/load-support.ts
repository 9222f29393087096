import type { Model } from "../game/model.js";
import type { ModeSupport } from "./view/presentation.js";

/** Loads what a game needs beyond plain `server` mode, so that a bundler can keep that code out of other games' way. */
export async function loadSupport(model: Model): Promise<ModeSupport | undefined> {
  const { hasPeers, isSelective, projectiles } = model;
  if (hasPeers) return (await import("./on-demand/peer-modes.js")).PEER_SUPPORT;
  if (isSelective || projectiles.length > 0) return (await import("./on-demand/shooter.js")).SHOOTER_SUPPORT;
  return undefined;
}
