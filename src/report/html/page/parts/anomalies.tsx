import { DETECTORS } from "../../../../project/config/built-in-metrics.js";
import { figure, rate } from "../../../../text/figures.js";
import { DETECTOR_NAMES, idleHint } from "../../../terminal/anomalies.js";
import type { CellView } from "../../data.js";
import { linkTo } from "../route.js";
import { Badge, Card, Table } from "./basics.js";

/** Each detector, with the cell where it fired most. */
export function AnomalyTable({ cells, isExisting }: { cells: readonly CellView[]; isExisting: boolean }) {
  const [isolated] = cells
    .flatMap(({ label, isolation }) => (isolation === null ? [] : [{ label, ...isolation }]))
    .sort((a, b) => a.score - b.score);
  const results = DETECTORS.map((name) => {
    const seen = cells.flatMap(({ label, anomalies }, cell) =>
      anomalies[name] === null ? [] : [{ label, cell, ...anomalies[name] }],
    );
    const total = seen.reduce((sum, { count }) => sum + count, 0);
    return { name: DETECTOR_NAMES[name], total, worst: seen.sort((a, b) => b.perMin - a.perMin)[0] };
  });
  const fired = results.flatMap(({ worst, ...result }) => (worst && result.total > 0 ? [{ ...result, ...worst }] : []));
  const idle = DETECTORS.filter((name) => cells.every(({ anomalies }) => anomalies[name] === null));
  return (
    <Card title="Anomalies" remark="Odd play that breaks no rule, and never changes the verdict by itself.">
      <p class="badges">
        {results.map(({ name, total, worst }) => (
          <Badge key={name} tone={worst === undefined ? "plain" : total > 0 ? "invalid" : "pass"}>
            {name}: {worst === undefined ? "off" : total > 0 ? "found" : "none found"}
          </Badge>
        ))}
      </p>
      {idle.length > 0 && <p class="afterword">{idleHint(idle, isExisting)}</p>}
      {fired.length > 0 && (
        <Table headings={["Detector", ["Episodes", "in all"], ["At worst", "/min a player"], "Where", "First there"]}>
          {fired.map(({ name, total, perMin, cell, label, example }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class="number">{figure(total)}</td>
              <td class="number">{rate(perMin, 2)}</td>
              <td>
                <a href={linkTo("health", { cell: String(cell) })}>{label}</a>
              </td>
              <td>{example && `seed ${example.seed}, tick ${example.tick}, seat ${example.seat}`}</td>
            </tr>
          ))}
        </Table>
      )}
      {isolated && (
        <p class="afterword">
          <strong>Disconnect isolation: {isolated.score} of 100</strong> at worst, in {isolated.label}. When a player
          vanished, the others' longest gap was {figure(isolated.longestGapMs)} ms, against{" "}
          {figure(isolated.control.longestGapMs)} ms with nobody gone.
        </p>
      )}
    </Card>
  );
}
