import { AnomalyTable } from "../parts/anomalies.js";
import { Card, Choice, Empty } from "../parts/basics.js";
import { changed, type ViewProps } from "../route.js";
import { HeatMap } from "./heat-map.js";
import { Margins, MetricTable } from "./margins.js";
import { Movements } from "./movements.js";
import { Spreads } from "./spreads.js";
import { Verdict } from "./verdict.js";

/** One metric across the matrix, and then all of them. */
export function Balance({ data, query, setQuery }: ViewProps) {
  const { balance, cells, comparison, isExisting } = data;
  const named = (path: string | null) => balance?.metrics.find((each) => each.path === path);
  const metric = named(query.get("metric")) ?? named(balance?.first ?? null);
  return (
    <>
      <h1 class="unseen">Balance</h1>
      <Verdict data={data} />
      {balance && metric && (
        <>
          <div class="toolbar">
            <Choice
              label="Metric"
              value={metric.path}
              options={balance.metrics.map(({ path, unit }) => [path, unit === null ? path : `${path} (${unit})`])}
              onChoose={(value) => setQuery(changed(query, { metric: value }))}
            />
          </div>
          {metric.byCell.some((value) => value !== null) ? (
            <>
              <HeatMap balance={balance} metric={metric} cells={cells} />
              <div class="pair">
                <Spreads metric={metric} keptMatches={balance.keptMatches} />
                <Margins balance={balance} metric={metric} />
              </div>
            </>
          ) : (
            <Card title={metric.path}>
              <Empty>No match that qualified has data for this metric.</Empty>
            </Card>
          )}
        </>
      )}
      {comparison && <Movements comparison={comparison} balance={balance} />}
      {cells.length > 0 && <AnomalyTable cells={cells} isExisting={isExisting} />}
      {balance && <MetricTable balance={balance} chosen={metric} />}
    </>
  );
}
