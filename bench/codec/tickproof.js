// A state that is checked and rounded into a journal, and sent through the server's and the client's own code for snapshots.
import { SnapshotEncoder } from "../../dist/netcode/snapshots/snapshot-encoder.js";
import { WholeSource } from "../../dist/netcode/snapshots/whole-source.js";
import { BitReader, BitWriter } from "../../dist/schema/bits.js";
import { compile } from "../../dist/schema/compile.js";
import { t } from "../../dist/schema/t.js";
import { Journal } from "../../dist/simulate/journal.js";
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
  const model = { state: ops, historyTicks: 0 };
  const journal = new Journal(model);
  let tick = journal.begin(0);
  const lent = ops.copy(ops.create(), ops.settle(tick.state, { entities: first }, faults));
  const [server, client] = [new SnapshotEncoder(model), new WholeSource(model)];
  const [w, r] = [new BitWriter(), new BitReader()];
  let saved;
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
      tick = journal.begin(tick.number + 1);
      ops.settle(tick.state, lent, faults);
      if (faults.length > 0) throw new Error(faults[0].message);
    },
    encode() {
      server.take(tick, 0);
      w.reset();
      server.write(w, tick.number - lag);
      return w.finish();
    },
    decode(bytes) {
      // The server hears of an older patch meanwhile.
      server.history.forgetBefore(tick.number + 1 - lag);
      r.reset(bytes);
      return client.read(r, tick.number - 1, 0, () => {}).state.entities;
    },
    save() {
      saved = ops.copy(saved ?? ops.create(), tick.state);
      return saved.entities;
    },
    clone: () => ops.clone(tick.state).entities,
  };
}
