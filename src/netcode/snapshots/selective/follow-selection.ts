import type { FollowerFactory } from "../../session/follower.js";
import { PredictedWorld } from "../../session/predicted-world.js";
import { SnapshotFollower } from "../snapshot-follower.js";
import { WholeSource } from "../whole-source.js";
import { ThingTable } from "./thing-table.js";

/** Follows a server, also with projectiles or with selective snapshots, which carry each player and entity separately. */
export const followSelection: FollowerFactory = (end, model, listener, observer) =>
  new SnapshotFollower(
    end,
    model,
    listener,
    observer,
    model.isSelective ? ThingTable : WholeSource,
    model.projectiles.length > 0 ? PredictedWorld : undefined,
  );
