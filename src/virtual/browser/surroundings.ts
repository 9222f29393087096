// What a page can learn of its browser and screen, and the parts of a browser that have no bearing on netcode.
import { anything } from "../core/anything.js";
import { CanvasRenderingContext2D, ImageData, OffscreenCanvas, Path2D } from "./canvas.js";
import { Target } from "./events.js";
import type { Realm } from "./realm.js";

export const VIEWPORT = { width: 1280, height: 720 } as const;
export const USER_AGENT =
  "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36";
export const DRAWING_CLASSES = { CanvasRenderingContext2D, ImageData, OffscreenCanvas, Path2D };

/** Globals that exist, and accept anything. */
const INERT =
  `AudioContext webkitAudioContext OfflineAudioContext AudioBuffer AudioNode AudioParam AudioListener GainNode
  OscillatorNode AudioBufferSourceNode ResizeObserver IntersectionObserver MutationObserver DOMParser XMLSerializer
  DOMMatrix DOMPoint DOMRect FontFace ImageBitmap WebGLRenderingContext WebGL2RenderingContext CanvasGradient
  CanvasPattern CSS CSSStyleSheet CSSStyleDeclaration NodeList HTMLCollection ShadowRoot Range MediaStream Notification
  Gamepad SpeechSynthesisUtterance speechSynthesis customElements createImageBitmap getSelection alert focus blur
  scroll scrollTo scrollBy print`.split(/\s+/);

export function createNavigator(send: typeof fetch): object {
  return {
    userAgent: USER_AGENT,
    appVersion: USER_AGENT.replace("Mozilla/", ""),
    appName: "Netscape",
    product: "Gecko",
    vendor: "Google Inc.",
    platform: "Linux x86_64",
    language: "en-US",
    languages: ["en-US", "en"],
    onLine: true,
    cookieEnabled: true,
    hardwareConcurrency: 4,
    maxTouchPoints: 0,
    plugins: [],
    clipboard: anything(),
    mediaDevices: anything(),
    getGamepads: () => [null, null, null, null],
    vibrate: () => false,
    sendBeacon(url: string, body?: BodyInit): boolean {
      // Nobody hears what becomes of a beacon.
      send(url, { method: "POST", body, credentials: "include" })
        .then((response) => response.arrayBuffer())
        .catch(() => {});
      return true;
    },
  };
}

export function defineSurroundings(realm: Realm): void {
  const { width, height } = VIEWPORT;
  const orientation = Object.assign(new Target(realm), { type: "landscape-primary", angle: 0, lock: anything() });
  realm.defineLazily(Object.fromEntries(INERT.map((name) => [name, anything])));
  realm.global.define({
    innerWidth: width,
    innerHeight: height,
    outerWidth: width,
    outerHeight: height,
    devicePixelRatio: 1,
    scrollX: 0,
    scrollY: 0,
    pageXOffset: 0,
    pageYOffset: 0,
    screenX: 0,
    screenY: 0,
    screen: { width, height, availWidth: width, availHeight: height, colorDepth: 24, pixelDepth: 24, orientation },
    confirm: () => true,
    prompt: (_question: string, suggestion = "") => suggestion,
    open: () => null,
    getComputedStyle: (element: { style: unknown }) => element.style,
    matchMedia: (media: string) =>
      Object.assign(new Target(realm), { media, matches: false, addListener() {}, removeListener() {} }),
  });
}
