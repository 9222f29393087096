import type { GameClient } from "../client/game-client.js";
import { figure } from "../text/figures.js";
import { button, html, type PanelPart, prose, setShown, write } from "./dom.js";
import type { History } from "./history.js";
import type { Trouble } from "./trouble.js";

const TRANSPORTS = { websocket: "WebSocket", datagrams: "WebRTC datagrams" };
const SHORTCUT = { "aria-keyshortcuts": "`", title: "Show or hide the netcode overlay (`)" };

/** The top of the panel: where the client is, and the sign that its network is being worsened. */
export function header(client: GameClient, trouble: Trouble, close: () => void): PanelPart {
  const [status, where, added] = [html("span", { class: "status", role: "status" }), html("p", "where"), html("span")];
  const sign = html("p", "worsened", html("b", "", "Worsened"), added);
  const hide = button("Hide", close, SHORTCUT);
  hide.append(html("kbd", { "aria-hidden": "true" }, "`"));
  return {
    // The sign takes the place of a line of the same height, so that a slider does not move as it is dragged.
    element: html("header", "", html("div", "title", html("h1", "", "tickproof"), status, hide), where, sign),
    draw() {
      const { transport } = client.stats();
      const seat = client.seat === null ? "spectator" : `seat ${client.seat}${client.isHost ? ", host" : ""}`;
      write(status, client.status);
      status.dataset.status = client.status;
      write(where, `Room ${client.room} · ${seat} · ${transport === null ? "no connection" : TRANSPORTS[transport]}`);
      const { summary } = trouble;
      sign.classList.toggle("on", summary.length > 0);
      setShown(sign.firstElementChild as Element, summary.length > 0);
      write(added, summary.join(" · ") || "Real network, nothing added");
    },
  };
}

/** The warning of slow replays. It lies at the foot of the panel, so that its coming and going moves no control. */
export function overload(history: History): PanelPart {
  const element = html(
    "p",
    "warning overload",
    html("b", "", "Overloaded. "),
    ...prose("Replays take more than a frame. This machine is busy, or the rules are too slow for this round trip."),
  );
  return { element, draw: (nowMs) => setShown(element, history.isOverloaded(nowMs)) };
}

/** The small tab that is always in view. It says all that matters while the panel is closed. */
export function tab(client: GameClient, history: History, trouble: Trouble, toggle: () => void): PanelPart {
  const element = button("", toggle, { class: "tab", "aria-controls": "panel", ...SHORTCUT });
  const [value, alarm] = [html("b"), html("span")];
  element.append(html("span", "unseen", "Netcode overlay, round trip "), value, alarm);
  return {
    element,
    draw(nowMs) {
      const isWorsened = trouble.summary.length > 0;
      const isCutOff = client.status === "reconnecting" || client.status === "closed";
      write(value, `${figure(history.latest("rttMs"))} ms`);
      const alarms = [isCutOff && client.status, isWorsened && "worsened", history.isOverloaded(nowMs) && "overloaded"];
      write(alarm, alarms.filter(Boolean).join("\n"));
      element.classList.toggle("on", isWorsened);
    },
  };
}
