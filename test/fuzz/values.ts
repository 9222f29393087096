// The decoders of maps, sets, records, unions, instances and bytes.
import { deepStrictEqual } from "node:assert";
import { MalformedError } from "../../src/schema/bits.js";
import { compile } from "../../src/schema/compile.js";
import { sample } from "../../src/schema/sample.js";
import { t } from "../../src/schema/t.js";
import { decoded, encoded, settled } from "../schema/support.js";
import { type Round, takes } from "./harness.js";
import { mutateBytes, pick } from "./mutations.js";

class Vec {}
const task = t.union({ rest: t.struct({}), go: t.instance(Vec, { x: t.f32() }), say: t.struct({ x: t.string(3) }) });
const SCHEMAS = [
  t.map(t.int(0, 7), task, 6),
  t.set(t.fixed(0, 3, 0.5), 5),
  t.record(t.string(9), t.record(t.int(-2, 4), t.bool(), 5), 3),
  t.entities(task, 5),
  t.bytes(90),
];

const round: Round = (random) => {
  const schema = pick(SCHEMAS, random);
  const ops = compile(schema);
  const base = sample(schema, random);
  const bytes = mutateBytes(encoded(ops, sample(schema, random), base).bytes, random);
  return takes(() => {
    const value = decoded(ops, bytes, base, sample(schema, random));
    deepStrictEqual(settled(schema, value), { value, faults: [] });
  }, MalformedError);
};

export const VALUE_TARGETS = { "collections, unions and bytes": () => round };
