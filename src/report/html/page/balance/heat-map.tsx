import { counted, figure } from "../../../../text/figures.js";
import { amount, INTERVAL_LEGEND, withInterval } from "../../../terminal/estimates.js";
import type { BalanceView, CellView, MetricView } from "../../data.js";
import { Card } from "../parts/basics.js";
import { linkTo } from "../route.js";
import { axisOf, estimateOf } from "./words.js";

/** The matrix, with each cell's figure written on its shade. */
export function HeatMap({
  balance,
  metric,
  cells,
}: {
  balance: BalanceView;
  metric: MetricView;
  cells: readonly CellView[];
}) {
  const { places } = balance;
  const rows = [...new Set(places.map(({ row }) => row))];
  const columns = [...new Set(places.map(({ column }) => column))];
  const cellAt = new Map(places.map(({ row, column }, cell) => [`${row}\n${column}`, cell]));
  const values = metric.byCell.flatMap((packed) => (packed === null ? [] : [packed[0]]));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // The longer side goes down the page, unless it is short enough to go across.
  const isTurned = columns.length > 8 ? columns.length > rows.length : columns.length === 1 && rows.length <= 6;
  const [down, across] = isTurned ? [columns, rows] : [rows, columns];

  const tile = (cell: number | undefined) => {
    if (cell === undefined) return null;
    const packed = metric.byCell[cell] ?? null;
    const [value, reach] = withInterval(estimateOf(packed)).split(" ");
    const heat = packed === null || most === least ? 0 : (packed[0] - least) / (most - least);
    const count = `${figure(places[cell]?.qualified ?? 0)} of ${figure(cells[cell]?.matches ?? 0)} matches qualified`;
    return (
      <a
        class={packed === null ? "tile blank" : "tile"}
        style={{ "--heat": heat }}
        href={linkTo("health", { cell: String(cell) })}
        title={`${cells[cell]?.label}: ${count}`}
      >
        {packed === null ? "no data" : value} {reach && <small>{reach}</small>}
        {packed && <small class="sample">{counted(packed[3], "match", "matches")}</small>}
      </a>
    );
  };
  return (
    <Card
      title={`${metric.path} across the matrix`}
      remark={`By line-up and ${balance.columnsBy}. Each cell links to its netcode health.`}
    >
      <div class="scroller heat-scroller">
        <table class="heat">
          <thead>
            <tr>
              <td />
              {across.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {down.map((name) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {across.map((other) => (
                  <td key={other}>{tile(cellAt.get(isTurned ? `${other}\n${name}` : `${name}\n${other}`))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="legend">
        <span>
          {amount(least)} <i class="ramp" /> {amount(most)}
        </span>
        <span>{axisOf(metric)}</span>
      </p>
      <p class="afterword faint">{INTERVAL_LEGEND}.</p>
    </Card>
  );
}
