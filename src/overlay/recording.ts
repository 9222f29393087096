import type { GameClient } from "../client/game-client.js";
import { figure } from "../text/figures.js";
import { button, html, type PanelPart } from "./dom.js";
import { recordingName } from "./words.js";

/** How long a download's URL is kept. A browser reads it some time after the click, and does not say when. */
const DOWNLOAD_MS = 60_000;

function download(bytes: Uint8Array, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes.slice()], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** The button that saves the server's recording of this room. An answer that comes after `removed` is dropped. */
export function recording(client: GameClient, removed: AbortSignal): PanelPart {
  const result = html("div", { role: "status" });
  const saveButton = button("Save recording", save);
  let isBusy = false;

  async function save(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    result.replaceChildren(html("p", "note", "Asking the server…"));
    try {
      if (client.link === null || client.driver.link === null) throw new Error("There is no connection to the server.");
      const bytes = await client.link.requestRecording();
      if (removed.aborted) return;
      const name = recordingName(client.model.game.name, client.room, client.driver.end.tick);
      download(bytes, name);
      result.replaceChildren(
        html("p", "note", `Downloaded ${figure(bytes.length / 1000, 1)} kB. Move it to the game's folder, and run:`),
        html("code", "command", `npx tickproof replay ${name}`),
      );
    } catch (error) {
      const why = error instanceof Error ? error.message : String(error);
      result.replaceChildren(html("p", "warning", html("b", "", "Not saved. "), why));
    } finally {
      isBusy = false;
      result.scrollIntoView({ block: "nearest" });
    }
  }

  return {
    element: html("section", "", html("div", "switch", html("h2", "", "Recording"), saveButton), result),
    draw: () => saveButton.setAttribute("aria-disabled", String(isBusy)),
  };
}
