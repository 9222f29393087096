import type { UnreachedLines } from "../../../../lab/results/not-reached.js";
import { escapeControls } from "../../../../text/figures.js";
import { placeOf } from "../../../terminal/not-reached.js";
import type { NotReachedView } from "../../data.js";
import { Card, Empty, useFirst } from "../parts/basics.js";

function Excerpt({ place }: { place: UnreachedLines }) {
  const { from, to, startsMidLine, excerpt } = place;
  return (
    <figure class="source excerpt">
      <figcaption>
        {placeOf(place)}
        {startsMidLine && `, from partway through line ${from}`}
      </figcaption>
      <pre>
        {excerpt?.lines.map((text, index) => {
          const line = excerpt.from + index;
          const Line = line >= from && line <= to ? "mark" : "span";
          return (
            <Line key={line} data-line={line}>
              {escapeControls(text.replaceAll("\t", "  "))}
            </Line>
          );
        })}
      </pre>
    </figure>
  );
}

/** What the verdict does not cover. */
export function NotReachedCard({ gaps, lines }: NotReachedView) {
  const [quoted, moreQuoted] = useFirst(
    lines.filter(({ excerpt }) => excerpt !== null),
    5,
  );
  const [named, moreNamed] = useFirst(
    lines.filter(({ excerpt }) => excerpt === null),
    40,
  );
  return (
    <Card title="Not reached" remark="The verdict does not cover what no match reached.">
      {gaps.length === 0 && <Empty>The matches reached every rule, command, event and line.</Empty>}
      <div class="not-reached">
        <dl class="details">
          {gaps.map(({ label, what, advice }) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                {what} <span class="faint">{advice}</span>
              </dd>
            </div>
          ))}
        </dl>
        {quoted.map((place) => (
          <Excerpt key={placeOf(place)} place={place} />
        ))}
        {moreQuoted}
        {named.length > 0 && (
          <ul aria-label="Lines that never ran">
            {named.map((place) => (
              <li key={placeOf(place)}>
                <code>{placeOf(place)}</code>
              </li>
            ))}
          </ul>
        )}
        {moreNamed}
        {named.length > 0 && quoted.length === 0 && (
          <p class="remark">
            This page leaves out the source of the rules. To read these lines here, make it with{" "}
            <code>tickproof report PATH --full-page</code>.
          </p>
        )}
      </div>
    </Card>
  );
}
