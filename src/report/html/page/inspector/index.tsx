import { useEffect, useState } from "preact/hooks";
import type { Inspection, InspectionSet, Trace } from "../../../../lab/results/inspection.js";
import { TraceViewer } from "./trace-viewer.js";
import { UnpackedLog, unpack } from "./unpacked-log.js";
import { MatchViewer } from "./viewer.js";

export { INSPECTOR_CSS } from "./style.js";

export interface InspectorProps {
  readonly set: InspectionSet;
  /** The id of the inspection to show. If it is empty, the first is shown. */
  readonly id: string;
  readonly query: URLSearchParams;
  readonly setQuery: (query: URLSearchParams) => void;
}

type Opened = UnpackedLog | { readonly inspection: Inspection; readonly trace: Trace };

async function open(inspection: Inspection): Promise<Opened> {
  return inspection.isExisting
    ? { inspection, trace: await unpack<Trace>(inspection.log) }
    : UnpackedLog.open(inspection);
}

/** The page on which a match is stepped through. */
export function Inspector({ set, id, query, setQuery }: InspectorProps) {
  const { inspections } = set;
  const inspection = id === "" ? inspections[0] : inspections.find((each) => each.id === id);
  const [log, setLog] = useState<Opened | Error>();
  useEffect(() => {
    let isWanted = true;
    setLog(undefined);
    if (inspection !== undefined) {
      void open(inspection)
        .catch((error) => new Error(String(error)))
        .then((opened) => isWanted && setLog(opened));
    }
    return () => {
      isWanted = false;
    };
  }, [inspection]);

  const others = inspections.filter((each) => each !== inspection);
  const absence =
    inspections.length === 0 ? "This report has no match to inspect." : "This report has no match with that link.";
  return (
    <div class="ins">
      <div class="ins-head">
        <h1>{inspection?.title ?? "Inspector"}</h1>
        <p class="ins-caption">{inspection?.facts.join(" · ") ?? absence}</p>
        {others.length > 0 && (
          <details key={id} class="ins-others" open={inspection === undefined}>
            <summary>Other matches ({others.length})</summary>
            <ul>
              {others.map((each) => (
                <li key={each.id}>
                  <a href={`#/inspect/${each.id}`}>
                    {each.title} <span class="ins-caption">{each.facts.join(" · ")}</span>
                  </a>
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
      {inspection !== undefined && inspection.notes.length > 0 && <p class="ins-note">{inspection.notes.join(" ")}</p>}
      {log instanceof Error && (
        <p class="ins-note ins-fault">
          This match cannot be unpacked. The file is damaged, or the browser is too old. {log.message}
        </p>
      )}
      {log !== undefined && "trace" in log && log.inspection === inspection && (
        <TraceViewer key={inspection.id} {...log} query={query} setQuery={setQuery} />
      )}
      {log instanceof UnpackedLog && log.inspection === inspection && (
        <MatchViewer key={inspection.id} log={log} query={query} setQuery={setQuery} />
      )}
    </div>
  );
}
