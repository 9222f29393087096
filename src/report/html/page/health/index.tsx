import { counted } from "../../../../text/figures.js";
import { amount } from "../../../terminal/estimates.js";
import { CausesAndLedger } from "../overview/corrections.js";
import { Card, Choice, Empty } from "../parts/basics.js";
import { changed, indexIn, type ViewProps } from "../route.js";
import { Bandwidth } from "./bandwidth.js";
import { CorrectionSizes } from "./correction-sizes.js";
import { CellTable, SeatTable, seatName } from "./tables.js";
import { Timings } from "./timings.js";

/** Netcode health: all cells, then the players of one, then one of those. */
export function Health({ data: { cells, isExisting }, query, setQuery }: ViewProps) {
  const index = indexIn(query, "cell", cells.length);
  const cell = cells[index];
  if (cell === undefined) return null;
  const seat = indexIn(query, "seat", cell.seats.length);
  const health = cell.seats[seat];
  const shownSeats = cell.seats.length < cell.players ? ` The first ${cell.seats.length} are shown.` : "";
  const limited = cells.some(({ means }) => means.limitedPct)
    ? " A player is limited while its link carries less than the game sends, so that packets are held back."
    : "";
  const wide = cells.some(({ hasWide }) => hasWide)
    ? " Wide matches, with more players, time or churn, are left out."
    : "";
  return (
    <>
      <h1>Netcode health</h1>
      <Card title="By cell" remark={`The mean for each player. Unlike conditions are never pooled.${wide}${limited}`}>
        <CellTable cells={cells} chosen={index} />
      </Card>
      <div class="toolbar">
        <Choice
          label="Cell"
          value={index}
          options={cells.map(({ label }, place) => [place, label])}
          onChoose={(value) => setQuery(changed(query, { cell: value }))}
        />
        {health && (!isExisting || health.corrections.total !== null) && (
          <Choice
            label="Player"
            value={seat}
            options={cell.seats.map((each, place) => [place, seatName(each, place)])}
            onChoose={(value) => setQuery(changed(query, { cell: index, seat: value }))}
          />
        )}
      </div>
      <Card
        title={`Players in ${cell.label}`}
        remark={`${counted(cell.matches, "match", "matches")} of ${counted(cell.players, "player")}.${health ? shownSeats : ""}${cell.barren ? " This cell was given up." : ""}`}
      >
        {health ? (
          <SeatTable cell={cell} index={index} chosen={seat} />
        ) : (
          <Empty>This cell's seats were left out of the page.</Empty>
        )}
        <Timings cell={cell} />
      </Card>
      {(!isExisting || cell.closeUp !== null) && (
        <Card
          title={`Correction sizes of seat ${seat}`}
          remark={
            health &&
            (health.corrections.total ?? 0) > 0 &&
            `Over all matches: mean ${amount(health.corrections.size.mean)}, p95 ${amount(health.corrections.size.p95)}, largest ${amount(health.corrections.size.max)}. ${counted(health.corrections.snapped ?? 0, "correction")} would show as a jump, and not a slide.`
          }
        >
          <CorrectionSizes closeUp={cell.closeUp} seat={seat} />
        </Card>
      )}
      {health && <CausesAndLedger corrections={health.corrections} inputs={health.inputs} whose={` of seat ${seat}`} />}
      {cell.closeUp && <Bandwidth closeUp={cell.closeUp} />}
    </>
  );
}
