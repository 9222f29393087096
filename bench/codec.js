// Bytes and time for a patch, and for saving a state, beside Colyseus, msgpackr and a codec written for the one entity.
import { colyseus } from "./codec/colyseus.js";
import { handWritten, msgpackr } from "./codec/plain.js";
import { tickproof } from "./codec/tickproof.js";
import { movingEntities, verify } from "./codec/workload.js";
import { interleaved, median, summary } from "./measure.js";
import { importReleased } from "./release.js";

const { tickproof: released } = await importReleased("codec/tickproof.js");
const CODECS = { ours: tickproof, released, colyseus, handWritten, msgpackr };
/** A run is this many calls. Its time is their median, which leaves out those that the system interrupted. */
const CALLS = 101;
/** A round trip of 100 to 150 ms leaves the acknowledged base this many patches old. */
const REAL_LAG = 3;
/** Memory is read after this many patches, when each end has made all the states that it keeps. */
const PATCHES_HELD = 10;

const each = (object, change) => Object.fromEntries(Object.entries(object).map(([key, v]) => [key, change(v, key)]));
const pick = (runs, figure) => each(runs, (list) => list.map((run) => run[figure]));
const microsecondsSince = (startMs) => (performance.now() - startMs) * 1000;

/** Runs in turn, after one of each to warm the code. */
async function warmed(measures) {
  await interleaved(measures, 1);
  return interleaved(measures);
}

function patches(count, every, codecs = CODECS, calls = CALLS) {
  return warmed(
    each(codecs, (make, name) => {
      const world = movingEntities(count, every);
      const codec = make(world);
      return () => {
        const times = { server: [], encode: [], decode: [] };
        let bytes = 0;
        for (let call = 0; call < calls; call++) {
          world.step();
          const writingAtMs = performance.now();
          codec.write();
          const encodingAtMs = performance.now();
          const patch = codec.encode();
          times.encode.push(microsecondsSince(encodingAtMs));
          times.server.push(microsecondsSince(writingAtMs));
          const decodingAtMs = performance.now();
          const received = codec.decode(patch);
          times.decode.push(microsecondsSince(decodingAtMs));
          bytes += patch.length;
          verify(name, received, world);
        }
        return { ...each(times, median), bytes: bytes / calls };
      };
    }),
  );
}

function saves(count, how, codecs) {
  return warmed(
    each(codecs, (make, name) => {
      const world = movingEntities(count, 1);
      const codec = make(world);
      return () => {
        const times = Array.from({ length: name === "colyseus" ? 11 : CALLS }, () => {
          world.step();
          codec.write();
          const startMs = performance.now();
          const saved = codec[how]();
          const time = microsecondsSince(startMs);
          verify(name, saved, world);
          return time;
        });
        return median(times);
      };
    }),
  );
}

/** The memory of both ends, with every state that they keep. All stay in `alive`, so that none is freed meanwhile. */
function kilobytesHeld(make, count, alive) {
  const used = () => {
    globalThis.gc();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  const world = movingEntities(count, 1);
  const before = used();
  const codec = make(world);
  alive.push(world, codec);
  for (let patch = 0; patch < PATCHES_HELD; patch++) {
    world.step();
    codec.write();
    verify(make.name, codec.decode(codec.encode()), world);
  }
  return (used() - before) / 1000;
}

function memoryOf(counts) {
  const alive = [];
  const codecs = { ours: tickproof, released, colyseus, handWritten };
  // The first of each is not counted: it frees what the engine still held of earlier runs.
  each(codecs, (make) => kilobytesHeld(make, 1000, alive));
  return counts.map((count) => each(codecs, (make) => [kilobytesHeld(make, count, alive)]));
}

function row(name, unit, { ours, ...peers }) {
  const { released, colyseus, handWritten, ...others } = each(peers, median);
  return { name, unit, ...summary(ours), released, colyseus, handWritten, others };
}

export async function measure() {
  const savers = { ours: tickproof, colyseus, handWritten };
  const saved = await saves(1000, "save", savers);
  const cloned = await saves(1000, "clone", savers);
  const all = await patches(1000, 1);
  const tenth = await patches(1000, 10);
  const hundred = await patches(100, 1);
  const lagging = await patches(
    1000,
    1,
    each({ ours: tickproof, released }, (make) => (world) => make(world, REAL_LAG)),
  );
  const large = await patches(10_000, 1, CODECS, 11);
  // Last, since so many lasting objects change how V8 allocates the next.
  const memory = memoryOf([1000, 10_000]);

  const bytes = (name, runs) => row(name, "bytes", pick(runs, "bytes"));
  const timesOf = (what, runs) => [
    // Colyseus rounds and notes changes as a field is written, so its encoder alone is only a part of the work.
    row(`Write, round and encode, ${what}`, "µs", pick(runs, "server")),
    row("The same, the encoder alone", "µs", pick(runs, "encode")),
    row(`Decode, ${what}`, "µs", pick(runs, "decode")),
  ];
  const growth = (figure) =>
    each(pick(large, figure), (list, name) => list.map((f) => f / median(pick(all, figure)[name])));
  return [
    bytes("A patch, 100 moving", hundred),
    bytes("A patch, 1,000 moving", all),
    row(`The same, against a base ${REAL_LAG} patches old`, "bytes", pick({ ...all, ...lagging }, "bytes")),
    bytes("A patch, 10% of 1,000 moving", tenth),
    ...timesOf("1,000 moving", all),
    ...timesOf("10% of 1,000 moving", tenth),
    row("Saving a state of 1,000", "µs", saved),
    row("The same, into new objects", "µs", cloned),
    row("Encode, 10,000 moving against 1,000", "times", growth("encode")),
    row("Decode, 10,000 moving against 1,000", "times", growth("decode")),
    row("Memory of both ends, 1,000 entities", "kB", memory[0]),
    row("The same, 10,000 entities", "kB", memory[1]),
  ];
}
