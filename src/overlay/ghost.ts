import type { GameClient } from "../client/game-client.js";
import { isSameValue, memberPath, membersOf } from "../game/members.js";
import type { State } from "../game/state.js";
import { playerAt } from "../game/state.js";
import type { PeerFollower } from "../netcode/peers/peer-follower.js";
import { describeValue } from "../schema/describe-changes.js";
import { brief } from "../text/figures.js";
import { html, type PanelPart, repeat, setShown, write } from "./dom.js";

function tableRow(): [Element, (row: GhostRow) => void] {
  const [path, predicted, sign, actual] = [html("th", { scope: "row" }), html("td"), html("td", "sign"), html("td")];
  return [
    html("tr", "", path, predicted, sign, actual),
    (row) => {
      write(path, row.path);
      write(predicted, row.predicted);
      write(sign, row.differs ? "≠" : "");
      write(actual, row.actual);
    },
  ];
}

/** The newest state that is certain. A peer's own runs ahead of it. */
function confirmedState({ model, driver: { end } }: GameClient): State {
  const timeline = model.hasPeers ? (end.follower as PeerFollower).timeline : undefined;
  return timeline === undefined ? end.state : timeline.at(timeline.confirmed).state;
}

/** The switch that asks the renderer for the server's ghost, and the same two players as a table. */
export function ghost(client: GameClient): PanelPart {
  const { driver } = client;
  const { hasPeers } = client.model;
  const toggle = html("input", { type: "checkbox", role: "switch" });
  toggle.addEventListener("input", () => {
    client.presenter.showsGhost = toggle.checked;
  });
  const body = html("tbody");
  const fill = repeat(body, tableRow);
  const heads = ["Field", "Predicted", "", hasPeers ? "Confirmed" : "Server"].map((title) =>
    html(title ? "th" : "td", title ? "" : "sign", title),
  );
  const table = html("table", "", html("thead", "", html("tr", "", ...heads)), body);
  const note = html("p", "note");
  return {
    element: html(
      "section",
      "",
      html("label", "switch", html("h2", "", hasPeers ? "Confirmed ghost" : "Server's ghost"), toggle),
      table,
      note,
    ),
    draw() {
      const { presenter } = client;
      const { self } = driver.end;
      const actual =
        presenter.showsGhost && self !== undefined ? playerAt(confirmedState(client), self.seat) : undefined;
      toggle.checked = presenter.showsGhost;
      setShown(table, actual !== undefined);
      setShown(note, presenter.showsGhost);
      if (self === undefined || actual === undefined) {
        write(note, client.seat === null ? "A spectator has no player." : "There is no player until the match starts.");
        return;
      }
      const { rows, isCut } = compareFields(self, actual);
      fill(rows);
      const { follower } = driver.end;
      const ahead = hasPeers ? follower.tick - follower.confirmedTick : client.stats().pendingInputs;
      const lead = `The prediction is ${ahead} ${hasPeers ? "tick" : "input"}${ahead === 1 ? "" : "s"} ahead, so fields differ as they change.`;
      write(note, isCut ? `${lead} These are the first ${MAX_FIELDS}.` : lead);
    },
  };
}

/** A player with a long inventory would otherwise make a table of thousands of rows, four times a second. */
export const MAX_FIELDS = 40;

/** One field of a player, as text. */
export interface GhostRow {
  readonly path: string;
  readonly predicted: string;
  readonly actual: string;
  readonly differs: boolean;
}

const show = (value: unknown): string => (typeof value === "number" ? brief(value, 5) : describeValue(value));

function* leaves(path: string, predicted: unknown, actual: unknown): Generator<GhostRow> {
  // Bytes are one row, or they would leave no room for any other field.
  const [left, right] = [predicted, actual].map((value) => membersOf(value instanceof Uint8Array ? null : value));
  const keys = new Set([...(left?.keys() ?? []), ...(right?.keys() ?? [])]);
  if (keys.size === 0) {
    const differs = !isSameValue(predicted, actual);
    yield { path, predicted: show(predicted), actual: show(actual), differs };
  }
  for (const key of keys) {
    const inner = memberPath(path, predicted ?? actual, key);
    if (inner !== "seat") yield* leaves(inner, left?.get(key), right?.get(key));
  }
}

/** Two versions of a player side by side, leaf by leaf. `isCut` says that there are more than `MAX_FIELDS`. */
export function compareFields(predicted: object, actual: object): { rows: GhostRow[]; isCut: boolean } {
  const rows: GhostRow[] = [];
  for (const row of leaves("", predicted, actual)) {
    if (rows.length === MAX_FIELDS) return { rows, isCut: true };
    rows.push(row);
  }
  return { rows, isCut: false };
}
