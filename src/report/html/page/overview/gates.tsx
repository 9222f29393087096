import { isUnproven, type Judgement } from "../../../../lab/results/balance-report.js";
import { budgetWords, guardLimits, percent, whyNotJudged, withSample } from "../../../terminal/estimates.js";
import type { PageData } from "../../data.js";
import { Card, GateBadge } from "../parts/basics.js";
import { linkTo } from "../route.js";

/** The budgets and guards, broken ones first. */
export function Gates({ budgets, comparison }: Pick<PageData, "budgets" | "comparison">) {
  const guards = (comparison?.guards ?? []).map((guard) => {
    const movement = comparison?.movements.find(({ metric }) => metric === guard.metric);
    const how =
      movement === undefined ? "" : `Changed ${percent(movement)}${movement.moved ? "" : ", within chance"}. `;
    return {
      ...guard,
      subject: guard.metric,
      text: `${how}Its guard lets it ${guardLimits(guard)}${whyNotJudged(guard)}.`,
    };
  });
  const limits = budgets.map((budget) => {
    const { subject, bounds } = budgetWords(budget);
    return {
      ...budget,
      subject,
      text: `Is ${withSample(budget.estimate)}. Its budget is ${bounds}${whyNotJudged(budget)}.`,
    };
  });
  const rank = (gate: Judgement) => (gate.broken ? 0 : isUnproven(gate) ? 1 : 2);
  const gates = [...guards, ...limits].sort((a, b) => rank(a) - rank(b));
  if (gates.length === 0) return null;
  return (
    <Card
      title="Budgets and guards"
      remark={guards.length > 0 && "A guard is broken by a change that is both sure and too large."}
    >
      <ul class="gates">
        {gates.map(({ metric, subject, text, broken }, index) => (
          <li key={index}>
            <GateBadge broken={broken} words={["ok", "broken", "not judged"]} />
            <div>
              <a href={linkTo("balance", { metric })}>
                <code>{subject}</code>
              </a>
              <small>{text}</small>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
