import type { ComponentChildren } from "preact";
import { figure } from "../../../../text/figures.js";

/** Maps values to places across a strip. */
export interface Scale {
  readonly ticks: readonly number[];
  readonly decimals: number;
  at(value: number): string;
  /** The style of something that reaches from one value to another. */
  span(from: number, to: number): { left: string; width: string };
}

const ABOUT_TICKS = 4;

/** A scale that holds all the values, and ends on round numbers. */
export function scaleOf(values: readonly (number | null)[]): Scale {
  const known = values.filter((value) => value !== null);
  const [least, most] = known.length === 0 ? [0, 1] : [Math.min(...known), Math.max(...known)];
  const rough = (most - least || Math.abs(most) || 1) / ABOUT_TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const steps = Math.max(1, Math.ceil(most / step) - first);
  const share = (value: number): number => Math.min(100, Math.max(0, (100 * (value / step - first)) / steps));
  return {
    ticks: Array.from({ length: steps + 1 }, (_, index) => (first + index) * step),
    decimals: Math.min(20, Math.max(0, -Math.floor(Math.log10(step)))),
    at: (value) => `${share(value)}%`,
    span: (from, to) => ({ left: `${share(from)}%`, width: `${share(to) - share(from)}%` }),
  };
}

export interface Strip {
  readonly key: string;
  readonly label: ComponentChildren;
  readonly marks: ComponentChildren;
  /** What the marks show, as text. */
  readonly figures: ComponentChildren;
}

/** Rows of marks over one axis. */
export function Strips(props: { scale: Scale; axis: string; rows: readonly Strip[]; kind?: "tall" | "named" }) {
  const { scale } = props;
  return (
    <div class={`strips ${props.kind ?? ""}`}>
      {props.rows.map(({ key, label, marks, figures }) => (
        <div class="strip" key={key}>
          <div class="strip-label">{label}</div>
          <div class="strip-plot" aria-hidden="true">
            {scale.ticks.map((tick) => (
              <i key={tick} class={tick === 0 ? "rule zero" : "rule"} style={{ left: scale.at(tick) }} />
            ))}
            {marks}
          </div>
          <div class="strip-figures">{figures}</div>
        </div>
      ))}
      <div class="strip">
        <div class="strip-axis">
          {scale.ticks.map((tick) => (
            <span key={tick} style={{ left: scale.at(tick) }}>
              {figure(tick, scale.decimals)}
            </span>
          ))}
          <div>{props.axis}</div>
        </div>
      </div>
    </div>
  );
}

/** A value on its interval. Each chart says what a hollow mark means. */
export function Interval(props: {
  scale: Scale;
  value: number;
  low: number | null;
  high: number | null;
  isHollow?: boolean;
}) {
  const { scale, low, high } = props;
  return (
    <>
      {low !== null && high !== null && <i class="whisker" style={scale.span(low, high)} />}
      <i class={props.isHollow ? "dot hollow" : "dot"} style={{ left: scale.at(props.value) }} />
    </>
  );
}
