import { expect, test } from "vitest";
import { PageKeys } from "../../src/client/input/keys.js";

test.each(["MetaLeft", "MetaRight"])("a key whose release %s hid does not stay down", (command) => {
  const keys = new PageKeys();
  const page = new EventTarget();
  keys.listen(page, undefined, new AbortController().signal);
  const fire = (type, fields) => {
    page.dispatchEvent(Object.assign(new Event(type), fields));
    keys.latch.next();
  };
  const held = () => ["KeyW", "ShiftLeft", "Mouse0"].map((code) => keys.held(code));
  fire("keydown", { code: "KeyW" });
  fire("keydown", { code: "ShiftLeft" });
  fire("pointerdown", { button: 0, clientX: 0, clientY: 0 });
  fire("keydown", { code: command, metaKey: true });
  expect(held()).toEqual([true, true, true]);
  fire("keyup", { code: command });
  expect(held()).toEqual([false, true, true]);
  fire("keydown", { code: "KeyW" });
  expect(held()).toEqual([true, true, true]);
});
