import type { GameClient } from "../client/game-client.js";
import { downloadText, figure, rate } from "../text/figures.js";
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

/** What is wrong at present. It lies at the foot of the panel, so that its coming and going moves no control. */
export function warnings(client: GameClient, history: History): PanelPart {
  const overload = html(
    "p",
    "warning overload",
    html("b", "", "Overloaded. "),
    ...prose("Replays take more than a frame. This machine is busy, or the rules are too slow for this round trip."),
  );
  const [loading, limited, missed] = [warning("Loading"), warning("Limited"), warning("Missed events")];
  return {
    element: html("footer", "", loading.element, limited.element, missed.element, overload),
    draw(nowMs) {
      const { download } = client;
      const { limitedPct, missedEvents } = client.stats();
      const share = limitedPct === null ? "" : ` That was so for ${rate(limitedPct, 0)}% of the time played.`;
      loading.show(download !== null && `${downloadText(download)} of the state have arrived.`);
      limited.show(
        isLimited(history) && `The link carries less than the game sends, so packets are held back.${share}`,
      );
      missed.show(missedEvents > 0 && `${figure(missedEvents)}, while this client was disconnected.`);
      setShown(overload, history.isOverloaded(nowMs));
    },
  };
}

function warning(title: string): { element: HTMLElement; show(text: string | false): void } {
  const words = html("span");
  const element = html("p", "warning", html("b", "", `${title}. `), words);
  return {
    element,
    show(text) {
      setShown(element, text !== false);
      write(words, text || "");
    },
  };
}

/** Goes by the last second, so that the sign does not flicker. */
function isLimited(history: History): boolean {
  return (history.latest("limitedPct") ?? 0) > 0;
}

/** The small tab that is always in view. It says all that matters while the panel is closed. */
export function tab(client: GameClient, history: History, trouble: Trouble, toggle: () => void): PanelPart {
  const element = button("", toggle, { class: "tab", part: "tab", "aria-controls": "panel", ...SHORTCUT });
  const [value, alarm] = [html("b"), html("span")];
  element.append(html("span", "unseen", "Netcode overlay, round trip "), value, alarm);
  return {
    element,
    draw(nowMs) {
      const isWorsened = trouble.summary.length > 0;
      const isCutOff = client.status === "reconnecting" || client.status === "closed";
      write(value, `${figure(history.latest("rttMs"))} ms`);
      const { download } = client;
      const alarms = [
        isCutOff && client.status,
        download !== null && `loading ${Math.floor((100 * download.receivedBytes) / download.totalBytes)}%`,
        isWorsened && "worsened",
        isLimited(history) && "limited",
        history.isOverloaded(nowMs) && "overloaded",
      ];
      write(alarm, alarms.filter(Boolean).join("\n"));
      element.classList.toggle("on", isWorsened);
    },
  };
}
