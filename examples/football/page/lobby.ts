import type { Client, ClientPerson } from "tickproof";
import { ownerOf } from "../club.js";
import type { game } from "../game.js";
import { TEAM_SIZE, TEAMS, type Team } from "../pitch.js";
import { call } from "./account.js";
import { byId, element, notify } from "./dom.js";

const MAX_CHAT_LINES = 100;

type FootballClient = Client<typeof game>;
type Person = ClientPerson<typeof game>;

/** Draws the teams, and the buttons that this player may press. */
export function drawLobby(client: FootballClient): void {
  const players = client.people.filter(({ seat }) => seat !== null);
  const self = players.find(({ id }) => id === client.id);
  const owner = ownerOf(client.people);
  const bots = players.filter(({ bot }) => bot);

  function entryOf(person: Person): HTMLElement {
    const { id, bot, join, ready, connected } = person;
    const state = bot ? "bot" : !connected ? "away" : ready ? "ready" : "waiting";
    const kick = () => call("kick", { room: client.room, id: String(id) }).catch(notify);
    return element(
      "li",
      { className: "entry" },
      element(person === self ? "b" : "span", { className: bot ? "hint" : "" }, bot ? "A bot" : join.name),
      person === owner && element("span", { className: "badge" }, "owner"),
      element("span", { className: `badge ${state}` }, state),
      self === owner && person !== self && !bot && element("button", { onclick: kick }, "Kick"),
    );
  }

  function cardOf(team: Team): HTMLElement {
    const people = players.filter(({ bot, join }) => !bot && join.team === team);
    const disabled = self?.join.team === team || people.length >= TEAM_SIZE;
    return element(
      "section",
      { className: `card team ${team}` },
      element("h2", {}, team),
      // Which bot plays for which team is settled only when the match starts, so bots have no names here.
      element("ul", {}, ...[...people, ...bots.splice(0, TEAM_SIZE - people.length)].map(entryOf)),
      element("button", { disabled, onclick: () => client.choose({ team }) }, `Play for ${team}`),
    );
  }

  byId("room-code").textContent = client.room;
  byId("teams").replaceChildren(...TEAMS.map(cardOf));
  byId("ready").textContent = self?.ready ? "Not ready" : "Ready";
  byId("ready").onclick = () => client.ready(!self?.ready);
}

export function addChatLine({ join }: Person, text: string): void {
  const log = byId("chat");
  log.append(element("li", {}, element("b", { className: join.team ?? "" }, join.name), ` ${text}`));
  if (log.children.length > MAX_CHAT_LINES) log.firstChild?.remove();
  log.scrollTop = log.scrollHeight;
}
