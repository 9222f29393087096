import type { GameClient } from "../client/game-client.js";
import type { Mode } from "../game/types.js";
import { figure, signedFigure } from "../text/figures.js";
import type { CorrectionLog } from "./correction-log.js";
import { html, type PanelPart, section, svg, write } from "./dom.js";
import { type ChartedFigure, type History, WINDOW_MS } from "./history.js";
import { PLOT, type PlotScale, plot, strokes } from "./plot.js";

interface Chart extends PlotScale {
  readonly metric: ChartedFigure;
  readonly label: string;
  readonly unit: string;
  readonly decimals?: number;
  readonly hint: string;
  /** Default: every mode. */
  readonly modes?: readonly Mode[];
}

const CHARTS: readonly Chart[] = [
  { metric: "rttMs", label: "Round trip", unit: "ms", least: 20, hint: "To the server or host and back, smoothed" },
  {
    metric: "lossPct",
    label: "Loss",
    unit: "%",
    least: 10,
    hint: "Incoming packets lost or overtaken in the last second",
  },
  {
    metric: "skewMs",
    label: "Skew",
    unit: "ms",
    least: 20,
    signed: true,
    hint: "How far this client runs ahead of (+) or behind (−) the schedule that it is steered to",
  },
  {
    metric: "queueDepth",
    label: "Queue depth",
    unit: "inputs",
    least: 5,
    hint: "Inputs waiting on the server",
    modes: ["server"],
  },
  {
    metric: "inputDelayMs",
    label: "Input delay",
    unit: "ms",
    least: 100,
    hint: "From an input to its showing",
    modes: ["lockstep", "rollback"],
  },
  {
    metric: "heldPerSec",
    label: "Held inputs",
    unit: "a second",
    least: 5,
    hint: "Ticks that went on without this player's input, which was late or lost",
    modes: ["lockstep", "rollback"],
  },
  {
    metric: "rollbackTicks",
    label: "Rollback",
    unit: "ticks",
    least: 5,
    decimals: 1,
    hint: "The mean depth of the last second's rollbacks",
    modes: ["rollback"],
  },
  {
    metric: "limitedPct",
    label: "Limited",
    unit: "%",
    least: 100,
    hint: "The share of the last second for which packets were held back, because the link carries too little",
  },
  { metric: "downKBps", label: "Down", unit: "kB/s", least: 1, decimals: 1, hint: "Received, without headers" },
  { metric: "upKBps", label: "Up", unit: "kB/s", least: 1, decimals: 1, hint: "Sent, without headers" },
];

const FRAME = { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, preserveAspectRatio: "none", "aria-hidden": "true" };

function chartRow(chart: Chart, history: History): PanelPart {
  const { metric, label, unit, decimals, signed, hint } = chart;
  const value = html("b", { "data-metric": metric });
  const top = html("span", "top");
  const [area, line] = [svg("path", "area"), svg("path", "line")];
  const zero = svg("path", { class: "zero", d: `M0,${signed ? PLOT.height / 2 : PLOT.height}H${PLOT.width}` });
  return {
    element: html(
      "div",
      { class: "chart", title: hint },
      html("div", "", html("div", "label", label), value, html("span", "unit", ` ${unit}`)),
      html("div", "plot", svg("svg", FRAME, zero, area, line), top),
    ),
    draw(nowMs) {
      const drawn = plot(history.samples, metric, chart, nowMs);
      line.setAttribute("d", drawn.line);
      area.setAttribute("d", drawn.area);
      write(top, `${signed ? "±" : ""}${drawn.top} ${unit}`);
      write(value, (signed ? signedFigure : figure)(history.latest(metric), decimals));
    },
  };
}

/** The charts, with a lane of corrections on the same time axis, and the figures that need no chart. */
export function charts(client: GameClient, history: History, log: CorrectionLog): PanelPart {
  const { hasPeers, netcode } = client.model;
  const rows = CHARTS.filter(({ modes }) => modes?.includes(netcode.mode) ?? true).map((chart) =>
    chartRow(chart, history),
  );
  const [guides, eased, snapped] = [svg("path", "guide"), svg("path", "eased"), svg("path", "snapped")];
  const [jitter, fact] = [html("b"), html("b", { "data-metric": hasPeers ? "repairs" : "interpolationDelayMs" })];
  const element = section(
    "Connection",
    `last ${WINDOW_MS / 1000} s`,
    html("div", "charts", html("div", "guides", svg("svg", FRAME, guides)), ...rows.map((row) => row.element)),
    html(
      "div",
      { class: "chart lane", title: "A short mark was eased, and a tall one snapped" },
      html("div", "label", "Corrections"),
      html("div", "plot", svg("svg", FRAME, eased, snapped)),
    ),
    html(
      "p",
      "facts",
      html("span", "", "Jitter ", jitter),
      html("span", "", hasPeers ? "Repairs " : "Interpolation delay ", fact),
    ),
  );
  return {
    element,
    draw(nowMs) {
      if (!element.open) return;
      for (const row of rows) row.draw(nowMs);
      const times = (isSnapped: boolean): number[] =>
        log.marks.filter((mark) => mark.snapped === isSnapped).map((mark) => mark.atMs);
      guides.setAttribute("d", strokes([...times(false), ...times(true)], nowMs));
      eased.setAttribute("d", strokes(times(false), nowMs, PLOT.height / 2));
      snapped.setAttribute("d", strokes(times(true), nowMs));
      const { jitterMs, interpolationDelayMs, repairs } = client.stats();
      write(jitter, `${figure(jitterMs)} ms`);
      write(
        fact,
        hasPeers ? `${repairs.smoothed} eased · ${repairs.snapped} snapped` : `${figure(interpolationDelayMs)} ms`,
      );
    },
  };
}
