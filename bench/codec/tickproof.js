// The operations that a server and a client run for a snapshot, in the same order.
import { BitReader, BitWriter } from "../../dist/schema/bits.js";
import { compile } from "../../dist/schema/compile.js";
import { t } from "../../dist/schema/t.js";
import { entity } from "../entity-schema.js";
import { ACTIONS } from "./workload.js";

const MAX_ENTITIES = 10_000;

const ops = compile(t.struct({ entities: t.entities(entity, MAX_ENTITIES) }));

/** `lag` is how many patches old the acknowledged base is. */
export function tickproof({ entities, moving }, lag = 1) {
  const faults = [];
  const first = entities.map(({ id, x, y, vx, vy, angle, hp, action }) => {
    return { id, x, y, vx, vy, angle, hp, action: ACTIONS[action] };
  });
  let state = ops.settle(ops.create(), { entities: first }, faults);
  const lasting = () => ops.copy(ops.create(), state);
  const lent = lasting();
  // Each end keeps the snapshots from the acknowledged one on, and a spare.
  const kept = lag + 2;
  const [sent, received] = [0, 1].map(() => Array.from({ length: kept }, lasting));
  const [w, r] = [new BitWriter(), new BitReader()];
  let saved = lasting();
  let patch = lag;
  return {
    write() {
      for (const from of moving) {
        const to = lent.entities[from.id];
        to.x = from.x;
        to.y = from.y;
        to.vx = from.vx;
        to.vy = from.vy;
        to.angle = from.angle;
      }
      state = ops.settle(state, lent, faults);
      if (faults.length > 0) throw new Error(faults[0].message);
    },
    encode() {
      const snapshot = ops.copyVisible(sent[++patch % kept], state);
      w.reset();
      ops.encode(w, snapshot, sent[(patch - lag) % kept]);
      return w.finish();
    },
    decode(bytes) {
      r.reset(bytes);
      return ops.decode(r, received[patch % kept], received[(patch - lag) % kept]).entities;
    },
    save() {
      saved = ops.copy(saved, state);
      return saved.entities;
    },
    clone: () => ops.clone(state).entities,
  };
}
