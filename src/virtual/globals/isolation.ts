import type { Machine } from "../core/machine.js";
import type { World } from "../core/world.js";
import { installBackstop } from "./backstop.js";
import { constructorsOf } from "./common.js";
import { Interceptor } from "./interceptor.js";
import { watchResources } from "./resource-watch.js";
import { keepSharedObjectsOpen, SharedObjects } from "./shared-objects.js";

const [RealDate, RealFunction] = [Date, Function];

/** The isolated worlds of this thread, which share one set of guards. */
const worlds = new Set<World>();
let running: World | undefined;
const interceptor = new Interceptor(() => running?.current);

/** Keeps a world's machines from the real computer and from each other. Returns the function that undoes it. */
export function isolate(world: World, { watchesResources }: { readonly watchesResources: boolean }): () => void {
  if (worlds.size === 0) {
    installBackstop(interceptor);
    keepSharedObjectsOpen(interceptor);
    for (const { prototype } of [RealDate, RealFunction]) interceptor.keep(prototype, "constructor");
    // Node keeps quiet about `new Buffer()` in a package, but takes a bundled one for the user's own code.
    interceptor.keep(process, "noDeprecation");
    Reflect.set(process, "noDeprecation", true);
  }
  worlds.add(world);
  const shared = new SharedObjects();
  const enter = (machine: Machine): void => {
    running = world;
    shared.switchTo(machine);
    // Programs compare `value.constructor` with their own `Date` and `Function`, and call it.
    const own = constructorsOf(machine);
    RealDate.prototype.constructor = own?.Date ?? RealDate;
    RealFunction.prototype.constructor = own?.Function ?? RealFunction;
  };
  const { onSwitch } = world;
  world.onSwitch = (next) => {
    onSwitch?.(next);
    enter(next);
  };
  if (world.current !== undefined) enter(world.current);
  const endWatch = watchesResources ? watchResources(world) : undefined;
  return () => {
    if (!worlds.delete(world)) return;
    endWatch?.();
    world.onSwitch = onSwitch;
    shared.restore();
    if (running === world) [running] = worlds;
    if (worlds.size === 0) interceptor.restore();
  };
}
