import type { Culprit, FieldRow } from "../../../../lab/results/inspection.js";
import { MARKS, Sign } from "./marks.js";
import { atCorrection, neighbour, selectedOf, type Viewing } from "./place.js";

const HEADS = {
  wrote: ["Wrote", "Before", "After"],
  read: ["Read", "Client", "Authority"],
  guessed: ["Input", "Guessed", "Was"],
};
const SEEN_HEADS = ["The player saw", "Before", "After"];
export const DIFF_HEADS = ["Field", "Predicted", "Authority"];

export function FieldTable({ heads, rows }: { heads: readonly string[]; rows: readonly FieldRow[] }) {
  if (rows.length === 0) return null;
  return (
    <table class="ins-fields ins-diff">
      <thead>
        <tr>
          {heads.map((head) => (
            <th key={head} scope="col">
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([path, before, after]) => (
          <tr key={path}>
            <th scope="row">{path}</th>
            <td>{before}</td>
            <td>{after}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The selected correction: what was wrong, and the calls that made it so. */
export function CorrectionCard(viewing: Viewing) {
  const { log, place, go } = viewing;
  const selected = selectedOf(log, place);
  const count = log.tickLog.corrections.length;
  const stepper = (step: 1 | -1, label: string) => {
    const number = neighbour(log, place, step);
    return (
      <button type="button" aria-disabled={number === 0} onClick={() => go(atCorrection(log, number))}>
        {label}
      </button>
    );
  };
  return (
    <section class="ins-card ins-correction" aria-label="Correction">
      <div class="ins-row">
        <h2>
          {selected ? `Correction ${place.correction} of ${count}` : `${count} correction${count === 1 ? "" : "s"}`}
        </h2>
        {count > 0 && (
          <span class="ins-group">
            {stepper(-1, "Previous")}
            {stepper(1, "Next")}
          </span>
        )}
      </div>
      <div class="ins-scroll" aria-live="polite">
        {selected === undefined ? (
          <p class="ins-empty">
            {count === 0
              ? "None is recorded in these ticks."
              : "Choose one, here or by its triangle on the timeline, to see what was wrong and why."}
          </p>
        ) : (
          <>
            <p class="ins-caption">
              <span class="ins-chip">{selected.cause ?? "cause unknown"}</span> Seat {selected.seat} at{" "}
              <TickButton {...viewing} tick={selected.tick} />, predicted from{" "}
              <TickButton {...viewing} tick={selected.fromTick} />.
              {selected.atMs !== null &&
                ` It found out ${Math.round(selected.atMs - log.timeOf(selected.tick))} ms later.`}
            </p>
            <p class="ins-sentence">{selected.text}</p>
            <FieldTable heads={DIFF_HEADS} rows={selected.changes} />
            <FieldTable heads={SEEN_HEADS} rows={selected.seen ?? []} />
            {selected.calls.map((call) => (
              <Call key={call.text} {...viewing} call={call} />
            ))}
          </>
        )}
      </div>
    </section>
  );
}

function Call({ call, ...viewing }: Viewing & { call: Culprit }) {
  const { rule, tick, did, fields, events, text } = call;
  return (
    <div class="ins-call">
      <h3>
        <Sign mark={MARKS.cause} /> Caused by <code>{rule}</code> at <TickButton {...viewing} tick={tick} />
      </h3>
      {did !== "wrote" && <p>{text}</p>}
      {did !== null && <FieldTable heads={HEADS[did]} rows={fields} />}
      {events.length > 0 && (
        <p>
          It emitted{" "}
          {events.map((name) => (
            <span key={name} class="ins-event">
              <Sign mark={MARKS.event} />
              {name}
            </span>
          ))}
        </p>
      )}
    </div>
  );
}

export function TickButton({ log, go, tick }: Viewing & { tick: number }) {
  if (log.clamp(tick) !== tick) return <>tick {tick}</>;
  return (
    <button type="button" class="ins-link" onClick={() => go({ tick })}>
      tick {tick}
    </button>
  );
}
