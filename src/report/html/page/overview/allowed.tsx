import type { Allowed } from "../../../../lab/results/allowed.js";
import { allowedOutcome, allowedRows, allowedTitle } from "../../../terminal/allowed.js";
import { useFirst } from "../parts/basics.js";

/** Each entry of the config's `allow`, with what it accepted. */
export function AllowedList({ allowed = [] }: { allowed?: readonly Allowed[] | undefined }) {
  const [shown, more] = useFirst(allowed, 10);
  return (
    <>
      {shown.map((entry, index) => (
        <article key={index} class="card finding">
          <header>
            <h2>allow: {allowedTitle(entry)}</h2>
          </header>
          <p>{allowedOutcome(entry)}</p>
          {entry.warnings.length > 0 && (
            <figure class="source">
              <pre>{allowedRows(entry).join("\n")}</pre>
            </figure>
          )}
          <dl class="details">
            <div>
              <dt>Reason</dt>
              <dd>{entry.reason}</dd>
            </div>
          </dl>
        </article>
      ))}
      {more}
    </>
  );
}
