// What a page downloads when its game has a map, a set, a record, a union, bytes, an instance or an opaque object.

export * from "../../schema/kinds.js";
export { LiveObjects } from "../../simulate/opaque/live-objects.js";
export { linkRecorded } from "../../simulate/opaque/versions.js";
export * from "./first-load.js";
