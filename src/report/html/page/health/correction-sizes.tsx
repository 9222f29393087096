import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { CloseUp, CorrectionPoint } from "../../../../lab/results/check-report.js";
import { counted, figure } from "../../../../text/figures.js";
import { amount } from "../../../terminal/estimates.js";
import { Empty, Table } from "../parts/basics.js";
import { useTheme } from "../theme.js";

const HEIGHT_PX = 260;
const MARK_PX = 6;

/** An abnormal correction is a triangle, so that it differs by more than colour. */
function drawAbnormal(plot: uPlot, points: readonly CorrectionPoint[], tickRate: number, colour: string): void {
  const { ctx } = plot;
  const reach = MARK_PX * devicePixelRatio;
  ctx.save();
  ctx.fillStyle = colour;
  for (const { tick, size } of points.filter(({ verdict }) => verdict === "abnormal")) {
    const [x, y] = [plot.valToPos(tick / tickRate, "x", true), plot.valToPos(size, "y", true)];
    ctx.fill(new Path2D(`M${x} ${y - 1.3 * reach}l${1.2 * reach} ${2.1 * reach}h${-2.4 * reach}z`));
  }
  ctx.restore();
}

function plotIn(
  box: HTMLElement,
  closeUp: CloseUp,
  points: readonly CorrectionPoint[],
  onPoint: (index: number | null) => void,
): uPlot {
  const { tickRate, ticks } = closeUp;
  const style = getComputedStyle(box);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`);
  const font = `12px ${style.fontFamily}`;
  const axis = {
    stroke: colour("muted"),
    font,
    labelFont: font,
    grid: { stroke: colour("grid"), width: 1 },
    ticks: { show: false },
  };
  const line = { paths: uPlot.paths.stepped?.({ align: -1 }), points: { show: false } };
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT_PX,
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 11 } },
    scales: {
      x: { time: false, range: [0, Math.max(1, ticks) / tickRate] },
      y: { range: (_plot, _least, most) => [0, 1.1 * most || 1] },
    },
    axes: [
      { ...axis, label: "Time in the match (s)", size: 30 },
      { ...axis, label: "Size (game units)" },
    ],
    series: [
      {},
      { stroke: colour("series-1"), paths: () => null, points: { show: true, size: 7, fill: colour("series-1") } },
      { ...line, stroke: colour("series-2"), width: 2 },
      { ...line, stroke: colour("series-6"), width: 1.5, dash: [3, 4] },
    ],
    hooks: {
      draw: [(plot) => drawAbnormal(plot, points, tickRate, colour("bad"))],
      setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)],
    },
  };
  const seconds = points.map(({ tick }) => tick / tickRate);
  const unjudged = points.findLastIndex(({ verdict }) => verdict === "unjudged");
  // The two parts of the line share a point, so that they meet.
  const judging = points.map(({ threshold }, index) => (index >= unjudged ? threshold : null));
  const learning = points.map(({ threshold }, index) => (index <= unjudged ? threshold : null));
  return new uPlot(options, [seconds, points.map(({ size }) => size), judging, learning], box);
}

/** One seat's corrections in its cell's first match, against the monitor's moving threshold. */
export function CorrectionSizes({ closeUp, seat }: { closeUp: CloseUp | null; seat: number }) {
  const box = useRef<HTMLDivElement>(null);
  const theme = useTheme();
  const [pointed, setPointed] = useState<number | null>(null);
  const { corrections = 0, points: given = [] } = closeUp?.seats[seat] ?? {};
  // A peer may correct an earlier tick later.
  const points = given.toSorted((a, b) => a.tick - b.tick);
  useEffect(() => {
    const element = box.current;
    if (element === null || closeUp === null) return;
    const plot = plotIn(element, closeUp, points, setPointed);
    const observer = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT_PX }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [closeUp, seat, theme]);

  if (closeUp === null) return <Empty>This chart is of a cell's first match, which this page does not have.</Empty>;
  if (points.length === 0)
    return <Empty>This seat had no correction in the first match, at seed {closeUp.seed}.</Empty>;
  const point = pointed === null ? undefined : points[pointed];
  const count = `${points.length < corrections ? `the first ${points.length} of ` : ""}${counted(corrections, "correction")}`;
  const summary = `The first match, at seed ${closeUp.seed}: ${count}.`;
  return (
    <>
      <div ref={box} class="canvas-box" role="img" aria-label={summary} />
      <p class="legend">
        <span>
          <i class="dot" /> correction
        </span>
        <span>
          <i class="triangle" /> abnormal
        </span>
        <span>
          <i class="line" /> threshold
        </span>
        <span>
          <i class="dashes" /> threshold while there are too few corrections to judge any
        </span>
      </p>
      <p class="afterword faint">
        {point
          ? `Tick ${point.tick}: ${point.cause}, size ${amount(point.size)} against ${amount(point.threshold)}, ${point.verdict}.`
          : summary}
      </p>
      <details>
        <summary>As a table</summary>
        <Table headings={[["Tick", ""], ["Size", ""], ["Threshold", ""], "Verdict", "Cause"]}>
          {points.map((each, index) => (
            <tr key={index}>
              <td class="number">{figure(each.tick)}</td>
              <td class="number">{amount(each.size)}</td>
              <td class="number">{amount(each.threshold)}</td>
              <td>{each.verdict}</td>
              <td>{each.cause}</td>
            </tr>
          ))}
        </Table>
      </details>
    </>
  );
}
