import { counted } from "../../../../text/figures.js";
import { amount } from "../../../terminal/estimates.js";
import type { MetricView } from "../../data.js";
import { Strips, scaleOf } from "../charts/strips.js";
import { Card, Empty } from "../parts/basics.js";
import { axisOf } from "./words.js";

/** A histogram over a box plot, for each profile. */
export function Spreads({ metric, keptMatches }: { metric: MetricView; keptMatches: number }) {
  const { spreads } = metric;
  const ends = spreads.flatMap(({ quartiles }) => [quartiles[0], quartiles[4]]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const scale = scaleOf(ends);
  const hasBefore = spreads.some(({ isBefore }) => isBefore);
  const rows = spreads.map(({ profile, isBefore, matches, quartiles: [min, first, median, third, max], bins }) => ({
    key: `${isBefore} ${profile}`,
    label: (
      <>
        {profile}
        {hasBefore && <small>{isBefore ? "before" : "after"}</small>}
      </>
    ),
    marks: (
      <div class={isBefore ? "before" : ""}>
        <div class="histogram" style={scale.span(least, most)}>
          {bins.map((count, bin) => (
            <i key={bin} style={{ height: `${(100 * count) / Math.max(...bins)}%` }} />
          ))}
        </div>
        <i class="whisker" style={scale.span(min, max)} />
        <i class="box" style={scale.span(first, third)} />
        <i class="notch" style={{ left: scale.at(median) }} />
      </div>
    ),
    figures: (
      <>
        {amount(median)}
        <small>{counted(matches, "match", "matches")}</small>
      </>
    ),
  }));
  return (
    <Card
      title="Distribution by profile"
      remark={`One value a match, from ${counted(keptMatches, "match", "matches")} of all cells. The box is the middle half, and the figure the median.`}
    >
      {rows.length > 0 ? (
        <Strips scale={scale} axis={axisOf(metric)} rows={rows} kind="tall" />
      ) : (
        <Empty>
          {metric.scope === "team"
            ? "This is a team's metric, and no team of one profile has data for it."
            : "No match that the report keeps has data for it."}
        </Empty>
      )}
    </Card>
  );
}
