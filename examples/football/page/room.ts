import { connect } from "tickproof";
import { controls } from "../controls.js";
import { game } from "../game.js";
import { token } from "./account.js";
import { byId, notify, onSubmit, show } from "./dom.js";
import { addChatLine, drawLobby } from "./lobby.js";
import { drawMatches, drawResult } from "./match.js";
import type { Destination } from "./menu.js";
import { KEEP_SEC } from "./replay.js";

/** Enters a room, and shows its lobby, matches and results. Resolves once the player has left or been sent away. */
export async function visit(destination: Destination): Promise<void> {
  byId("chat").replaceChildren();
  const client = await connect({
    ...destination,
    game,
    controls,
    auth: token(),
    keepSec: KEEP_SEC,
    onChat: ({ from, text }) => addChatLine(from, text),
    onDeclined: notify,
    onStatus(status, error) {
      if (error !== undefined) notify(error);
      else if (status === "reconnecting") notify({ message: "The connection was lost. Reconnecting…" });
    },
  });
  history.replaceState(null, "", `#${client.room}`);

  // The server opens the next lobby as soon as a match ends, so the result stays until the player moves on.
  let showsResult = false;

  function update(): void {
    const { status, outcome } = client.snapshot();
    if (outcome !== undefined) drawResult(outcome);
    showsResult = status !== "playing" && (showsResult || outcome !== undefined);
    drawLobby(client);
    for (const id of ["rematch", "to-lobby"]) byId<HTMLButtonElement>(id).disabled = status !== "waiting";
    if (status !== "reconnecting") show(showsResult ? "result" : status === "playing" ? "match" : "lobby");
  }

  function closeResult(): void {
    showsResult = false;
    update();
  }

  byId("to-lobby").onclick = closeResult;
  byId("rematch").onclick = () => {
    client.ready();
    closeResult();
  };
  for (const button of document.querySelectorAll<HTMLElement>(".leave")) button.onclick = () => client.leave();
  onSubmit("chat-form", (field) => {
    client.chat(field.value);
    field.value = "";
  });
  drawMatches(client);
  update();

  await new Promise<void>((resolve) => client.subscribe(() => (client.status === "closed" ? resolve() : update())));
}
