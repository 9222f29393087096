/** The keys that work the panel's controls. They are kept from the game, which might cancel them. */
const CONTROL_KEYS = /^(Tab|Enter|NumpadEnter|Space|Arrow\w+|Home|End|Page\w+)$/;

function isTyping(event: Event, root: ShadowRoot): boolean {
  const target = event.composedPath()[0];
  if (!(target instanceof HTMLElement) || root.contains(target)) return false;
  return target.isContentEditable || target.matches("input, textarea, select");
}

/**
 * Shares the keyboard and the pointer with the game, until `signal` aborts. The panel has the focus only when someone
 * tabs into it. Releases always reach the game, or a key that was down would stay down.
 */
export function shareInput(root: ShadowRoot, signal: AbortSignal, panel: { toggle(): void; close(): void }): void {
  const blur = (): void => (root.activeElement as HTMLElement | null)?.blur();
  const on = <Name extends keyof WindowEventMap>(
    target: EventTarget,
    name: Name,
    handle: (event: WindowEventMap[Name]) => void,
  ): void => target.addEventListener(name, handle as EventListener, { signal });

  on(window, "keydown", (event) => {
    const isPlain = !event.repeat && !event.ctrlKey && !event.altKey && !event.metaKey;
    if (event.code === "Backquote" && isPlain && !isTyping(event, root)) panel.toggle();
  });
  on(root, "keydown", (event) => {
    if (event.code === "Escape") {
      panel.close();
      blur();
    } else if (!CONTROL_KEYS.test(event.code)) return;
    event.stopPropagation();
  });

  let isPressed = false;
  on(root, "pointerdown", (event) => {
    isPressed = true;
    event.stopPropagation();
  });
  on(root, "mousedown", (event) => event.stopPropagation());
  // A slider may be let go of anywhere on the page.
  for (const name of ["pointerup", "pointercancel"] as const) {
    on(window, name, () => {
      if (isPressed) blur();
      isPressed = false;
    });
  }
  // A label, or a finger, gives the focus only after the release. A click that a key made has no count.
  on(root, "click", (event) => {
    if (event.detail > 0) setTimeout(blur);
    event.stopPropagation();
  });
}
