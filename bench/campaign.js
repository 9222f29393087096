// How a campaign's time and memory grow with its matches.
import { runLab } from "./lab-run.js";
import { interleaved, median, RUNS, summary } from "./measure.js";

export async function measure() {
  const duels = (matches) => () => runLab("check", "duel", { network: "wifi", seconds: 10, workers: 2, matches });
  const { few, many } = await interleaved({ few: duels(500), many: duels(5000) }, Math.min(RUNS, 3));
  const row = (what, figure) => {
    const base = median(few.map((run) => run[figure]));
    const ratios = many.map((run) => run[figure] / base);
    const name = `A campaign of 5,000 ten-second duels against one of 500: ${what}`;
    return { name, unit: "times", ...summary(ratios) };
  };
  return [row("time", "seconds"), row("peak memory", "peakMb")];
}
