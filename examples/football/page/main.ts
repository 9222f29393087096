// The way through the page: log in, and then go from the menu to a room and back.
import { logIn } from "./account.js";
import { byId, notify } from "./dom.js";
import { chooseRoom } from "./menu.js";
import { visit } from "./room.js";

byId("own-name").textContent = await logIn();

for (;;) {
  // The address holds the room's code, so a reload returns to the room and a link invites a friend.
  const room = location.hash.slice(1);
  await visit(room === "" ? await chooseRoom() : { room }).catch(notify);
  history.replaceState(null, "", location.pathname);
}
