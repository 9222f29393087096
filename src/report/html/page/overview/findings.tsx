import type { MachineLog } from "../../../../lab/results/check-report.js";
import { counted, figure } from "../../../../text/figures.js";
import { firstSight, timedLines } from "../../../terminal/logs.js";
import type { PageData } from "../../data.js";
import { Badge, CommandLine, useFirst } from "../parts/basics.js";

/** The logs that are open at first. The finding's machine and the server come first. */
const OPEN_LOGS = 3;

function Logs({ logs }: { logs: readonly MachineLog[] }) {
  const [shown, more] = useFirst(logs, 9);
  return (
    <div class="logs">
      {shown.map(({ machine, lines }, index) => (
        <details key={index} class="source" open={index < OPEN_LOGS}>
          <summary>{machine}</summary>
          <pre>{timedLines(lines).join("\n")}</pre>
        </details>
      ))}
      {more}
    </div>
  );
}

function SourceLine({ caption, source }: { caption: string; source: string | null }) {
  return (
    <figure class="source">
      <figcaption>{caption}</figcaption>
      {source && <pre>{source}</pre>}
    </figure>
  );
}

/** Each fault: what, where, and what to do next. */
export function FindingList({ findings, matches }: { findings: PageData["findings"]; matches: number }) {
  const [shown, more] = useFirst(findings, 10);
  return (
    <>
      {shown.map((finding, index) => {
        const { kind, severity, field, site, source, caller, replay, inspect, machine, logs = [] } = finding;
        const consequences = Object.entries(finding.consequences).map(
          ([name, count]) => `${name} in ${counted(count, "match", "matches")}`,
        );
        const rows = [
          typeof machine === "string" && (["Machine", machine] as const),
          field !== null && (["Field", <code key="field">{field}</code>] as const),
          ["First at", firstSight(finding)] as const,
          consequences.length > 0 && (["Led to", consequences.join(", ")] as const),
          ["Fix", finding.fix] as const,
          ["Reproduce", <CommandLine key="reproduce" name="reproduce it" text={finding.reproduce} />] as const,
          replay !== null && (["Replay", <CommandLine key="replay" name="replay it" text={replay} />] as const),
          logs.length > 0 && (["Last logs", <Logs key="logs" logs={logs} />] as const),
        ].filter((row) => row !== false);
        return (
          <article key={index} class="card finding">
            <header>
              <Badge tone={severity === "error" ? "fail" : "invalid"}>{severity}</Badge>
              <h2>{kind}</h2>
              <span class="faint">
                in {figure(finding.count)} of {counted(matches, "match", "matches")}
              </span>
              {inspect && (
                <a class="action" href={inspect}>
                  Inspect<span class="unseen"> {kind}</span> →
                </a>
              )}
            </header>
            <p>{finding.message}</p>
            {site !== null && <SourceLine caption={site} source={source} />}
            {caller && <SourceLine caption={`Your line: ${caller.site}`} source={caller.source} />}
            <dl class="details">
              {rows.map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          </article>
        );
      })}
      {more}
    </>
  );
}
