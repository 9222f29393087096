import { modelOf } from "../../src/game/model.js";
import { FILL } from "../../src/game/state.js";
import { defineGame, t } from "../../src/index.js";
import { createRandom } from "../../src/math/random.js";
import { Recorder } from "../../src/recording/recorder.js";
import { Recording } from "../../src/recording/recording.js";
import { SparseOutputs } from "../../src/recording/sparse-outputs.js";
import { Journal } from "../../src/simulate/journal.js";
import { Simulator } from "../../src/simulate/simulator.js";
import { DROPS } from "../../src/simulate/tick.js";

/** A game that uses every part of a tick. The sample file was made with these schemas, so they must not change. */
export const definition: any = {
  name: "märbles",
  tickRate: 20,
  seats: { min: 1, max: 3 },
  settings: t.struct({ stride: t.int(1, 9) }),
  join: t.struct({ start: t.int(0, 99) }),
  outcome: t.struct({ total: t.int(0, 9999) }),
  input: t.struct({ dx: t.int(-1, 1), drop: t.press() }),
  player: t.struct({ x: t.fixed(0, 100, 0.5), held: t.optional(t.int(0, 9)) }),
  world: t.struct({ total: t.int(0, 9999), trail: t.list(t.int(0, 100), 4) }),
  events: { dropped: t.struct({ x: t.int(0, 100) }), scored: t.struct({ by: t.seat() }), came: t.struct({}) },
  commands: { give: t.struct({ amount: t.int(0, 9) }), stop: t.struct({}) },
  setup: () => ({ total: 0, trail: [] }),
  spawn(_seat, _state, ctx) {
    ctx.emit("came", {});
    return { x: ctx.join.start, held: null };
  },
  move(player, input, _state, ctx) {
    player.x = Math.min(100, Math.max(0, player.x + (input.dx * ctx.settings.stride) / 2));
    if (input.drop) ctx.emit("dropped", { x: Math.floor(player.x) });
  },
  step({ world, players }, ctx) {
    for (const event of ctx.events) world.trail = [...world.trail, event.data.x].slice(-4);
    for (const { name, data, seat } of ctx.commands) {
      if (name === "stop") return ctx.end({ total: world.total });
      world.total = (world.total + data.amount) % 10_000;
      players.find((player) => player.seat === seat).held = data.amount;
      ctx.emit("scored", { by: seat });
    }
  },
};
export const model = modelOf(defineGame(definition));
export const match = { moveSeed: 11, stepSeed: 2 ** 32 - 1, settings: { stride: 3 } };

/** An entry as data that outlives the reuse of its tick. */
export function plain({ kind, tick, claim }: any) {
  return structuredClone(claim ?? { kind, ...tick, moves: tick.moves.slice(0, tick.moveCount) });
}

/** Every entry of a file. */
export const read = (bytes: Uint8Array) => Array.from(new Recording(bytes).entries(model), plain);

/**
 * Records a seeded match in which everything that can happen does. `entries` is what the recorder was given.
 * With `journalTicks` it is recorded as a live room with such a journal does.
 */
export function play(
  seed: number,
  ticks: number,
  options: any = {},
  each = (_: Recorder, _sparse: any, _tick: number) => {},
) {
  const random = createRandom(seed);
  const below = (count: number) => Math.floor(random() * count);
  const input = () => ({ dx: below(3) - 1, drop: random() < 0.1 });
  const journal = new Journal(model, options.journalTicks);
  const sparse = options.journalTicks && new SparseOutputs(model, journal);
  const recorder = new Recorder({ model, match, ...options }, sparse);
  const simulator = new Simulator(model, match);
  const numbers = [0, 0, 0];
  const entries: any[] = [];
  for (let number = 0; number <= ticks; number++) {
    const previous = journal.at(number - 1)?.state;
    const tick = journal.begin(number);
    for (let seat = 0; previous && seat < 3; seat++) {
      const seated = previous.players.some((player) => player.seat === seat);
      if (seated ? random() < 0.03 : random() < 0.7) {
        if (seated) tick.leaves.push(seat);
        continue;
      }
      if (!seated) tick.joins.push({ seat, data: { start: below(100) } });
      if (random() < 0.05) tick.commands.push({ seat, name: "give", data: { amount: below(10) } });
      if (random() < 0.05) tick.drops.push({ seat, number: ++numbers[seat]!, fate: DROPS[below(3)]! });
      if (random() < 0.02) tick.resyncs.push({ seat, firstNumber: number });
      for (let left = below(3); left > 0; left--) {
        tick.addMove(seat, random() < 0.1 ? FILL : ++numbers[seat]!, input(), DROPS[below(30)] ?? null);
      }
    }
    if (number === ticks) tick.commands.push({ seat: 0, name: "stop", data: {} });
    if (previous) simulator.advance(previous, tick);
    else simulator.setup(tick);
    recorder.addTick(tick);
    entries.push(plain({ kind: "tick", tick }));
    const predicted = tick.state.players[0];
    if (predicted && random() < 0.1) {
      const inputs = Array.from({ length: below(5) }, input);
      const claim = {
        seat: predicted.seat,
        fromTick: below(number),
        toTick: number,
        firstNumber: 9,
        inputs,
        predicted,
        shown: number % 2 === 0 ? { seen: predicted, settled: tick.state.players.at(-1) } : undefined,
        worldHash: number % 3 === 0 ? 2 ** 32 - 1 - number : undefined,
      };
      recorder.addMisprediction(claim);
      entries.push(plain({ claim }));
    }
    each(recorder, sparse, number);
  }
  return { recorder, entries };
}
