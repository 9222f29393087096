import { rate } from "../../../../text/figures.js";
import { useFirst } from "../parts/basics.js";

export interface BarRow {
  readonly label: string;
  readonly value: number;
  readonly note?: string;
  /** Whether it stands for the rest, and not for one thing. */
  readonly isRest?: boolean;
}

/** A table whose figures are also bars. With `total`, each has its share too. */
export function Bars(props: {
  rows: readonly BarRow[];
  of: string;
  unit: string;
  total?: number;
  decimals?: number;
  first?: number;
}) {
  const { rows, total, decimals = 0 } = props;
  const most = Math.max(...rows.map(({ value }) => value)) || 1;
  const [shown, more] = useFirst(rows, props.first ?? 12);
  return (
    <>
      <table class="bars">
        <thead>
          <tr>
            <th scope="col">{props.of}</th>
            <td />
            <th scope="col" class="number">
              {props.unit}
            </th>
            {total !== undefined && (
              <th scope="col" class="number">
                %
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {shown.map(({ label, value, note, isRest }) => (
            <tr key={label}>
              <th scope="row">
                {isRest ? <em>{label}</em> : <code>{label}</code>}
                {note && <small>{note}</small>}
              </th>
              <td class="bar-track">
                {value > 0 && <div class={isRest ? "bar rest" : "bar"} style={{ width: `${(100 * value) / most}%` }} />}
              </td>
              <td class="number">{rate(value, decimals)}</td>
              {total !== undefined && <td class="number faint">{rate((100 * value) / total, 1)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
