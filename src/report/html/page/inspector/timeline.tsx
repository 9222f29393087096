import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useTheme } from "../theme.js";
import { useSize } from "./hooks.js";
import { AUTHORITY_PX, AXIS_PX, LaneMarks, laneHeight, ROW_PX } from "./lanes.js";
import { Legend, MARKS } from "./marks.js";
import { atCorrection, type Viewing } from "./place.js";
import { TimelineCanvas } from "./timeline-canvas.js";
import { type Tip, TipBox, tipOf } from "./tip.js";
import type { Zoom } from "./zoom.js";

const MAX_LANES = 16;
/** A pointer that moves less than this between down and up has clicked. */
const CLICK_PX = 4;

/** A lane for each machine. Dragging on the lanes scrubs, and on the axis or with Shift it pans. */
export function TimelineView({ log, place, go, zoom }: Viewing & { zoom: Zoom }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const timeline = useRef<TimelineCanvas | null>(null);
  const drag = useRef<{ startX: number; lastX: number; pans: boolean; hasMoved: boolean } | null>(null);
  const [tip, setTip] = useState<Tip>();
  const { width } = useSize(canvas);
  const theme = useTheme();
  const { span } = zoom;
  const { seats: all, packets } = log.tickLog;
  const seats = all.filter((seat, index) => index < MAX_LANES || seat === place.seat);
  const height = AXIS_PX + AUTHORITY_PX + seats.length * laneHeight(log);
  useLayoutEffect(() => {
    if (canvas.current === null || width === 0) return;
    timeline.current = new TimelineCanvas(canvas.current, span, width, height);
    new LaneMarks(timeline.current, log, place, seats).draw();
  }, [span.fromMs, span.lengthMs, width, height, theme, place.tick, place.correction, place.seat]);

  const msPerPx = span.lengthMs / width;
  const timeAt = (x: number): number => span.fromMs + Math.max(0, Math.min(width, x)) * msPerPx;
  const move = ({ offsetX: x, offsetY: y }: PointerEvent): void => {
    const held = drag.current;
    const spot = held === null ? timeline.current?.spotAt(x, y) : undefined;
    setTip(tipOf(spot, x, y, width));
    if (held === null || (!held.hasMoved && Math.abs(x - held.startX) < CLICK_PX)) return;
    if (held.pans) zoom.pan((held.lastX - x) / width);
    else go({ tick: log.tickAt(timeAt(x)) });
    Object.assign(held, { lastX: x, hasMoved: true });
  };
  const release = ({ offsetX: x, offsetY: y }: PointerEvent): void => {
    if (drag.current?.hasMoved === false) {
      const number = timeline.current?.spotAt(x, y)?.correction;
      go(number === undefined ? { tick: log.tickAt(timeAt(x)) } : atCorrection(log, number));
    }
    drag.current = null;
  };
  const turn = (event: WheelEvent): void => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey)
      zoom.by(Math.exp(Math.max(-50, Math.min(50, deltaY)) / 120), timeAt(event.offsetX));
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) zoom.pan((deltaX || deltaY) / width);
    else return;
    event.preventDefault();
  };
  const rows = Object.entries(ROW_PX).filter(([name]) => name !== "packets" || packets !== null);

  return (
    <>
      <div class="ins-lanes">
        <div class="ins-names">
          <div class="ins-axis" style={{ height: `${AXIS_PX}px` }}>
            <span>tick</span>
            <span>time</span>
          </div>
          <div style={{ height: `${AUTHORITY_PX}px` }}>
            <b>{log.tickLog.authority}</b>
          </div>
          {seats.map((seat) => (
            <div key={seat} style={{ height: `${laneHeight(log)}px` }}>
              <button type="button" aria-pressed={seat === place.seat} onClick={() => go({ seat })}>
                Seat {seat}
              </button>
              <span class="ins-rows">
                {rows.map(([name, px]) => (
                  <span key={name} style={{ lineHeight: `${px}px` }}>
                    {name}
                  </span>
                ))}
              </span>
            </div>
          ))}
        </div>
        <div class="ins-lanes-canvas">
          <canvas
            ref={canvas}
            style={{ height: `${height}px` }}
            role="img"
            aria-label={`The timeline from tick ${log.tickAt(span.fromMs)} to ${log.tickAt(span.fromMs + span.lengthMs)}`}
            onPointerDown={(event) => {
              if (event.button !== 0) return;
              event.currentTarget.setPointerCapture(event.pointerId);
              const pans = event.shiftKey || event.offsetY < AXIS_PX || event.pointerType === "touch";
              drag.current = { startX: event.offsetX, lastX: event.offsetX, pans, hasMoved: false };
            }}
            onPointerMove={move}
            onPointerUp={release}
            onPointerCancel={() => {
              drag.current = null;
            }}
            onPointerLeave={() => setTip(undefined)}
            onWheel={turn}
          />
          {tip && <TipBox {...tip} />}
        </div>
      </div>
      {seats.length < all.length && (
        <p class="ins-caption">
          {seats.length} of {all.length} seats have a lane. Choose another under the picture to add it.
        </p>
      )}
      <Legend
        without={[
          ...(packets === null ? [MARKS.down, MARKS.up, MARKS.dropped] : []),
          ...(packets?.some((packet) => packet[5]) ? [] : [MARKS.overflowed]),
          ...(log.inspection.fault === null ? [MARKS.fault] : []),
        ]}
      />
    </>
  );
}
