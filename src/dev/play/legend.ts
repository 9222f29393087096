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
  ShiftLeft: "Left Shift",
  ShiftRight: "Right Shift",
  ControlLeft: "Left Ctrl",
  ControlRight: "Right Ctrl",
  AltLeft: "Left Alt",
  AltRight: "Right Alt",
};

/** A value in an input that holds no others. `path` is `keys` as the legend writes them. */
interface Leaf {
  readonly path: string;
  readonly keys: readonly string[];
  readonly value: unknown;
}

/** Finds what each key does by trying it alone, so that the legend cannot disagree with the controls. Throws for a wrong code. */
export function legendOf({ game, controls, controlLabels }: LoadedConfig): LegendEntry[] {
  const model = modelOf(game);
  const source: (keys: Keys, self: never) => unknown = controls ?? defaultControls(game.input);
  const asked = new Set<string>();
  const inputWith = (down: string, pointer = { x: 0.5, y: 0.5 }): Map<string, Leaf> => {
    const held = (...codes: string[]): boolean => {
      for (const code of codes) asked.add(code);
      return codes.includes(down);
    };
    const axis: Keys["axis"] = (less, more) => -Number(held(...[less].flat())) + Number(held(...[more].flat()));
    const given = source({ held, pressed: held, axis, pointer }, model.player.create() as never);
    const blank = model.input.create() as object;
    return new Map(leaves(model.input.settle(model.input.create(), { ...blank, ...(given as object) }, []), "", []));
  };

  const keysByEffect = new Map<string, string[]>();
  const idle = attempt(() => inputWith(""));
  const add = (key: string, tried: () => Map<string, Leaf>, unlabelled: (leaf: Leaf) => string): void => {
    const effects = [...(attempt(tried)?.values() ?? [])].flatMap((leaf) => {
      const before = idle?.get(leaf.path)?.value;
      return leaf.value === before ? [] : (labelOf(controlLabels, leaf, before) ?? unlabelled(leaf));
    });
    const does = [...new Set(effects)].join(", ");
    if (does !== "") keysByEffect.set(does, [...(keysByEffect.get(does) ?? []), key]);
  };
  if (idle !== undefined) {
    for (const code of [...asked])
      add(KEY_NAMES[code] ?? code.replace(/^(?:Key|Digit)/, ""), () => inputWith(code), describe);
    add(
      "Pointer",
      () => inputWith("", { x: 0.1, y: 0.8 }),
      ({ path }) => path,
    );
  }
  try {
    checkKeyCodes(asked);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  return [...keysByEffect].map(([does, keys]) => ({ keys, does }));
}

/** Controls that need a browser, for a gamepad say, cannot be tried here. The page shows what they throw there. */
function attempt<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
}

function leaves(value: unknown, path: string, keys: readonly string[]): [string, Leaf][] {
  if (typeof value !== "object" || value === null) return [[path, { path, keys, value }]];
  if (value instanceof Set) return [...value].flatMap((item) => leaves(true, `${path} ${item}`, [...keys, `${item}`]));
  const prefix = path === "" ? "" : `${path}.`;
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, Array.isArray(value) ? `${path}[${key}]` : prefix + key, [...keys, key]),
  );
}

/** The game's own words for a change to a leaf. A label for a field stands for all that is in it. */
function labelOf(labels: unknown, { keys, value }: Leaf, idle: unknown): string | undefined {
  let label = labels;
  for (const key of typeof value === "string" ? [...keys, value] : keys)
    if (isRecord(label)) label = Object.hasOwn(label, key) ? label[key] : undefined;
  if (Array.isArray(label)) return label[Number(value) < Number(idle ?? 0) ? 0 : 1];
  return typeof label === "string" ? label : undefined;
}

function describe({ path, value }: Leaf): string {
  if (value === true) return path;
  if (typeof value !== "number") return `${path} ${value}`;
  return `${path} ${value < 0 ? "−" : "+"}${Math.abs(Number(value.toFixed(2)))}`;
}
