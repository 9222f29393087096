import type { FollowerFactory } from "../../session/follower.js";
import { SnapshotFollower } from "../snapshot-follower.js";
import { ThingTable } from "./thing-table.js";

/** Follows a server that sends things one by one. */
export const followSelection: FollowerFactory = (...parts) => new SnapshotFollower(...parts, ThingTable);
