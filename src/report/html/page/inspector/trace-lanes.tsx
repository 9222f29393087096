import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Inspection, Trace, TraceEntry } from "../../../../lab/results/inspection.js";
import { useTheme } from "../theme.js";
import { useSize } from "./hooks.js";
import { MARKS, type Mark } from "./marks.js";
import { TimelineCanvas } from "./timeline-canvas.js";
import { type Tip, TipBox, tipOf } from "./tip.js";
import type { Span } from "./zoom.js";

const AXIS_PX = 24;
const ROW_PX = 16;
const ROWS = ["packets", "inputs", "steps", "log", "corrections"];
const LANE_PX = ROWS.length * ROW_PX;

/** The sign of each kind of entry, and its row in a lane. */
export const TRACE_MARKS: Readonly<Record<TraceEntry["kind"], readonly [Mark, row: number]>> = {
  packet: [{ ...MARKS.down, name: "Packet" }, 0],
  applied: [MARKS.applied, 1],
  filled: [MARKS.filled, 1],
  late: [MARKS.late, 1],
  lost: [MARKS.lost, 1],
  evicted: [MARKS.evicted, 1],
  pending: [{ ...MARKS.happening, name: "Pending at the end" }, 1],
  step: [{ name: "Step", path: "M-2-2h4v4h-4z", colour: "--series-6", isFilled: true }, 2],
  log: [{ ...MARKS.event, name: "Log line" }, 3],
  correction: [MARKS.correction, 4],
};

export const clock = (atMs: number): string => `${(atMs / 1000).toFixed(3)} s`;

interface LanesProps {
  readonly trace: Trace;
  readonly fault: Inspection["fault"];
  readonly span: Span;
  readonly atMs: number;
  readonly lane: number;
  readonly go: (place: { tick?: number; lane?: number }) => void;
}

function draw(canvas: TimelineCanvas, { trace, fault, span, atMs, lane: chosen }: LanesProps): void {
  const { width, height } = canvas;
  const y = (lane: number, row: number): number => AXIS_PX + lane * LANE_PX + (row + 0.5) * ROW_PX;
  const gapMs = [10, 50, 100, 500, 1000].find((each) => (each / span.lengthMs) * width > 70) ?? 2000;
  for (let ms = Math.ceil(span.fromMs / gapMs) * gapMs; canvas.x(ms) < width; ms += gapMs) {
    canvas.line("--border", [canvas.x(ms), 4, canvas.x(ms), height]);
    canvas.label("--muted", clock(ms), canvas.x(ms) + 4, AXIS_PX / 2);
  }
  for (const lane of trace.machines.keys()) canvas.line("--border", [0, y(lane, -0.5), width, y(lane, -0.5)]);
  for (const { atMs: ms, lane, kind, text, packet } of trace.entries) {
    const [x, toX] = [canvas.x(ms), canvas.x(packet?.arrivesAtMs ?? ms)];
    if (toX < 0 || x > width) continue;
    const [mark, row] = TRACE_MARKS[kind];
    const about = { text: `${clock(ms)}: ${text.slice(0, 200)}` };
    if (packet === undefined) canvas.mark(mark, x, y(lane, row), about);
    else if (packet.arrivesAtMs === null)
      canvas.mark(packet.hasOverflowed ? MARKS.overflowed : MARKS.dropped, x, y(lane, row), about);
    else {
      const line = [x, y(lane, row), toX, y(packet.to, row)] as const;
      const isChosen = lane === chosen || packet.to === chosen;
      canvas.line((lane === 0 ? MARKS.down : MARKS.up).colour, line, { alpha: isChosen ? 0.35 : 0.08 });
      if (isChosen) canvas.spots.push({ line, ...about });
    }
  }
  if (fault !== null) canvas.mark(MARKS.fault, canvas.x(fault.tick), AXIS_PX, { text: fault.message });
  canvas.line("--accent", [canvas.x(atMs), 0, canvas.x(atMs), height], { width: 2 });
}

/** A lane for each machine of an existing game. A click or a drag scrubs. */
export function TraceLanes(props: LanesProps) {
  const { trace, span, atMs, lane, go } = props;
  const element = useRef<HTMLCanvasElement>(null);
  const canvas = useRef<TimelineCanvas | null>(null);
  const [tip, setTip] = useState<Tip>();
  const { width } = useSize(element);
  const theme = useTheme();
  const height = AXIS_PX + trace.machines.length * LANE_PX;
  useLayoutEffect(() => {
    if (element.current === null || width === 0) return;
    canvas.current = new TimelineCanvas(element.current, span, width, height);
    draw(canvas.current, props);
  }, [span.fromMs, span.lengthMs, width, theme, atMs, lane]);
  const point = ({ offsetX: x, offsetY: y, buttons }: PointerEvent): void => {
    const spot = canvas.current?.spotAt(x, y);
    setTip(tipOf(spot, x, y, width));
    if (buttons === 1) go({ tick: span.fromMs + (x / width) * span.lengthMs });
  };
  return (
    <div class="ins-lanes">
      <div class="ins-names" style={{ paddingTop: `${AXIS_PX}px` }}>
        {trace.machines.map((name, index) => (
          <div key={name} style={{ height: `${LANE_PX}px` }}>
            <button type="button" aria-pressed={index === lane} onClick={() => go({ lane: index })}>
              {name}
            </button>
            <span class="ins-rows" style={{ lineHeight: `${ROW_PX}px` }}>
              {ROWS.map((row) => (
                <span key={row}>{row}</span>
              ))}
            </span>
          </div>
        ))}
      </div>
      <div class="ins-lanes-canvas">
        <canvas
          ref={element}
          style={{ height: `${height}px` }}
          role="img"
          aria-label={`The timeline from ${clock(span.fromMs)} to ${clock(span.fromMs + span.lengthMs)}`}
          onPointerDown={point}
          onPointerMove={point}
          onPointerLeave={() => setTip(undefined)}
        />
        {tip && <TipBox {...tip} />}
      </div>
    </div>
  );
}
