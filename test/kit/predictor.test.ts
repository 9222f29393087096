import fc from "fast-check";
import { expect, test } from "vitest";
import { Predictor } from "../../src/kit/predictor.js";

const next = (x, dx, number) => (x * 3 + dx + number) % 1009;
const reuse = (into, from) => Object.assign(into ?? {}, from);
const mutate = (state, input, number) => Object.assign(state, { x: next(state.x, input.dx, number) });
const make = (options = {}) => new Predictor({ initial: { x: 0 }, advance: mutate, ...options });

test.each([
  ["cloned states", {}],
  ["reused states", { copy: reuse, copyInput: reuse }],
  ["a pure advance", { copy: reuse, advance: (state, input, number) => mutate({ ...state }, input, number) }],
])("with %s it always agrees with a replay from scratch", (_, options) => {
  const steps = fc.array(fc.tuple(fc.nat(3), fc.nat(99)), { minLength: 30, maxLength: 120 });
  const property = fc.property(steps, (actions) => {
    const predictor = make(options);
    const model = { x: 0, acknowledged: 0, inputs: [] };
    const after = (count) =>
      model.inputs.slice(0, count).reduce((x, dx, i) => next(x, dx, model.acknowledged + i + 1), model.x);
    const input = { dx: 0 };
    for (const [kind, value] of actions) {
      if (kind > 0) {
        input.dx = value;
        expect(predictor.predict(input)).toBe(model.acknowledged + model.inputs.push(value));
        continue;
      }
      const before = after(Infinity);
      const done = value % (model.inputs.length + 1);
      Object.assign(model, { x: value, acknowledged: model.acknowledged + done, inputs: model.inputs.slice(done) });
      const result = predictor.reconcile({ x: value }, model.acknowledged);
      expect(result).toEqual({ seen: { x: before }, settled: { x: after(Infinity) } });
    }
    for (let i = -1; i <= model.inputs.length + 1; i++) {
      expect(predictor.inputAt(model.acknowledged + i)?.dx).toBe(model.inputs[i - 1]);
      const isKnown = i >= 0 && i <= model.inputs.length;
      expect(predictor.predictedAt(model.acknowledged + i)?.x).toBe(isKnown ? after(i) : undefined);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("an older acknowledgement is ignored, and one for an input never made is refused", () => {
  const predictor = make();
  predictor.predict({ dx: 1 });
  predictor.reconcile({ x: 5 }, 1);
  expect(predictor.reconcile({ x: 9 }, 0)).toEqual({ seen: { x: 5 }, settled: { x: 5 } });
  expect(() => predictor.reconcile({ x: 9 }, 2)).toThrow("below nextNumber (2)");
});

test("it may be handed its own prediction", () => {
  const predictor = make({ copy: reuse });
  for (const dx of [1, 2, 3]) predictor.predict({ dx });
  const { x } = predictor.state;
  for (const number of [1, 1, 3, 3]) {
    expect(predictor.reconcile(predictor.predictedAt(number), number)).toEqual({ seen: { x }, settled: { x } });
  }
});

test("a full predictor refuses input until it is reset", () => {
  const predictor = make({ limit: 1, firstNumber: 2 ** 40 });
  expect(predictor.predict({ dx: 1 })).toBe(2 ** 40);
  expect(() => predictor.predict({ dx: 1 })).toThrow("Check isFull");
  predictor.reset({ x: 7 }, 10);
  expect([predictor.isFull, predictor.acknowledged, predictor.state.x]).toEqual([false, 9, 7]);
});

test("steady play makes no new states or inputs", () => {
  let made = 0;
  const copy = (into, from) => {
    if (into === undefined) made++;
    return reuse(into, from);
  };
  const predictor = make({ copy, copyInput: copy });
  for (let i = 0; i < 2000; i++) predictor.reconcile({ x: i }, predictor.predict({ dx: 1 }) - 5);
  expect(made).toBe(14); // Six inputs, seven states and the spare.
});

test("an advance that forgets to return is named", () => {
  expect(() => make({ advance() {} }).predict({ dx: 1 })).toThrow("return state");
});

test("confirm drops acknowledged inputs, keeps the predictions and replays nothing", () => {
  let calls = 0;
  const predictor = new Predictor({
    initial: { x: 0 },
    advance: (state: { x: number }, dx: number) => {
      calls++;
      return { x: state.x + dx };
    },
  });
  for (const dx of [1, 2, 4, 8]) predictor.predict(dx);
  predictor.confirm(2);
  expect([calls, predictor.pending, predictor.state.x, predictor.predictedAt(2)?.x]).toEqual([4, 2, 15, 3]);
  expect(predictor.reconcile({ x: 100 }, 3).settled.x).toBe(108);
});
