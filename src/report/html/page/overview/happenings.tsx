import { counted, figure } from "../../../../text/figures.js";
import type { PlayView } from "../../data.js";
import { Bars } from "../charts/bars.js";
import { Card, Empty, GateBadge } from "../parts/basics.js";

function Names({ title, names }: { title: string; names: readonly string[] }) {
  if (names.length === 0) return null;
  return (
    <p class="afterword">
      <strong>{title}:</strong> <code>{names.join(", ")}</code>
    </p>
  );
}

/** What did and did not happen in a check. */
export function Happenings({ play, matches, isExisting }: { play: PlayView; matches: number; isExisting: boolean }) {
  const { events, demands, isShard } = play;
  if (isExisting && events.length + demands.length === 0) return null;
  const rows = events.filter(([, count]) => count > 0).map(([label, value]) => ({ label, value }));
  return (
    <div class="pair">
      <Card
        title="What happened"
        remark={`${isExisting ? "Events of probe.emit" : "Confirmed events"}, over all matches.`}
      >
        {rows.length > 0 ? <Bars rows={rows} of="Event" unit="times" /> : <Empty>No event happened.</Empty>}
        <Names title="Never happened" names={events.filter(([, count]) => count === 0).map(([name]) => name)} />
      </Card>
      {(!isExisting || demands.length > 0) && (
        <Card
          title="What had to happen"
          remark={`A pass proves little unless the ${isExisting ? "clients" : "bots"} brought these about in every cell.`}
        >
          {demands.length === 0 && <Empty>The config has no mustHappen.</Empty>}
          <ul class="gates">
            {demands.map(({ event, matchesPct, matches: had, unmet }) => (
              <li key={`${matchesPct} ${event}`}>
                <GateBadge broken={isShard ? null : unmet.length > 0} words={["met", "unmet", "not judged"]} />
                <div>
                  <code>{event}</code> {matchesPct === null ? "at least once" : `in ${matchesPct}% of matches`}
                  <small>
                    In {figure(had)} of {counted(matches, "match", "matches")}.
                    {!isShard && unmet.length > 0 && ` Too rare on ${unmet.join(", ")}.`}
                  </small>
                </div>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}

/** What a balance run could not measure. */
export function Sampling({ play: { failures }, unfed }: { play: PlayView; unfed: readonly string[] }) {
  if (failures.length + unfed.length === 0) return null;
  return (
    <Card title="What was not measured" remark="A match that does not qualify counts only for the built-in metrics.">
      {failures.length > 0 && (
        <Bars rows={failures.map(([label, value]) => ({ label, value }))} of="Did not qualify" unit="matches" />
      )}
      <Names title="Nothing counted for" names={unfed} />
    </Card>
  );
}
