// The two codecs that keep plain objects and round as they encode: msgpackr, and one written for this entity alone.
// Both send changes since the last patch, so they need a link that loses nothing. Neither checks what it reads.
import { Packr } from "msgpackr";

const FIELDS = 7;
const HAS_GAP = 128;
const ANGLE_STEPS = 32768 / Math.PI;
const MAX_ENTITY_BYTES = 3 + 1 + 3 * FIELDS;

const cloneOf = (e) => ({ id: e.id, x: e.x, y: e.y, vx: e.vx, vy: e.vy, angle: e.angle, hp: e.hp, action: e.action });
const round = (value) => Math.floor(value + 0.5) | 0;

/** Says whether an entity differs from `base` at `at`, and if so sets `steps` to its fields as integers. */
function quantise(steps, e, base, at) {
  const x = round(e.x * 64);
  const y = round(e.y * 64);
  const vx = round(e.vx * 1024);
  const vy = round(e.vy * 1024);
  const angle = (round(e.angle * ANGLE_STEPS) << 16) >> 16;
  const moved =
    (x ^ base[at]) | (y ^ base[at + 1]) | (vx ^ base[at + 2]) | (vy ^ base[at + 3]) | (angle ^ base[at + 4]);
  if (moved === 0 && e.hp === base[at + 5] && e.action === base[at + 6]) return false;
  steps[0] = x;
  steps[1] = y;
  steps[2] = vx;
  steps[3] = vy;
  steps[4] = angle;
  steps[5] = e.hp;
  steps[6] = e.action;
  return true;
}

function restore(e, steps, at) {
  e.x = steps[at] / 64;
  e.y = steps[at + 1] / 64;
  e.vx = steps[at + 2] / 1024;
  e.vy = steps[at + 3] / 1024;
  e.angle = steps[at + 4] / ANGLE_STEPS;
  e.hp = steps[at + 5];
  e.action = steps[at + 6];
}

/** Both ends, agreed on the first state. */
function ends({ entities, moving }) {
  const state = entities.map(cloneOf);
  const saved = entities.map(cloneOf);
  const steps = new Int32Array(FIELDS);
  const sent = new Int16Array(FIELDS * state.length);
  const received = state.map((e, index) => {
    if (quantise(steps, e, sent, index * FIELDS)) sent.set(steps, index * FIELDS);
    return cloneOf(e);
  });
  const shared = {
    write() {
      for (const from of moving) {
        const to = state[from.id];
        to.x = from.x;
        to.y = from.y;
        to.vx = from.vx;
        to.vy = from.vy;
        to.angle = from.angle;
      }
    },
    save() {
      for (let index = 0; index < state.length; index++) {
        const from = state[index];
        const to = saved[index];
        to.id = from.id;
        to.x = from.x;
        to.y = from.y;
        to.vx = from.vx;
        to.vy = from.vy;
        to.angle = from.angle;
        to.hp = from.hp;
        to.action = from.action;
      }
      return saved;
    },
    // A literal apart from `cloneOf`'s, whose objects last, so that V8 makes these in its young generation.
    clone: () => state.map(({ id, x, y, vx, vy, angle, hp, action }) => ({ id, x, y, vx, vy, angle, hp, action })),
  };
  return { state, steps, sent, known: sent.slice(), received, shared };
}

/** For each changed entity: a byte of flags, the gap from the last one if there is any, and a varint for each change. */
export function handWritten(world) {
  const { state, steps, sent, known, received, shared } = ends(world);
  const out = new Uint8Array(MAX_ENTITY_BYTES * state.length);
  return {
    ...shared,
    encode: () => encodeChanges(out, state, steps, sent),
    decode: (bytes) => decodeChanges(bytes, known, received),
  };
}

function encodeChanges(out, state, steps, sent) {
  let end = 0;
  for (let index = 0, next = 0; index < state.length; index++) {
    const at = index * FIELDS;
    if (!quantise(steps, state[index], sent, at)) continue;
    const flagsAt = end++;
    let flags = index === next ? 0 : HAS_GAP;
    if (index !== next) end = putVarint(out, end, index - next);
    next = index + 1;
    for (let field = 0; field < FIELDS; field++) {
      const change = ((steps[field] - sent[at + field]) << 16) >> 16;
      if (change === 0) continue;
      sent[at + field] = steps[field];
      flags |= 1 << field;
      end = putVarint(out, end, (change << 1) ^ (change >> 31));
    }
    out[flagsAt] = flags;
  }
  return out.subarray(0, end);
}

function decodeChanges(bytes, known, received) {
  for (let index = 0, position = 0; position < bytes.length; index++) {
    const flags = bytes[position++];
    if (flags & HAS_GAP)
      index += bytes[position] < 128 ? bytes[position++] : (bytes[position++] & 127) | (bytes[position++] << 7);
    for (let field = 0; field < FIELDS; field++) {
      if ((flags & (1 << field)) === 0) continue;
      let zigzag = bytes[position++];
      if (zigzag > 127) zigzag = (zigzag & 127) | (bytes[position++] << 7);
      if (zigzag > 16383) zigzag = (zigzag & 16383) | (bytes[position++] << 14);
      known[index * FIELDS + field] += (zigzag >>> 1) ^ -(zigzag & 1);
    }
    restore(received[index], known, index * FIELDS);
  }
  return received;
}

function putVarint(out, at, value) {
  let end = at;
  let rest = value;
  for (; rest > 127; rest >>>= 7) out[end++] = rest | 128;
  out[end++] = rest;
  return end;
}

/** One flat array of small integers: for each changed entity, the gap from the last one and each field's change. */
export function msgpackr(world) {
  const { state, steps, sent, known, received, shared } = ends(world);
  const packr = new Packr();
  return {
    write: shared.write,
    encode() {
      const changes = [];
      for (let index = 0, next = 0; index < state.length; index++) {
        const at = index * FIELDS;
        if (!quantise(steps, state[index], sent, at)) continue;
        changes.push(index - next);
        next = index + 1;
        for (let field = 0; field < FIELDS; field++) {
          changes.push(((steps[field] - sent[at + field]) << 16) >> 16);
          sent[at + field] = steps[field];
        }
      }
      return packr.pack(changes);
    },
    decode(bytes) {
      const changes = packr.unpack(bytes);
      for (let at = 0, index = 0; at < changes.length; index++) {
        index += changes[at++];
        for (let field = 0; field < FIELDS; field++) known[index * FIELDS + field] += changes[at++];
        restore(received[index], known, index * FIELDS);
      }
      return received;
    },
  };
}
