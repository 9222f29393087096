import { figure } from "../../../../text/figures.js";
import type { CellView } from "../../data.js";
import { Interval, Strips, scaleOf } from "../charts/strips.js";
import { useFirst } from "../parts/basics.js";

const SUMMARIES = [
  ["rttMs", "Round trip (ms)"],
  ["queueWaitMs", "Wait in the server's queue (ms)"],
  ["tickSkewMs", "Skew, ahead of the schedule (ms)"],
  ["inputDelayMs", "Input delay (ms)"],
  ["rollbackTicks", "Depth of a rollback (ticks)"],
  ["transportRttMs", "WebRTC's own round trip (ms)"],
] as const;

/** How each seat's timings are spread, for those that were measured and are not always zero. */
export function Timings({ cell }: { cell: CellView }) {
  const [seats, more] = useFirst(cell.seats, 8);
  const charts = SUMMARIES.flatMap(([key, axis]) => {
    const measured = seats.flatMap((health, seat) => (health[key]?.mean == null ? [] : [{ seat, ...health[key] }]));
    if (measured.every(({ min, max }) => min === 0 && max === 0)) return [];
    const scale = scaleOf([0, ...measured.flatMap(({ min, max }) => [min, max])]);
    const rows = measured.map(({ seat, min, mean, p95, max }) => ({
      key: String(seat),
      label: `seat ${seat}`,
      marks: (
        <>
          <Interval scale={scale} value={mean ?? 0} low={min} high={max} />
          {p95 !== null && <i class="notch" style={{ left: scale.at(p95) }} />}
        </>
      ),
      figures: (
        <>
          {figure(mean, 1)}
          <small>p95 {figure(p95, 1)}</small>
        </>
      ),
    }));
    return [<Strips key={key} scale={scale} axis={axis} rows={rows} />];
  });
  if (charts.length === 0) return null;
  return (
    <>
      <div class="pair timings">{charts}</div>
      <p class="legend">
        <span>
          <i class="dot" /> mean
        </span>
        <span>
          <i class="notch" /> 95th percentile
        </span>
        <span>
          <i class="whisker" /> least to most
        </span>
      </p>
      {more}
    </>
  );
}
