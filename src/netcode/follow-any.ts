import { followPeers } from "./peers/peer-follower.js";
import type { FollowerFactory } from "./session/follower.js";
import { followSelection } from "./snapshots/selective/follow-selection.js";

/** The `follow` of a `ClientEnd` for any game, where the size of the code does not matter. */
export const followAny: FollowerFactory = (end, model, ...rest) =>
  (model.hasPeers ? followPeers : followSelection)(end, model, ...rest);
