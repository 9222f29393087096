import type { Comparison, Movement } from "../../../../lab/results/balance-report.js";
import { counted, figure } from "../../../../text/figures.js";
import { amount, drawnEnds, percent } from "../../../terminal/estimates.js";
import type { BalanceView } from "../../data.js";
import { Interval, Strips, scaleOf } from "../charts/strips.js";
import { Card, Empty, useFirst } from "../parts/basics.js";
import { linkTo } from "../route.js";

/** Limits the scale, because one metric that grew a hundredfold would flatten all the others. */
const MAX_AXIS_PCT = 200;

function inPct({ before }: Movement, change: number | null): number | null {
  if (change === null || before === 0) return null;
  return Math.max(-MAX_AXIS_PCT, Math.min(MAX_AXIS_PCT, (100 * change) / Math.abs(before)));
}

/** Before against after, the surest change first. */
export function Movements(props: { comparison: Comparison; balance: BalanceView | null; onlyMoved?: boolean }) {
  const { movements, pairs, canTell, changedSettings, onlyBefore, onlyAfter } = props.comparison;
  const moved = movements.filter((movement) => movement.moved);
  const changedFirst = movements.toSorted((a, b) => Number(a.before === a.after) - Number(b.before === b.after));
  const [shown, more] = useFirst(props.onlyMoved ? moved : changedFirst, 12);
  const scale = scaleOf([
    0,
    ...shown.flatMap((one) => [one.change.low, one.change.value, one.change.high].map((end) => inPct(one, end))),
  ]);
  const rows = shown.map((movement) => {
    const { metric, before, after, change, p } = movement;
    const value = inPct(movement, change.value);
    const view = props.balance?.metrics.find(({ path }) => path === metric);
    const [low, high] = drawnEnds(change);
    const name = <code>{metric}</code>;
    return {
      key: metric,
      label: (
        <>
          {view ? (
            <a href={linkTo("balance", { metric })} onClick={() => scrollTo(0, 0)}>
              {name}
            </a>
          ) : (
            name
          )}
          <small>
            {amount(before)} → {amount(after)} {view?.unit}
          </small>
        </>
      ),
      marks: value !== null && (
        <Interval
          scale={scale}
          value={value}
          low={inPct(movement, low)}
          high={inPct(movement, high)}
          isHollow={!movement.moved}
        />
      ),
      figures: (
        <>
          {before === after ? "0%" : percent(movement)}
          <small>{movement.moved ? `moved, p ${p < 0.001 ? "<0.001" : figure(p, 3)}` : "within chance"}</small>
        </>
      ),
    };
  });
  const notes = [
    ["Settings that differ", changedSettings],
    ["Only in the first", onlyBefore],
    ["Only in the second", onlyAfter],
  ] as const;
  return (
    <Card
      title="Before against after"
      remark={`${figure(moved.length)} of ${counted(movements.length, "metric")} moved, over ${counted(pairs, "pair")} of matches.${rows.length > 0 ? ` Lines are 95% intervals, cut at ±${MAX_AXIS_PCT}%. A line can miss zero by chance when there are many metrics, so only a filled dot counts as moved.` : ""}`}
    >
      {!canTell && <p class="caution">That is too few pairs to be sure of any change. Play more matches.</p>}
      {rows.length > 0 ? (
        <Strips scale={scale} axis="Change (% of before)" rows={rows} kind="named" />
      ) : (
        <Empty>No metric moved by more than chance would.</Empty>
      )}
      {more}
      {notes.map(
        ([title, names]) =>
          names.length > 0 && (
            <p key={title} class="afterword">
              <strong>{title}:</strong> <code>{names.join(", ")}</code>
            </p>
          ),
      )}
    </Card>
  );
}
