import { isIndirect } from "../../../../lab/results/telling-patterns.js";
import { counted, figure } from "../../../../text/figures.js";
import { CAUSE_SENTENCES, causesOf } from "../../../terminal/corrections.js";
import type { PlayView } from "../../data.js";
import { Bars } from "../charts/bars.js";
import { Ledger } from "../charts/ledger.js";
import { Badge, Card, Empty, useFirst } from "../parts/basics.js";

/** The corrections by cause beside the fates of the inputs, as far as either was measured. */
export function CausesAndLedger({
  corrections,
  inputs,
  whose = "",
}: Pick<PlayView, "corrections" | "inputs"> & { whose?: string }) {
  if (corrections.total === null && inputs.filled === null) return null;
  return (
    <div class="pair">
      <Causes corrections={corrections} whose={whose} />
      <Ledger inputs={inputs} whose={whose} />
    </div>
  );
}

function Causes({
  corrections: { total, abnormal, byCause },
  whose = "",
}: Pick<PlayView, "corrections"> & { whose?: string }) {
  if (total === null) return null;
  const rows = causesOf({ byCause }).map(({ cause, count }) => ({
    label: cause,
    note: CAUSE_SENTENCES[cause],
    value: count,
  }));
  return (
    <Card
      title={`Corrections${whose} by cause`}
      remark={total > 0 && `${figure(total)} in all, ${figure(abnormal)} of abnormal size.`}
    >
      {total > 0 ? (
        <Bars rows={rows} of="Cause" unit="corrections" total={total} />
      ) : (
        <Empty>No prediction was corrected.</Empty>
      )}
    </Card>
  );
}

/** Shows the most informative patterns of corrections, and the others on request. */
export function PatternList({ patterns }: Pick<PlayView, "patterns">) {
  const telling = patterns.filter(({ isTelling }) => isTelling);
  const [shown, more] = useFirst([...telling, ...patterns.filter(({ isTelling }) => !isTelling)], telling.length);
  if (patterns.length === 0) return null;
  return (
    <Card
      title="Why predictions were wrong"
      remark="Each pattern is a group of corrections with the same fields and causes, and has one example."
    >
      <ol class="patterns">
        {shown.map((pattern, index) => {
          const { count, causes, example, evidence, fields, inspect } = pattern;
          return (
            <li key={index}>
              <span class="pattern-count" title={counted(count, "correction")}>
                {figure(count)}×
              </span>
              <div>
                <p>{example.explanation}</p>
                <p class="pattern-facts">
                  {causes.map((cause) => (
                    <Badge key={cause} tone={cause === "unexplained" ? "fail" : "plain"}>
                      {cause}
                    </Badge>
                  ))}
                  {isIndirect(pattern) && (
                    <span class="indirect">
                      Indirect: the write was to {evidence.wrote.join(", ")}, and the error shows in {fields.join(", ")}
                      .
                    </span>
                  )}
                  <span>
                    {example.network}, seed {example.seed}, seat {example.seat}, tick {example.tick}
                  </span>
                </p>
              </div>
              {inspect && (
                <a class="action" href={inspect}>
                  Inspect<span class="unseen"> {example.explanation}</span> →
                </a>
              )}
            </li>
          );
        })}
      </ol>
      {more}
    </Card>
  );
}
