import type { Keys } from "../../client/types.js";
import { compile } from "../../schema/compile.js";
import { nodeOf, type Schema, type SchemaNode } from "../../schema/node.js";

/** Reads one field's value. Undefined leaves the field at its default. */
type KeyReader = (keys: Keys) => unknown;
type Axis = readonly [negative: readonly string[], positive: readonly string[]];

const letters = (text: string): string[] => [...text].map((letter) => `Key${letter}`);
const ACROSS: Axis = [
  ["KeyA", "ArrowLeft"],
  ["KeyD", "ArrowRight"],
];
const DOWNWARDS: Axis = [
  ["KeyW", "ArrowUp"],
  ["KeyS", "ArrowDown"],
];
/** A field with one of these names gets the keys that a player would try first. */
const BY_NAME = new Map([
  ["left", ACROSS[0]],
  ["right", ACROSS[1]],
  ["up", DOWNWARDS[0]],
  ["down", DOWNWARDS[1]],
]);
const VERTICAL = /^(?:d?[yz]|.*[a-z_][YZ]|vertical)$/;
const FORWARDS = /forward|throttle|thrust|accel/i;
const POINTED = /(?:aim|pointer|cursor|mouse|target)[._]?([xy])$/i;

/** Hands out each key once. When they run out, the remaining fields keep their defaults. */
class Keyboard {
  readonly #taken = new Set<string>();

  button(wanted: readonly string[] = []): readonly string[] {
    const spare = ["Space", ...letters("JKLUIOFGHZXCVBNMRTYP")].map((code) => [code]);
    return this.#take([wanted, ...spare], (codes) => codes) ?? [];
  }

  digit(): readonly string[] {
    return (
      this.#take(
        [..."1234567890"].map((digit) => [`Digit${digit}`]),
        (codes) => codes,
      ) ?? this.button()
    );
  }

  axis(wanted: Axis): Axis {
    const free = this.#take<Axis>([wanted, ACROSS, DOWNWARDS, [["KeyQ"], ["KeyE"]]], (axis) => axis.flat());
    return free ?? [this.button(), this.button()];
  }

  #take<T>(choices: readonly T[], codesOf: (choice: T) => readonly string[]): T | undefined {
    const isFree = (codes: readonly string[]): boolean =>
      codes.length > 0 && !codes.some((code) => this.#taken.has(code));
    const choice = choices.find((each) => isFree(codesOf(each)));
    if (choice !== undefined) for (const code of codesOf(choice)) this.#taken.add(code);
    return choice;
  }
}

/** Controls for a game that has none: keys for each field of its input, and the pointer for what looks like an aim. */
export function defaultControls(input: Schema): (keys: Keys) => object {
  const read = readerOf(nodeOf(input), "", new Keyboard(), "held");
  return (keys) => read(keys) ?? {};
}

function readerOf(node: SchemaNode, path: string, keyboard: Keyboard, how: "held" | "pressed"): KeyReader {
  const name = path.slice(path.lastIndexOf(".") + 1);
  const key =
    (codes: readonly string[], value: unknown): KeyReader =>
    (keys) =>
      keys[how](...codes) ? value : undefined;
  const anyOf =
    (readers: KeyReader[]): KeyReader =>
    (keys) =>
      readers.map((read) => read(keys)).find((value) => value !== undefined);

  switch (node.kind) {
    case "bool":
      return key(keyboard.button(BY_NAME.get(name)), true);
    case "press":
      return readerOf(node.inner ?? { ...node, kind: "bool" }, path, keyboard, "pressed");
    case "optional":
    case "unpredicted":
    case "serverOnly":
      return readerOf(node.inner, path, keyboard, how);
    case "enum":
      return anyOf(
        node.members.map((member) =>
          key(BY_NAME.has(member) ? keyboard.button(BY_NAME.get(member)) : keyboard.digit(), member),
        ),
      );
    case "angle": {
      const clicked = how === "pressed";
      return (keys) => {
        const { x, y } = keys.pointer;
        return !clicked || keys.pressed("Mouse0") ? Math.atan2(y - 0.5, x - 0.5) : undefined;
      };
    }
    case "int":
    case "fixed":
    case "f32":
    case "f64": {
      const { min, max } = "min" in node ? node : { min: -1, max: 1 };
      const pointed = POINTED.exec(path)?.[1]?.toLowerCase() as "x" | "y" | undefined;
      if (pointed !== undefined) {
        return (keys) =>
          how === "held" || keys.pressed("Mouse0") ? min + keys.pointer[pointed] * (max - min) : undefined;
      }
      if (min >= 0 || max <= 0) return key(keyboard.button(), max > 0 ? max : min);
      const upwards: Axis = [DOWNWARDS[1], DOWNWARDS[0]];
      const [less, more] = keyboard.axis(FORWARDS.test(name) ? upwards : VERTICAL.test(name) ? DOWNWARDS : ACROSS);
      return (keys) => [min, undefined, max][1 - Number(keys[how](...less)) + Number(keys[how](...more))];
    }
    case "struct": {
      const fields = node.fields.map((field) => ({
        name: field.name,
        read: readerOf(field.node, `${path}.${field.name}`, keyboard, how),
        blank: compile(field.node as unknown as Schema).create(),
      }));
      return (keys) => {
        const values = fields.map(({ read }) => read(keys));
        if (values.every((value) => value === undefined)) return undefined;
        const value = Object.fromEntries(fields.map(({ name, blank }, index) => [name, values[index] ?? blank]));
        return node.class === undefined ? value : Object.setPrototypeOf(value, node.class.prototype);
      };
    }
    case "union":
      return anyOf(node.variants.map((variant) => readerOf(variant.node, path, keyboard, how)));
    case "set": {
      if (node.item.kind !== "enum") return () => undefined;
      const readers = node.item.members.map((member) => key(keyboard.button(BY_NAME.get(member)), member));
      return (keys) => {
        const members = readers.flatMap((read) => read(keys) ?? []).slice(0, node.maxLength);
        return members.length === 0 ? undefined : new Set(members);
      };
    }
    default:
      return () => undefined;
  }
}
