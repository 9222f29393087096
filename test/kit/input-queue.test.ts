import fc from "fast-check";
import { expect, it } from "vitest";
import { InputQueue } from "../../src/index.js";

/** An input lists the numbers whose presses it holds. */
function rig(options: { bankTicks?: number; limit?: number; firstNumber?: number } = {}) {
  const fates = new Map<number, string[]>();
  const presses: number[] = [];
  let calls: (number | "fill")[] = [];
  const tell = (number: number, fate: string) => fates.set(number, [...(fates.get(number) ?? []), fate]);
  const queue = new InputQueue<number[]>({
    bankTicks: 4,
    ...options,
    apply(input, number) {
      tell(number, "applied");
      presses.push(...input);
      calls.push(number);
    },
    fill: () => calls.push("fill"),
    onDrop: tell,
    carry: (into, dropped) => [...into, ...dropped],
    copy: (into = [], from) => {
      into.splice(0, into.length, ...from);
      return into;
    },
  });
  const send = (...numbers: number[]) => numbers.map((number) => queue.receive(number, [number]));
  const ticks = (count: number) =>
    Array.from({ length: count }, () => {
      calls = [];
      queue.tick();
      return calls;
    });
  return { queue, fates, presses, send, ticks };
}

it("applies inputs in order, and ignores repeats and impossible numbers", () => {
  const { send, ticks, queue } = rig();
  expect(send(2, 1, 2, 0, 1.5, Number.NaN, 1025)).toEqual([true, true, false, false, false, false, false]);
  expect(ticks(3)).toEqual([[1], [2], []]);
  expect([send(1), queue.acknowledged]).toEqual([[false], 2]);
});

it("waits for missing inputs, and then catches up at two a tick with the moves that it banked", () => {
  const { send, ticks } = rig({ bankTicks: 6 });
  send(1);
  expect(ticks(3)).toEqual([[1], [], []]);
  send(2, 3, 4, 5, 6, 7, 8, 9);
  expect(ticks(4)).toEqual([[2, 3], [4, 5], [6], [7]]);
});

it("fills in after the wait, and spends no number on that", () => {
  const { send, ticks } = rig();
  send(1);
  expect(ticks(7)).toEqual([[1], [], [], [], [], ["fill"], ["fill"]]);
  send(2);
  expect(ticks(1)).toEqual([[2]]);
});

it("skips a gap at once if it will not be repeated, and otherwise after the wait", () => {
  const { send, ticks, queue, fates, presses } = rig();
  send(2, 4);
  queue.giveUpBelow(2);
  expect(ticks(6)).toEqual([[2], [], [], [], [], [4]]);
  send(1, 5);
  ticks(1);
  expect([fates.get(1), fates.get(3), presses]).toEqual([["lost", "late"], ["lost"], [2, 4, 5, 1]]);
});

it("drops the oldest of a backlog beyond the bank as late", () => {
  const { send, ticks, queue } = rig();
  send(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
  expect([ticks(1), queue.ledger.late]).toEqual([[[5]], 4]);
});

it("acknowledges what a full queue evicts", () => {
  const { send, ticks, queue } = rig({ limit: 2 });
  send(1, 2, 3, 4);
  expect([ticks(3), queue.ledger.evicted, queue.acknowledged]).toEqual([[[1], [2], []], 2, 4]);
});

it.each([{ bankTicks: 0 }, { limit: 0 }, { limit: 2000 }, { firstNumber: 0.5 }])("refuses %o by name", (options) => {
  expect(() => rig(options)).toThrow(Object.keys(options)[0]);
});

it("gives every number one fate, adds the fates up, acts on each press once and grants no extra move", () => {
  const step = fc.record({
    arrivals: fc.array(
      fc.oneof({ arbitrary: fc.integer({ min: -6, max: 14 }), weight: 40 }, fc.integer({ min: -1100, max: 1100 })),
    ),
    giveUp: fc.integer({ min: -9, max: 9 }),
    tickCount: fc.integer({ min: 0, max: 8 }),
  });
  const options = fc.record({
    bankTicks: fc.integer({ min: 1, max: 8 }),
    limit: fc.constantFrom(1, 3, 1024),
    firstNumber: fc.constantFrom(1, 2040, 2 ** 32 - 5),
  });
  const seen = new Set<string>();
  const property = fc.property(options, fc.array(step, { maxLength: 10 }), (settings, steps) => {
    const { queue, fates, presses, send, ticks } = rig(settings);
    const arrived: number[] = [];
    const offer = (number: number) => send(number)[0] && arrived.push(number);
    let spare = settings.bankTicks;
    for (const { arrivals, giveUp, tickCount } of steps) {
      for (const offset of arrivals) offer(queue.acknowledged + offset);
      queue.giveUpBelow(queue.acknowledged + giveUp);
      for (const calls of ticks(tickCount)) {
        spare = Math.min(spare, settings.bankTicks) + 1 - calls.length;
        expect(calls.length <= 2 && spare >= 0).toBe(true);
      }
    }
    // A last input, after the queue has drained, takes the presses that are still to be carried.
    while (queue.acknowledged < Math.max(0, ...arrived)) ticks(1);
    offer(queue.acknowledged + 1);
    ticks(1);

    const counts = { applied: 0, lost: 0, late: 0, evicted: 0 };
    for (const [number, told] of fates) {
      const fate = told.at(-1) as keyof typeof counts;
      seen.add(told.join());
      counts[fate]++;
      const isInRange = number >= settings.firstNumber && number <= queue.acknowledged;
      if (!isInRange || (fate === "lost") === arrived.includes(number)) throw new Error(`${number} was ${told}.`);
    }
    expect(queue.ledger).toMatchObject(counts);
    expect(fates.size).toBe(queue.acknowledged - settings.firstNumber + 1);
    expect(presses.sort()).toEqual(arrived.sort());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(seen).toEqual(new Set(["applied", "lost", "late", "evicted", "lost,late"]));
});
