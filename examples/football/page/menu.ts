import { type ConnectOptions, type ListedRoom, listRooms } from "tickproof";
import { LEAGUES } from "../club.js";
import { game } from "../game.js";
import { token } from "./account.js";
import { byId, element, notify, onSubmit, show } from "./dom.js";

const REFRESH_MS = 3000;

/** Which room to enter, as `connect` takes it. */
export type Destination = Pick<ConnectOptions<typeof game>, "room" | "create" | "tags">;

/** Shows the menu until the player has chosen where to play. */
export function chooseRoom(): Promise<Destination> {
  show("menu");
  return new Promise((resolve) => {
    const timer = setInterval(refresh, REFRESH_MS);

    function choose(destination: Destination): void {
      clearInterval(timer);
      resolve(destination);
    }

    function entryOf({ room, players, seats, tags }: ListedRoom): HTMLElement {
      return element(
        "li",
        { className: "entry" },
        element("b", {}, room),
        element("span", { className: "badge" }, tags?.league ?? "any league"),
        element("span", { className: "hint" }, `${players} of ${seats} players`),
        element("button", { onclick: () => choose({ room }) }, "Join"),
      );
    }

    function refresh(): void {
      listRooms({ game, auth: token(), peerToPeer: false }).then((rooms) => {
        byId("rooms").replaceChildren(...rooms.filter(({ isOpen }) => isOpen).map(entryOf));
      }, notify);
    }

    const quickMatch = (league: string) =>
      element("button", { className: "primary", onclick: () => choose({ tags: { league } }) }, league);
    byId("leagues").replaceChildren(...LEAGUES.map(quickMatch));
    byId("create").onclick = () => choose({ create: true });
    onSubmit("code-form", ({ value }) => choose({ room: value }));
    refresh();
  });
}
