// Checked by `npm run typecheck`, and never run.
import { type DeepReadonly, defineGame, type Infer, t } from "tickproof";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(proof: Same<A, B>): void;

class Vec {
  x = 0;
  plus(other: Vec): Vec {
    return other;
  }
}

const task = t.union({ rest: t.struct({}), haul: t.struct({ load: t.int(0, 9) }) });
const world = t.struct({
  bag: t.map(t.enum(["axe", "bow"]), t.struct({ n: t.int(0, 9) }), 2),
  seen: t.set(t.seat(), 4),
  names: t.record(t.string(4), t.bool(), 4),
  stock: t.record(t.enum(["axe", "bow"]), t.int(0, 9), 2),
  task,
  units: t.entities(task, 4),
  tiles: t.bytes(64),
  at: t.instance(Vec, { x: t.f32() }),
});
type World = Infer<typeof world>;

same<World["bag"], Map<"axe" | "bow", { n: number }>>(true);
same<World["names"], Record<string, boolean>>(true);
same<World["stock"], Partial<Record<"axe" | "bow", number>>>(true);
same<World["task"], { kind: "rest" } | { kind: "haul"; load: number }>(true);
same<World["at"], Vec>(true);
same<DeepReadonly<World>["bag"], ReadonlyMap<"axe" | "bow", { readonly n: number }>>(true);
same<DeepReadonly<World>["seen"], ReadonlySet<number>>(true);

// @ts-expect-error: an object is no key
t.map(t.struct({}), t.bool(), 1);
// @ts-expect-error: the class says that x is a number
t.instance(Vec, { x: t.string(4) });

defineGame({
  name: "kinds",
  tickRate: 60,
  seats: { min: 1, max: 2 },
  input: t.struct({}),
  player: t.struct({ at: t.instance(Vec, { x: t.f32() }) }),
  world,
  setup: () => ({
    bag: new Map(),
    seen: new Set(),
    names: {},
    stock: { axe: 1 },
    task: { kind: "rest" },
    units: [],
    tiles: new Uint8Array(64),
    at: new Vec(),
  }),
  spawn: () => ({ at: new Vec() }),
  move(player, _input, state, ctx) {
    player.at = state.world.at.plus(state.world.at);
    player.at.x = state.world.tiles[3] ?? 0;
    ctx.create(state.world.units, { kind: "haul", load: 1 });
    // @ts-expect-error: move may only read the world
    state.world.seen.add(1);
  },
  step({ world: { units } }, ctx) {
    ctx.create(units, { kind: "haul", load: 1 });
    for (const unit of units) if (unit.kind === "haul") unit.load = unit.id;
    // @ts-expect-error: a haul has a load
    ctx.create(units, { kind: "haul" });
  },
});
