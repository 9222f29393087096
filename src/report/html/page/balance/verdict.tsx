import { counted } from "../../../../text/figures.js";
import { budgetWords, withSample } from "../../../terminal/estimates.js";
import type { PageData } from "../../data.js";
import { Badge } from "../parts/basics.js";
import { linkTo } from "../route.js";

/** The verdict and its first reasons, kept short so that the figures below are on the first screen too. */
export function Verdict({ data: { headline, findings, budgets } }: { data: PageData }) {
  if (headline === null) return null;
  const finding = findings.find(({ severity }) => severity === "error") ?? findings[0];
  const budget = budgets.find(({ broken }) => broken);
  const words = budget && budgetWords(budget);
  const lines = [
    finding && `${finding.kind}: ${finding.message}`,
    words && `${words.subject} is ${withSample(budget.estimate)}. Its budget is ${words.bounds}.`,
    headline.cautions[0],
  ].filter((line) => line !== undefined);
  return (
    <section class={`hero brief ${headline.verdict}`} aria-label="Verdict">
      <p>
        <Badge tone={headline.verdict}>{headline.verdict}</Badge> <strong>{headline.conclusion}</strong>{" "}
        <a href={linkTo("")}>
          {findings.length > 0 ? `See ${counted(findings.length, "finding")}` : "See the overview"}
        </a>
      </p>
      {(lines.length > 0 ? lines : [headline.scope]).map((line) => (
        <p key={line} class="remark" title={line}>
          {line}
        </p>
      ))}
    </section>
  );
}
