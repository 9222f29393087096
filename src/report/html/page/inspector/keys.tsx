import { useLayoutEffect } from "preact/hooks";
import { useLatest } from "./hooks.js";
import type { Zoom } from "./zoom.js";

/** By `KeyboardEvent.key`, with letters in lower case. */
type Actions = Readonly<Record<string, (isShifted: boolean) => void>>;
type KeyHelp = readonly [keys: readonly string[], does: string];

/**
 * Gives keys to the inspector. A control that the reader reached with Tab keeps the keys that work it. One that has
 * the focus only because it was clicked keeps none.
 */
export function useKeys(actions: Actions): void {
  const latest = useLatest(actions);
  useLayoutEffect(() => {
    // `:focus-visible` cannot tell the two apart, because any key press makes it match.
    let clicked: Element | null = null;
    const point = ({ target }: PointerEvent): void => {
      clicked = target instanceof Element ? target.closest("select, button, summary") : null;
    };
    const press = (event: KeyboardEvent): void => {
      const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      if (key === "Tab") clicked = null;
      if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(latest.current, key)) return;
      const owners = key === " " ? "select, button, summary" : "select";
      const owner = event.target instanceof Element ? event.target.closest<HTMLElement>(owners) : null;
      if (owner !== null && owner !== clicked) return;
      // Some browsers work a focused control whether or not the key's default is prevented.
      owner?.blur();
      event.preventDefault();
      latest.current[key]?.(event.shiftKey);
    };
    addEventListener("pointerdown", point, true);
    addEventListener("keydown", press);
    return () => {
      removeEventListener("pointerdown", point, true);
      removeEventListener("keydown", press);
    };
  }, []);
}

/** The keys that zoom and pan. Plus and minus work with Shift or without. */
export function zoomKeys({ by, pan }: Zoom): Actions {
  return {
    "+": () => by(0.5),
    "=": () => by(0.5),
    "-": () => by(2),
    _: () => by(2),
    "0": () => by(Number.POSITIVE_INFINITY),
    a: () => pan(-0.25),
    d: () => pan(0.25),
  };
}

export const ZOOM_HELP: readonly KeyHelp[] = [
  [["−", "+", "0"], "zoom"],
  [["A", "D"], "pan"],
];

export function KeyLegend({ help, remark }: { help: readonly KeyHelp[]; remark?: string }) {
  return (
    <ul class="ins-legend ins-keys" aria-label="Keys">
      {help.map(([keys, does]) => (
        <li key={does}>
          {keys.map((key) => (
            <kbd key={key}>{key}</kbd>
          ))}{" "}
          {does}
        </li>
      ))}
      {remark && <li>{remark}</li>}
    </ul>
  );
}
