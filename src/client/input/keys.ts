import type { GameSchemas } from "../../game/types.js";
import { InputLatch } from "../../kit/input-latch.js";
import type { ConnectOptions, Keys } from "../types.js";
import { checkKeyCodes } from "./check-key-codes.js";

const TYPING = /^(INPUT|TEXTAREA|SELECT)$/;
/** macOS reports the release of these even while the command key is down. */
const MODIFIER = /^(Shift|Control|Alt)/;

/** Checks codes, except in a page built for production, where a bundler drops this body and all that it calls. */
function vet(codes: string[]): void {
  let check: typeof checkKeyCodes | undefined;
  try {
    if (process.env.NODE_ENV !== "production") check = checkKeyCodes;
  } catch {
    // The bundler did not replace `process.env.NODE_ENV`, and a page has no `process`.
    check = checkKeyCodes;
  }
  check?.(codes);
}

/** The keyboard and the pointer. */
export class PageKeys implements Keys {
  readonly latch = new InputLatch();
  readonly pointer = { x: 0.5, y: 0.5 };
  /** The keys that the game has asked about, which the page should then not scroll by. */
  readonly #used = new Set<string>();

  readonly held = (...codes: string[]): boolean => this.#ask(codes).some((code) => this.latch.held(code));

  readonly pressed = (...codes: string[]): boolean => this.#ask(codes).some((code) => this.latch.pressed(code));

  readonly axis: Keys["axis"] = (negative, positive) =>
    Number(this.held(...[positive].flat())) - Number(this.held(...[negative].flat()));

  /** Follows a window's events until `signal` aborts. */
  listen(page: Window, element: ConnectOptions<GameSchemas>["element"], signal: AbortSignal): void {
    const { latch, pointer } = this;
    const on = <Name extends keyof WindowEventMap>(name: Name, handle: (event: WindowEventMap[Name]) => void): void =>
      page.addEventListener(name, handle, { signal });
    const follow = ({ clientX, clientY }: PointerEvent | MouseEvent): void => {
      const box = element?.getBoundingClientRect() ?? {
        left: 0,
        top: 0,
        width: page.innerWidth,
        height: page.innerHeight,
      };
      pointer.x = Math.min(1, Math.max(0, (clientX - box.left) / (box.width || 1)));
      pointer.y = Math.min(1, Math.max(0, (clientY - box.top) / (box.height || 1)));
    };
    const isOurs = (event: Event): boolean => element === undefined || event.composedPath().includes(element as never);
    const keysDown = new Set<string>();
    on("keydown", (event) => {
      const target = event.composedPath()[0] as HTMLElement | undefined;
      // With the command key down, macOS never says that the other key came up.
      if (TYPING.test(target?.tagName ?? "") || target?.isContentEditable || event.metaKey) return;
      if (this.#used.has(event.code) && !event.ctrlKey && !event.altKey) event.preventDefault();
      if (event.repeat) return;
      latch.down(event.code);
      if (!MODIFIER.test(event.code)) keysDown.add(event.code);
    });
    on("keyup", ({ code, key }) => {
      // Any key may have come up unreported while the command key was down.
      const isCommand = key === "Meta" || code === "MetaLeft" || code === "MetaRight";
      for (const released of isCommand ? [code, ...keysDown] : [code]) {
        latch.up(released);
        keysDown.delete(released);
      }
    });
    on("pointermove", follow);
    on("pointerdown", (event) => {
      follow(event);
      if (isOurs(event)) latch.down(`Mouse${event.button}`);
    });
    on("pointerup", (event) => latch.up(`Mouse${event.button}`));
    on("pointercancel", () => latch.up("Mouse0"));
    // A second button, pressed while one is down, makes no pointer event of its own.
    on(
      "mousedown",
      (event) => event.buttons & (event.buttons - 1) && isOurs(event) && latch.down(`Mouse${event.button}`),
    );
    on("mouseup", (event) => latch.up(`Mouse${event.button}`));
    on("contextmenu", (event) => this.#used.has("Mouse2") && isOurs(event) && event.preventDefault());
    on("blur", () => latch.reset());
  }

  /** Gives the keys back to the page, until the game asks about them again. */
  release(): void {
    this.#used.clear();
  }

  #ask(codes: string[]): string[] {
    if (codes.every((code) => this.#used.has(code))) return codes;
    vet(codes);
    for (const code of codes) this.#used.add(code);
    return codes;
  }
}
