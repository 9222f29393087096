import type { GameClient } from "../client/game-client.js";
import { brief } from "../text/figures.js";
import type { CorrectionLog, LogRow } from "./correction-log.js";
import { html, type PanelPart, prose, repeat, section, setShown, write } from "./dom.js";
import { ago, meaningOf } from "./words.js";

const WITHOUT_CAUSE = { waiting: "asking the server…", missing: "the server gave no cause", private: "" };

const SERVER_SECRET =
  "This server keeps causes to itself. Its owner turns them on with `shareCauses` or `serve --share-causes`.";
const HOST_SECRET = "The server or host keeps causes to itself. Whoever runs it turns them on with `shareCauses`.";

function item(): [Element, (shown: { row: LogRow; nowMs: number }) => void] {
  const [cause, meaning, when] = [html("b", "cause"), html("span", "meaning"), html("span", "when")];
  const [count, facts, abnormal] = [html("b", "count"), html("span"), html("b", "abnormal", "abnormal")];
  const sentence = html("p", "sentence");
  const head = html("div", "head", cause, meaning, when);
  return [
    html("li", "", head, sentence, html("div", "measures", count, facts, abnormal)),
    ({ row, nowMs }) => {
      const isGiven = row.answer === "given";
      const fields = row.fields.join(", ") || "no visible change";
      write(cause, row.cause);
      write(meaning, row.answer === "given" ? meaningOf(row.cause) : WITHOUT_CAUSE[row.answer] || fields);
      write(when, ago(nowMs - row.atMs));
      write(sentence, isGiven ? row.text : row.answer === "private" ? "" : fields);
      write(count, row.count > 1 ? `${row.count} times` : "");
      const size = row.size === 0 ? "no distance" : `size ${row.count > 1 ? "up to " : ""}${brief(row.size)}`;
      write(facts, `${size} · ${row.snapped ? "snapped" : "eased"} · tick ${row.tick}`);
      setShown(abnormal, row.abnormal);
    },
  ];
}

/** The list of corrections. Its height is fixed, so that the controls below it never move under the pointer. */
export function corrections(client: GameClient, log: CorrectionLog): PanelPart {
  const totals = html("span");
  const list = html("ol");
  const empty = html("p", "empty");
  const secret = html("p", "note", ...prose(client.model.hasPeers ? HOST_SECRET : SERVER_SECRET));
  const isLockstep = client.model.netcode.mode === "lockstep";
  const fill = repeat(list, item);
  const box = html("div", { class: "log", role: "group", "aria-label": "Corrections, newest first" }, list, empty);
  const element = section("Corrections", totals, secret, box);
  return {
    element,
    draw(nowMs) {
      const { smoothed, snapped } = client.stats().corrections;
      write(totals, `${smoothed} eased · ${snapped} snapped`);
      if (!element.open) return;
      const rows = log.rows(nowMs);
      fill(rows.map((row) => ({ row, nowMs })));
      const isSpectator = client.seat === null;
      setShown(secret, !isSpectator && !isLockstep && client.link?.sharesCauses === false);
      setShown(empty, rows.length === 0);
      const none = smoothed + snapped > 0 ? "None since the overlay was added." : "No prediction has been wrong yet.";
      const who = isSpectator ? "A spectator" : "Lockstep";
      write(empty, isSpectator || isLockstep ? `${who} predicts nothing, so it is never corrected.` : none);
    },
  };
}
