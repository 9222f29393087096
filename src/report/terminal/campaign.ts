import type { CampaignFigures } from "../../lab/results/check-report.js";
import { commaSeparated, counted } from "../../text/figures.js";
import type { Screen } from "./screen.js";

/** What a report's second line adds about its campaign. */
export function campaignRemark(campaign: CampaignFigures | null): string {
  if (campaign === null) return "";
  const { finished, resumedMatches, shard } = campaign;
  const saved = resumedMatches > 0 && `${counted(resumedMatches, "match", "matches")} read from the folder`;
  return [shard && `shard ${shard}`, saved, !finished && "unfinished"]
    .map((part) => (part ? `; ${part}` : ""))
    .join("");
}

/** Why a report with no error proves nothing, where its campaign is the reason. */
export function campaignDoubt(
  campaign: CampaignFigures | null,
  cells: readonly { barren: boolean }[],
): string | undefined {
  if (campaign?.finished === false)
    return "No error so far, but matches are missing. Run its command with this folder as --out to play them.";
  return cells.some(({ barren }) => barren) ? "No error was found, but a cell was given up." : undefined;
}

/** The cells that were given up. */
export function showBarren(screen: Screen, cells: readonly { barren: boolean; label: string }[]): void {
  const labels = cells.filter(({ barren }) => barren).map(({ label }) => label);
  if (labels.length === 0) return;
  screen.section("Given up", "ten matches in a row hung, ended their worker or never began", "yellow");
  screen.wrap(commaSeparated(labels), { label: "  " });
}
