import type { Spot } from "./timeline-canvas.js";

const TIP_PX = 320;

/** A text, and its place over a timeline. */
export interface Tip {
  readonly x: number;
  readonly y: number;
  readonly text: string;
}

/** The tip of a spot, beside the pointer and within a timeline of this width. */
export function tipOf(spot: Spot | undefined, x: number, y: number, width: number): Tip | undefined {
  return spot && { x: Math.max(0, Math.min(x + 12, width - TIP_PX)), y: y + 16, text: spot.text };
}

export function TipBox({ x, y, text }: Tip) {
  return (
    <div class="ins-tip" style={{ left: `${x}px`, top: `${y}px`, maxWidth: `${TIP_PX}px` }}>
      {text}
    </div>
  );
}
