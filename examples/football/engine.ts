import { init, SerializationPipeline, World } from "@dimforge/rapier2d-deterministic-compat";
import { t } from "tickproof";

// Rules cannot wait, so the WebAssembly is made ready while the game's modules load.
await init();

/** As `World.restoreSnapshot`, which leaves two helper objects in WebAssembly memory until the garbage collector runs. */
function load(bytes: Uint8Array): World {
  const pipeline = new SerializationPipeline();
  const parts = pipeline.raw.deserializeAll(bytes);
  pipeline.free();
  if (parts === undefined) throw new Error("These bytes are not a Rapier world.");
  const physics = World.fromRaw(parts);
  parts.free();
  return physics;
}

/** A Rapier world as a field of the state. */
export const rapierWorld = t.opaque({
  save: (physics: World) => physics.takeSnapshot(),
  load,
  free: (physics: World) => physics.free(),
});
