import { defineGame, t } from "tickproof";

class V {
  x = 0;
  y = 0;
  get negated(): V {
    return this;
  }
}
class Unit {
  x = 0;
  y = 0;
  hit(): void {}
}
const p = { x: t.f32(), y: t.f32() };
// Entities that are unions or instances, beside a class whose getter returns its own type.
export const g = defineGame({
  name: "g",
  tickRate: 20,
  seats: { min: 1, max: 2 },
  input: t.struct({}),
  player: t.struct(p),
  world: t.struct({
    v: t.instance(V, p),
    m: t.map(t.int(0, 3), t.bool(), 2),
    b: t.bytes(3),
    us: t.entities(t.instance(Unit, p), 3),
    ws: t.entities(t.union({ a: t.struct(p), b: t.struct({ ...p, n: t.f32() }) }), 3),
  }),
  visibility: { entities: { ws: { within: 3, when: (_v, w) => w.kind === "b" && w.n > 0 } } },
  setup: () => ({ v: new V(), m: new Map(), b: new Uint8Array(), ws: [], us: [] }),
  spawn: () => ({ x: 0, y: 0 }),
  move(_p, _i, { world }, ctx) {
    ctx.create(world.us, new Unit());
    ctx.create(world.ws, { kind: "b", x: 0, y: 0, n: 1 });
    // @ts-expect-error
    ctx.create(world.ws, { kind: "b", x: 0, y: 0 });
  },
});
