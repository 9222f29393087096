// What a page downloads when its game has a map, a set, a record, a union, bytes, an instance or an opaque object.

export { entitiesIn } from "../game/entity-lists.js";
export { seenAt } from "../game/seen.js";
// esbuild makes one file for each set of entry points that reach a module, and each file costs every page some hundred
// bytes. These lead to all that the supports of the modes share with every page, so that code stays in one piece.
export { CorrectionGauge } from "../netcode/correction-gauge.js";
export { InputCodec } from "../netcode/wire/input-codec.js";
export * from "../schema/kinds.js";
export { MoveRunner } from "../simulate/move-runner.js";
export { LiveObjects } from "../simulate/opaque/live-objects.js";
export { linkRecorded } from "../simulate/opaque/versions.js";
export { placeAsIn } from "../simulate/place-as-in.js";
export { Effects } from "./view/effects.js";
export { blankScene } from "./view/presentation.js";
