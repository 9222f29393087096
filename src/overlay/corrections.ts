import type { GameClient } from "../client/game-client.js";
import { brief } from "../text/figures.js";
import type { CorrectionLog, LogRow } from "./correction-log.js";
import { button, html, type PanelPart, prose, repeat, section, setShown, write } from "./dom.js";
import { ago, wordsOf } from "./words.js";

const SERVER_SECRET =
  "This server keeps causes to itself. Its owner turns them on with `shareCauses` or `serve --share-causes`.";
const HOST_SECRET = "The server or host keeps causes to itself. Whoever runs it turns them on with `shareCauses`.";

/** A sentence up to this long takes two lines, so there is nothing to gain by shortening it. */
const SHORT_SENTENCE_LENGTH = 90;

interface Entry {
  readonly row: LogRow;
  readonly nowMs: number;
  readonly isNewest: boolean;
}

/** The time of the one older entry that shows its whole sentence. Entries move down the list, so a place would not do. */
interface Opened {
  atMs: number | undefined;
}

function item(opened: Opened): [Element, (entry: Entry) => void] {
  const [cause, meaning, when] = [html("b", "cause"), html("span", "meaning"), html("span", "when")];
  const [count, facts, abnormal] = [html("b", "count"), html("span"), html("b", "abnormal", "abnormal")];
  const sentence = html("p", "sentence");
  const head = html("div", "head", cause, meaning, when);
  let atMs = 0;
  const toggle = (): void => {
    opened.atMs = opened.atMs === atMs ? undefined : atMs;
  };
  const more = button("", toggle, { class: "more" });
  return [
    html("li", "", head, html("div", "told", sentence, more), html("div", "measures", count, facts, abnormal)),
    ({ row, nowMs, isNewest }) => {
      const words = wordsOf(row);
      const { why = "" } = row;
      const folds = !isNewest && why !== "" && words.sentence.length > Math.max(SHORT_SENTENCE_LENGTH, why.length);
      const isWhole = !folds || opened.atMs === row.atMs;
      atMs = row.atMs;
      write(cause, row.cause);
      write(meaning, words.meaning);
      write(when, ago(nowMs - row.atMs));
      write(sentence, isWhole ? words.sentence : why);
      write(count, row.count > 1 ? `${row.count} times` : "");
      const size = row.size === 0 ? "no distance" : `size ${row.count > 1 ? "up to " : ""}${brief(row.size)}`;
      write(facts, `${size} · ${row.snapped ? "snapped" : "eased"} · tick ${row.tick}`);
      setShown(abnormal, row.abnormal);
      setShown(more, folds);
      write(more, isWhole ? "less" : "more");
      more.setAttribute("aria-expanded", String(isWhole));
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
  const opened: Opened = { atMs: undefined };
  const fill = repeat(list, () => item(opened));
  const box = html("div", { class: "log", role: "group", "aria-label": "Corrections, newest first" }, list, empty);
  const element = section("Corrections", totals, secret, box);
  return {
    element,
    draw(nowMs) {
      const { smoothed, snapped } = client.stats().corrections;
      write(totals, `${smoothed} eased · ${snapped} snapped`);
      if (!element.open) return;
      const rows = log.rows(nowMs);
      fill(rows.map((row, index) => ({ row, nowMs, isNewest: index === 0 })));
      const isSpectator = client.seat === null;
      setShown(secret, !isSpectator && !isLockstep && client.link?.sharesCauses === false);
      box.classList.toggle("unused", isSpectator || isLockstep);
      setShown(empty, rows.length === 0);
      const none = smoothed + snapped > 0 ? "None since the overlay was added." : "No prediction has been wrong yet.";
      const who = isSpectator ? "A spectator" : "Lockstep";
      write(empty, isSpectator || isLockstep ? `${who} predicts nothing, so it is never corrected.` : none);
    },
  };
}
