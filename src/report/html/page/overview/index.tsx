import { Movements } from "../balance/movements.js";
import { AnomalyTable } from "../parts/anomalies.js";
import { Badge } from "../parts/basics.js";
import type { ViewProps } from "../route.js";
import { AllowedList } from "./allowed.js";
import { CausesAndLedger, PatternList } from "./corrections.js";
import { FindingList } from "./findings.js";
import { Gates } from "./gates.js";
import { Happenings, Sampling } from "./happenings.js";
import { NotReachedCard } from "./not-reached.js";

/** The verdict, and what led to it. */
export function Overview({ data }: ViewProps) {
  const { headline, play, comparison } = data;
  if (headline === null) return null;
  const hasAnomalies = data.cells.some(({ anomalies }) => !data.isExisting || Object.values(anomalies).some(Boolean));
  return (
    <>
      <section class={`hero ${headline.verdict}`} aria-label="Verdict">
        <Badge tone={headline.verdict}>{headline.verdict}</Badge>
        <h1>{headline.conclusion}</h1>
        <p class="remark">{headline.scope}</p>
        <dl class="facts">
          {headline.facts.map(({ label, value, remark }) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                {value}
                <small>{remark}</small>
              </dd>
            </div>
          ))}
        </dl>
      </section>
      {headline.cautions.map((caution) => (
        <p key={caution} class="caution" role="note">
          <strong>Note.</strong> {caution}
        </p>
      ))}
      <FindingList findings={data.findings} matches={headline.matches} />
      <AllowedList allowed={data.allowed} />
      {data.notReached && <NotReachedCard {...data.notReached} />}
      <Gates budgets={data.budgets} comparison={comparison} />
      {comparison && <Movements comparison={comparison} balance={data.balance} onlyMoved />}
      {play && (
        <>
          <PatternList patterns={play.patterns} />
          <CausesAndLedger corrections={play.corrections} inputs={play.inputs} />
          {data.balance ? (
            <Sampling play={play} unfed={data.balance.unfed} />
          ) : (
            <Happenings isExisting={data.isExisting} play={play} matches={headline.matches} />
          )}
        </>
      )}
      {data.balance === null && hasAnomalies && <AnomalyTable cells={data.cells} isExisting={data.isExisting} />}
    </>
  );
}
