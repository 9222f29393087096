import type { Server as HttpServer } from "node:http";
import type { SettingsOf } from "tickproof";
import { createServer, type Room } from "tickproof/server";
import { bot, PROFILES } from "../bot.js";
import { LEAGUES, ownerOf } from "../club.js";
import { game } from "../game.js";
import { opponentOf, TEAM_SIZE, type Team } from "../pitch.js";
import type { Football } from "../schemas.js";
import type { Account, Accounts } from "./accounts.js";
import { HttpError } from "./http.js";

type FootballRoom = Room<Account, typeof game>;

/** For each room, the ids of the accounts that were kicked from it. */
const kicked = new WeakMap<object, Set<string>>();

/** Serves the game's rooms on `http`. */
export function serveRooms(http: HttpServer, accounts: Accounts, settings: Partial<SettingsOf<Football>>) {
  return createServer({
    game,
    server: http,
    settings: { replaySec: 3, ...settings },
    lobby: true,
    // Peers that meet without this server would have no login and no lobby.
    signalling: false,
    bots: {
      count: 2 * TEAM_SIZE - 1,
      bot,
      profiles: PROFILES,
      join: ({ profile }) => ({ name: `${profile} bot`, team: null }),
    },
    allowTags: ({ league, ...others }) =>
      Object.keys(others).length === 0 && (league === undefined || LEAGUES.includes(league)),

    authenticate: ({ auth }) => accounts.find(auth),
    identityKey: ({ id }) => id,
    // The name comes from the account, whatever the client asked for.
    joinAs(account, asked, room) {
      if (kicked.get(room)?.has(account.id)) return "You were kicked from this room.";
      return { name: account.name, team: teamFor(account, asked.team, room) };
    },

    // Everyone goes back to the lobby, and the next match starts when they are ready again.
    onEnd(room, outcome) {
      if (outcome === undefined) return;
      const names = room.participants.map(({ join }) => join.name);
      console.log(JSON.stringify({ room: room.code, match: room.match, names, ...outcome }));
      room.rematch();
    },
  });
}

/** The team that was asked for, unless people fill it. With no wish, the one that has fewer of them. */
function teamFor(account: Account, asked: Team | null, room: FootballRoom): Team {
  const others = room.players.filter(({ bot, identity }) => !bot && identity?.id !== account.id);
  const count = (team: Team): number => others.filter(({ join }) => join.team === team).length;
  const team = asked ?? (count("blue") <= count("orange") ? "blue" : "orange");
  return count(team) < TEAM_SIZE ? team : opponentOf(team);
}

/** Sends the person `id` away for good, if `account` owns the room. */
export function kick(room: FootballRoom | undefined, account: Account, id: number): void {
  if (room === undefined || ownerOf(room.people)?.identity?.id !== account.id)
    throw new HttpError(403, "Only the owner of a room may kick.");
  const person = room.people.find((each) => each.id === id);
  if (person?.identity === undefined) throw new HttpError(404, "That player is not in the room.");
  kicked.set(room, (kicked.get(room) ?? new Set<string>()).add(person.identity.id));
  room.kick(person, `${account.name} kicked you from the room.`);
}
