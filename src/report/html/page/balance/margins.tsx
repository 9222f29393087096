import { counted } from "../../../../text/figures.js";
import { drawnEnds, unusualSample, usualSample, withInterval } from "../../../terminal/estimates.js";
import type { BalanceView, MetricView } from "../../data.js";
import { Interval, Strips, scaleOf } from "../charts/strips.js";
import { Card, Table, useFirst } from "../parts/basics.js";
import { linkTo } from "../route.js";
import { axisOf, estimateOf } from "./words.js";

/** One metric for each profile, and for each value of each setting. */
export function Margins({ balance, metric }: { balance: BalanceView; metric: MetricView }) {
  const scale = scaleOf(metric.byMargin.flatMap((packed) => packed?.slice(0, 3) ?? []));
  const [rows, more] = useFirst(
    balance.margins.map(({ by, value }, index) => {
      const packed = metric.byMargin[index];
      const estimate = estimateOf(packed);
      const [low, high] = drawnEnds(estimate);
      return {
        key: String(index),
        label: (
          <>
            {value}
            <small>{by}</small>
          </>
        ),
        marks: packed && <Interval scale={scale} value={packed[0]} low={low} high={high} />,
        figures: (
          <>
            {withInterval(estimate)}
            <small>{counted(estimate.matches, "match", "matches")}</small>
          </>
        ),
      };
    }),
    16,
  );
  return (
    <Card title="By profile and setting" remark="Pooled over all cells, with its 95% interval.">
      <Strips scale={scale} axis={axisOf(metric)} rows={rows} />
      {more}
    </Card>
  );
}

/** Every metric by profile. Each name leads to its heat map. */
export function MetricTable({ balance, chosen }: { balance: BalanceView; chosen: MetricView | undefined }) {
  const all = balance.metrics.filter(({ path }) => !path.endsWith("]"));
  const profiles = balance.margins.flatMap(({ by, value }, index) =>
    by === "profile"
      ? [{ value, index, matches: usualSample(all.map(({ byMargin }) => estimateOf(byMargin[index]))) }]
      : [],
  );
  const [metrics, more] = useFirst(all, 20);
  if (metrics.length === 0) return null;
  return (
    <Card
      title="Every metric, by profile"
      remark="A team's metric comes from the teams of one profile. A figure from another number of matches than its column's has its own n."
    >
      <Table
        headings={[
          "Metric",

          ...profiles.map(({ value, matches }) => [value, counted(matches, "match", "matches")] as const),
        ]}
      >
        {metrics.map((metric) => (
          <tr key={metric.path} class={metric === chosen ? "chosen" : ""}>
            <th scope="row" class="metric-name">
              <a
                href={linkTo("balance", { metric: metric.path })}
                aria-current={metric === chosen}
                onClick={() => scrollTo(0, 0)}
              >
                <code>
                  {metric.path
                    .split(/(?<=\.)|(?=[A-Z])/)
                    .map((word, index) => [index > 0 && <wbr key={index} />, word])}
                </code>
              </a>{" "}
              <span class="faint">{metric.unit}</span>
            </th>
            {profiles.map(({ index, matches }) => (
              <td key={index} class="number">
                {withInterval(estimateOf(metric.byMargin[index]))}
                <small>{unusualSample(estimateOf(metric.byMargin[index]), matches)}</small>
              </td>
            ))}
          </tr>
        ))}
      </Table>
      {more}
    </Card>
  );
}
