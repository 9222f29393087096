import type { FollowerFactory } from "../../session/follower.js";
import { SnapshotFollower } from "../snapshot-follower.js";
import { ThingTable } from "./thing-table.js";

/** Follows a server that sends selective snapshots, which carry each player and entity separately. */
export const followSelection: FollowerFactory = (...parts) => new SnapshotFollower(...parts, ThingTable);
