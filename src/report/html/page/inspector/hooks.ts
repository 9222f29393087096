import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { UnpackedLog } from "./unpacked-log.js";

/** A frame that comes later than this, as after a hidden tab, counts as this long. */
const MAX_FRAME_MS = 100;

/** An element's size in CSS pixels, or zeros before it is laid out. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const { current } = element;
    if (current === null) return;
    const observer = new ResizeObserver(() => setSize({ width: current.clientWidth, height: current.clientHeight }));
    observer.observe(current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** The newest value, for a handler that outlives the render that made it. */
export function useLatest<Value>(value: Value): { current: Value } {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

/** Moves through the ticks at `speed` times the match's own pace. With 0 it rests. */
export function usePlayback(log: UnpackedLog, tick: number, speed: number, onTick: (tick: number) => void): void {
  const latest = useLatest({ tick, onTick });
  // A later effect would stop a frame too late, and that frame would undo the jump that stopped the playback.
  useLayoutEffect(() => {
    if (speed === 0) return;
    let atMs = log.timeOf(latest.current.tick);
    let lastMs: number | undefined;
    let frame = requestAnimationFrame(function advance(nowMs) {
      atMs += Math.min(MAX_FRAME_MS, nowMs - (lastMs ?? nowMs)) * speed;
      lastMs = nowMs;
      const next = atMs >= log.timeOf(log.inspection.lastTick) ? log.inspection.lastTick : log.tickAt(atMs);
      if (next > latest.current.tick) latest.current.onTick(next);
      frame = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(frame);
  }, [log, speed]);
}
