import { figure, rate } from "../../../../text/figures.js";
import type { CellView } from "../../data.js";
import { Badge, Table, useFirst } from "../parts/basics.js";
import { linkTo } from "../route.js";

type Means = CellView["means"];

type Column = readonly [key: keyof Means, name: string, unit: string, decimals: number, format?: typeof rate];

/** Each figure is written as the terminal writes it. */
const COLUMNS: readonly Column[] = [
  ["rttMs", "Round trip", "ms", 0],
  ["inputDelayMs", "Input delay", "ms", 0],
  ["missedTickPct", "Missed ticks", "%", 2, rate],
  ["correctionsPerMin", "Corrections", "/min", 1, rate],
  ["tickSkewMs", "Skew", "ms", 1],
  ["up", "Up", "B/s", 0],
  ["down", "Down", "B/s", 0],
  ["limitedPct", "Limited", "% of time", 1, rate],
];

export function seatName({ profile }: CellView["seats"][number], seat: number): string {
  return `seat ${seat}${profile === null ? "" : `, ${profile}`}`;
}

/** The columns of some rows. Each figure has a bar beneath it, against the largest in its column. */
function columnsOf(all: readonly Means[]) {
  // A column needs data, and only peers delay their inputs.
  const columns = COLUMNS.filter(([key]) =>
    all.some((means) => (key === "inputDelayMs" ? means[key] : means[key] !== null)),
  );
  // Figures that round to nothing get no long bars.
  const most = columns.map(([key, , , decimals]) =>
    Math.max(10 ** (1 - decimals), ...all.map((means) => Math.abs(means[key] ?? 0))),
  );
  return {
    headings: columns.map(([, name, unit]) => [name, unit] as const),
    figures: (means: Means) =>
      columns.map(([key, , , decimals, format = figure], column) => (
        <td key={key} class="number metered">
          {format(means[key], decimals)}
          {all.length > 1 && <i style={{ "--share": Math.abs(means[key] ?? 0) / (most[column] as number) }} />}
        </td>
      )),
  };
}

export function CellTable({ cells, chosen }: { cells: readonly CellView[]; chosen: number }) {
  const [shown, more] = useFirst(cells, 12);
  const { headings, figures } = columnsOf(cells.map(({ means }) => means));
  return (
    <>
      <Table headings={["Cell", ["Matches", ""], ...headings]}>
        {shown.map(({ label, matches, means, barren }, cell) => (
          <tr key={cell} class={cell === chosen ? "chosen" : ""}>
            <th scope="row">
              <a href={linkTo("health", { cell: String(cell) })} aria-current={cell === chosen}>
                {label}
              </a>{" "}
              {barren && <Badge tone="invalid">given up</Badge>}
            </th>
            <td class="number">{figure(matches)}</td>
            {figures(means)}
          </tr>
        ))}
      </Table>
      {more}
    </>
  );
}

export function SeatTable({ cell, index, chosen }: { cell: CellView; index: number; chosen: number }) {
  const rows = cell.seats.map((health) => ({
    health,
    means: {
      rttMs: health.rttMs.mean,
      inputDelayMs: health.inputDelayMs.mean,
      tickSkewMs: health.tickSkewMs.mean,
      missedTickPct: health.missedTickPct,
      correctionsPerMin: health.correctionsPerMin,
      ...health.bytesPerSec,
      limitedPct: health.limitedPct ?? null,
    },
  }));
  const [shown, more] = useFirst(rows, 8);
  const { headings, figures } = columnsOf(rows.map(({ means }) => means));
  return (
    <>
      <Table headings={["Player", ...headings, ...(cell.hasPeers ? [["Held", "inputs"] as const] : [])]}>
        {shown.map(({ health, means }, seat) => (
          <tr key={seat} class={seat === chosen ? "chosen" : ""}>
            <th scope="row">
              <a href={linkTo("health", { cell: String(index), seat: String(seat) })} aria-current={seat === chosen}>
                {seatName(health, seat)}
              </a>
            </th>
            {figures(means)}
            {cell.hasPeers && <td class="number">{figure(health.heldInputs)}</td>}
          </tr>
        ))}
      </Table>
      {more}
    </>
  );
}
