// esbuild makes one file for each set of entry points that reach a module, and small files compress badly. So every
// module that a client loads on demand re-exports `connect`. All of them then reach all of a page's first load, which
// stays in one file.

import type { Model } from "../game/model.js";
import type { ModeSupport } from "./view/presentation.js";

/** Loads what a game needs beyond plain `server` mode, so that a bundler can keep that code out of other games' way. */
export async function loadSupport(model: Model): Promise<ModeSupport | undefined> {
  const { hasPeers, isSelective, projectiles } = model;
  if (hasPeers) return (await import("./peers/support.js")).PEER_SUPPORT;
  if (isSelective || projectiles.length > 0) return (await import("./view/shooter-support.js")).SHOOTER_SUPPORT;
  return undefined;
}
