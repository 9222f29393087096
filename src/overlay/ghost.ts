import type { GameClient } from "../client/game-client.js";
import { playerAt, type State } from "../game/tick.js";
import type { PeerFollower } from "../netcode/peer/peer-follower.js";
import { html, type Part, repeat, show, write } from "./dom.js";
import { compareFields, type FieldRow, MAX_FIELDS } from "./fields.js";

function tableRow(): [Element, (row: FieldRow) => void] {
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
export function ghost(client: GameClient): Part {
  const { presenter, driver } = client;
  const { hasPeers } = client.model;
  const toggle = html("input", { type: "checkbox", role: "switch" });
  toggle.addEventListener("input", () => {
    presenter.showsGhost = toggle.checked;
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
      const { self } = driver.end;
      const actual =
        presenter.showsGhost && self !== undefined ? playerAt(confirmedState(client), self.seat) : undefined;
      toggle.checked = presenter.showsGhost;
      show(table, actual !== undefined);
      show(note, presenter.showsGhost);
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
