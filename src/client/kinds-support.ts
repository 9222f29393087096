// What a page downloads when its game has a map, a set, a record, a union, bytes, an instance or an opaque object.

export * from "../schema/kinds.js";
export { LiveObjects } from "../simulate/opaque/live-objects.js";
export { linkRecorded } from "../simulate/opaque/versions.js";

// Keeps a page's first load in one file: see load-support.ts.
export { connect } from "./connect.js";
