import type { InputFigures } from "../../../../lab/results/check-report.js";
import { counted, figure } from "../../../../text/figures.js";
import { Card, Empty } from "../parts/basics.js";
import { Bars } from "./bars.js";

const FATES = {
  applied: "Simulated in its turn.",
  lost: "Never arrived.",
  late: "Arrived with no turn left.",
  evicted: "Arrived at a full queue.",
  pending: "On its way at the end.",
} as const;

/** What became of every input, if that was measured. */
export function Ledger({ inputs, whose = "" }: { inputs: InputFigures; whose?: string }) {
  if (inputs.sent === null || inputs.filled === null) return null;
  const remark = `${figure(inputs.sent)} sent. A substitute filled ${counted(inputs.filled, "turn")}.`;
  const rows = Object.entries(FATES).map(([fate, note]) => ({
    label: fate,
    note,
    value: inputs[fate as keyof typeof FATES] ?? 0,
  }));
  return (
    <Card title={`Input ledger${whose}`} remark={inputs.sent > 0 && remark}>
      {inputs.sent > 0 ? (
        <Bars rows={rows} of="Fate" unit="inputs" total={inputs.sent} />
      ) : (
        <Empty>No input was sent.</Empty>
      )}
    </Card>
  );
}
