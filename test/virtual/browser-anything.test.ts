import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { anything } from "../../src/virtual/core/anything.js";

const stub = (): any => anything();

test("it takes part in the language's protocols as an empty value", async () => {
  const value = stub();
  const { a, ...rest } = value;
  expect([[...a], rest, `<${a}>`, a * 2, a + 1, a.length]).toEqual([[], {}, "<>", 0, 1, 0]);
  expect(JSON.stringify({ a })).toBe('{"a":null}');
  expect((await value) === value).toBe(true);
  expect([new a() instanceof a, new a() instanceof value, {} instanceof a]).toEqual([true, false, false]);
});

test("the result of a call can be awaited or given a callback", async () => {
  const result = stub().load();
  expect((await result) === result).toBe(true);
  expect(await result.then(() => 7)).toBe(7);
});

test("it remembers what is written, and shares nothing", () => {
  const { Sprite } = stub();
  const [one, two] = [new Sprite(), new Sprite()];
  one.position.x += 2;
  one.position.x += 3;
  one.name = "hero";
  expect([one.position.x, +two.position.x, one.name, Object.keys(one)]).toEqual([5, 0, "hero", ["name"]]);
});

test("a subclass keeps its own methods and fields, also when compiled to ES5", () => {
  const { Sprite } = stub();
  class Hero extends Sprite {
    health = 3;
    hit() {
      super.hit();
      this.position.x += 1;
      return --this.health;
    }
  }
  const [one, two] = [new Hero(), new Hero()];
  expect([one.hit(), one.hit(), two.hit(), one.position.x, two.position.x]).toEqual([2, 1, 2, 2, 1]);
  expect([one instanceof Hero, one instanceof Sprite, new Sprite() instanceof Hero]).toEqual([true, true, false]);
  expect(JSON.stringify(one)).toBe('{"health":1}');
  const old = Object.create(Object.create(Sprite.prototype));
  expect(Sprite.call(old) === old).toBe(true);
});

test("a bundle can import any name from it", () => {
  const contents = `import main, { Sprite } from "art"; import * as all from "art";
    Sprite.size = 4; main.start(); done(all.Sprite.size);`;
  const [bundle] = buildSync({ stdin: { contents }, bundle: true, external: ["art"], write: false }).outputFiles;
  const [module, sizes] = [stub(), [] as number[]];
  new Function("require", "done", bundle.text)(
    () => module,
    (size) => sizes.push(size),
  );
  expect(sizes).toEqual([4]);
});
