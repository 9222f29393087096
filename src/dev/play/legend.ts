import { checkKeyCodes } from "../../client/input/check-key-codes.js";
import type { Keys } from "../../client/types.js";
import { modelOf } from "../../game/model.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord } from "../../node/values.js";
import type { LoadedConfig } from "../../project/config/config.js";
import { defaultControls } from "./default-controls.js";
import type { LegendEntry } from "./status.js";

const KEY_NAMES: Readonly<Record<string, string>> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Mouse0: "Click",
  Mouse1: "Middle click",
  Mouse2: "Right click",
};

/** Finds what each key does by trying it alone, so that the legend cannot disagree with the controls. Throws for a wrong code. */
export function legendOf({ game, controls }: LoadedConfig): LegendEntry[] {
  const model = modelOf(game);
  const source: (keys: Keys, self: never) => unknown = controls ?? defaultControls(game.input);
  const asked = new Set<string>();
  const inputWith = (down: string, pointer = { x: 0.5, y: 0.5 }): Map<string, unknown> => {
    const held = (...codes: string[]): boolean => {
      for (const code of codes) asked.add(code);
      return codes.includes(down);
    };
    const axis: Keys["axis"] = (less, more) => -Number(held(...[less].flat())) + Number(held(...[more].flat()));
    const given = source({ held, pressed: held, axis, pointer }, model.player.create() as never);
    const blank = model.input.create() as object;
    return new Map(leaves(model.input.settle(model.input.create(), { ...blank, ...(given as object) }, []), ""));
  };

  const keysByEffect = new Map<string, string[]>();
  try {
    const idle = inputWith("");
    const changes = (input: Map<string, unknown>) => [...input].filter(([path, value]) => value !== idle.get(path));
    const add = (key: string, effects: string[]): void => {
      const does = effects.join(", ");
      if (does !== "") keysByEffect.set(does, [...(keysByEffect.get(does) ?? []), key]);
    };
    for (const code of [...asked]) {
      add(KEY_NAMES[code] ?? code.replace(/^(?:Key|Digit)/, ""), changes(inputWith(code)).map(describe));
    }
    add(
      "Pointer",
      changes(inputWith("", { x: 0.1, y: 0.8 })).map(([path]) => path),
    );
  } catch {
    // Controls that need a browser, for a gamepad say, cannot be tried here. They still work on the page.
  }
  try {
    checkKeyCodes(asked);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  return [...keysByEffect].map(([does, keys]) => ({ keys, does }));
}

function leaves(value: unknown, path: string): [string, unknown][] {
  if (typeof value !== "object" || value === null) return [[path, value]];
  if (value instanceof Set) return Array.from(value, (item) => [`${path} ${item}`, true]);
  const prefix = path === "" ? "" : `${path}.`;
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, isRecord(value) ? prefix + key : `${path}[${key}]`),
  );
}

function describe([path, value]: [string, unknown]): string {
  if (value === true) return path;
  if (typeof value !== "number") return `${path} ${value}`;
  return `${path} ${value < 0 ? "−" : "+"}${Math.abs(Number(value.toFixed(2)))}`;
}
