import type { CloseUp, Traffic } from "../../../../lab/results/check-report.js";
import { figure } from "../../../../text/figures.js";
import { type BarRow, Bars } from "../charts/bars.js";
import { Card, Empty } from "../parts/basics.js";

function Direction({ title, traffic, seed }: { title: string; traffic: Traffic; seed: number }) {
  const { bytesPerSec, fields, otherFieldsBytesPerSec: others } = traffic;
  const named = fields.reduce((sum, field) => sum + field.bytesPerSec, others);
  const rows: BarRow[] = [
    ...fields.map(({ path, bytesPerSec: value }) => ({ label: path, value })),
    { label: "other fields", value: others, isRest: true },
  ];
  return (
    <Card
      title={title}
      remark={`${figure(bytesPerSec)} B/s for each player in the first match, at seed ${seed}. Headers and repeats take about ${figure(Math.max(0, bytesPerSec - named))} B/s of that. Shares are estimated from samples.`}
    >
      {named > 0 ? (
        <Bars
          rows={rows.filter(({ value }) => value > 0)}
          of="Field"
          unit="B/s"
          decimals={1}
          total={Math.max(bytesPerSec, named)}
        />
      ) : (
        <Empty>No field was sent.</Empty>
      )}
    </Card>
  );
}

/** Which fields use the bandwidth. */
export function Bandwidth({ closeUp: { down, up, seed } }: { closeUp: CloseUp }) {
  return (
    <div class="pair">
      <Direction title="Bandwidth down, by field" traffic={down} seed={seed} />
      <Direction title="Bandwidth up, by field" traffic={up} seed={seed} />
    </div>
  );
}
