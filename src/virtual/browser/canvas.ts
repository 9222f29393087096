import { anything } from "../core/anything.js";

const DRAWING_METHODS = `arc arcTo beginPath bezierCurveTo clearRect clip closePath drawImage ellipse fill fillRect
  fillText lineTo moveTo putImageData quadraticCurveTo rect reset resetTransform restore rotate roundRect save scale
  setLineDash setTransform stroke strokeRect strokeText transform translate addPath`.split(/\s+/);
const CHARACTER_WIDTH = 8;

function nothing(): void {}

export class Path2D {}
for (const name of DRAWING_METHODS) Object.defineProperty(Path2D.prototype, name, { value: nothing, writable: true });

export class ImageData {
  readonly data: Uint8ClampedArray;
  readonly width: number;
  readonly height: number;

  constructor(first: number | Uint8ClampedArray, second: number) {
    const hasData = first instanceof Uint8ClampedArray;
    this.width = Math.abs((hasData ? second : first) | 0);
    this.height = hasData ? first.length / 4 / second : Math.abs(second | 0);
    this.data = hasData ? first : new Uint8ClampedArray(4 * this.width * this.height);
  }
}

/** Draws nothing. Its methods are plain functions, because a game calls thousands of them for each frame. */
export class CanvasRenderingContext2D extends Path2D {
  readonly canvas: unknown;
  fillStyle = "#000000";
  strokeStyle = "#000000";
  font = "10px sans-serif";
  globalAlpha = 1;
  globalCompositeOperation = "source-over";
  imageSmoothingEnabled = true;
  lineWidth = 1;
  textAlign = "start";
  textBaseline = "alphabetic";
  createLinearGradient = anything();
  createRadialGradient = anything();
  createConicGradient = anything();
  createPattern = anything();

  constructor(canvas: unknown) {
    super();
    this.canvas = canvas;
  }

  measureText(text: unknown): object {
    const width = CHARACTER_WIDTH * String(text).length;
    const sides = { actualBoundingBoxLeft: 0, actualBoundingBoxRight: width };
    const heights = { actualBoundingBoxAscent: 8, actualBoundingBoxDescent: 2 };
    return { width, ...sides, ...heights, fontBoundingBoxAscent: 8, fontBoundingBoxDescent: 2 };
  }

  getImageData(_x: number, _y: number, width: number, height: number): ImageData {
    return new ImageData(width, height);
  }

  createImageData(size: number | ImageData, height = 0): ImageData {
    return size instanceof ImageData ? new ImageData(size.width, size.height) : new ImageData(size, height);
  }

  getTransform(): object {
    return Object.assign(anything() as object, { a: 1, b: 0, c: 0, d: 1, e: 0, f: 0 });
  }

  getLineDash(): number[] {
    return [];
  }

  isPointInPath(): boolean {
    return false;
  }

  isPointInStroke(): boolean {
    return false;
  }
}

/** A context that accepts anything, and passes the checks that engines make of a real one. */
function createWebGl(canvas: object): object {
  const gl = anything() as Record<string, unknown>;
  const limits = new Map<unknown, number>([
    [gl.MAX_TEXTURE_IMAGE_UNITS, 16],
    [gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS, 32],
    [gl.MAX_VERTEX_ATTRIBS, 16],
    [gl.MAX_TEXTURE_SIZE, 4096],
  ]);
  return Object.assign(gl, {
    canvas,
    isContextLost: () => false,
    getError: () => gl.NO_ERROR,
    getParameter: (name: unknown) => limits.get(name) ?? anything(),
    checkFramebufferStatus: () => gl.FRAMEBUFFER_COMPLETE,
    getProgramInfoLog: () => "",
    getShaderInfoLog: () => "",
  });
}

const contexts = new WeakMap<object, Map<string, unknown>>();

/** A canvas's context of one kind. Any but "2d" accepts anything. */
export function contextOf(canvas: object, kind: string): unknown {
  const own = contexts.get(canvas) ?? new Map<string, unknown>();
  if (own.has(kind)) return own.get(kind);
  own.set(kind, kind === "2d" ? new CanvasRenderingContext2D(canvas) : createWebGl(canvas));
  contexts.set(canvas, own);
  return own.get(kind);
}

export class OffscreenCanvas {
  width: number;
  height: number;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
  }

  getContext(kind: string): unknown {
    return contextOf(this, kind);
  }

  transferToImageBitmap(): object {
    return { width: this.width, height: this.height };
  }

  async convertToBlob(): Promise<Blob> {
    return new Blob();
  }
}
