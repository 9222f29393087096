import type { Client, ClientStatus } from "../../../client/types.js";
import type { Game } from "../../../game/types.js";
import { downloadText } from "../../../text/figures.js";
import type { LegendEntry } from "../status.js";
import { byId, element, setText } from "./dom.js";

const COPIED_MS = 1500;
/** A game that is on show is not covered for a download that is over sooner than this. */
const BRIEF_DOWNLOAD_MS = 500;

let downloadingSinceMs: number | undefined;

/** Opens this page again without one parameter of its address. Without `room`, it joins whichever room has a place. */
export function joinAfresh(dropped = "room"): void {
  const url = new URL(location.href);
  url.searchParams.delete(dropped);
  history.replaceState(null, "", url);
  location.reload();
}

/** Shows where the client stands, beside the title. */
export function showStatus(status: ClientStatus, text: string): void {
  byId("status").dataset.status = status;
  setText(byId("status"), text);
}

/** Shows a card over the game, with a button that joins afresh if it has a label. With no title, hides it. */
export function showNotice(title = "", text = "", button = "", dropped?: string): void {
  byId("notice").hidden = title === "";
  setText(byId("notice-title"), title);
  setText(byId("notice-text"), text);
  const again = byId("again");
  setText(again, button);
  again.hidden = button === "";
  again.onclick = () => joinAfresh(dropped);
  byId("rematch").hidden = true;
}

/** Adds a button to the notice that asks for another match in the same room. */
export function offerRematch(client: Client<Game>): void {
  const button = byId("rematch");
  button.hidden = false;
  button.onclick = () => {
    client.ready();
    button.hidden = true;
    setText(byId("notice-text"), "The rematch starts when every player has asked for it.");
  };
}

/** Shows the progress of a large state in place of any notice. Call it in every frame. */
export function showDownload({ download, status }: Client<Game>, nowMs: number): void {
  downloadingSinceMs = download === null ? undefined : (downloadingSinceMs ?? nowMs);
  const isBrief = status === "playing" && nowMs - (downloadingSinceMs ?? nowMs) < BRIEF_DOWNLOAD_MS;
  byId("loading").hidden = download === null || isBrief;
  if (download === null) return;
  byId<HTMLProgressElement>("loading-bar").value = download.receivedBytes / download.totalBytes;
  setText(byId("loading-text"), downloadText(download));
}

/** Shows a fault of the project's above the game. An empty text hides it. */
export function showProblem(id: "problem" | "thrown" | "warning", text: string): void {
  byId(id).hidden = text === "";
  setText(byId(id), text);
}

/** Shows the room's code, and the link that leads others to it. */
export function showRoom(room: string): void {
  const link = byId<HTMLAnchorElement>("link");
  const copy = byId("copy");
  link.href = `/?${new URLSearchParams({ room })}`;
  setText(link, link.href);
  setText(byId("room"), room);
  byId("share").hidden = false;
  copy.onclick = async () => {
    // With the focus left on the button, the space bar would press it.
    copy.blur();
    try {
      await navigator.clipboard.writeText(link.href);
      setText(copy, "Copied");
      setTimeout(setText, COPIED_MS, copy, "Copy link");
    } catch {
      // Plain HTTP has no clipboard, except on localhost. A narrow page shows the link only from now on.
      byId("share").classList.add("selected");
      getSelection()?.selectAllChildren(link);
    }
  };
}

/** Lists the keys under the game. */
export function showLegend(legend: readonly LegendEntry[]): void {
  const entries = [...legend, { keys: ["`"], does: "netcode overlay" }];
  byId("legend").replaceChildren(
    ...entries.map(({ keys, does }) => element("li", ...keys.map((key) => element("kbd", key)), ` ${does}`)),
  );
}
