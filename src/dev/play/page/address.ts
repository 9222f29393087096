// What the page's address asks for, and how the page joins a room by it.
import { connect } from "../../../client/connect.js";
import { RefusedError } from "../../../client/sockets/refused-error.js";
import type { Client, ConnectOptions } from "../../../client/types.js";
import type { Game } from "../../../game/types.js";
import { nodeOf } from "../../../schema/node.js";
import { childAt, unwrapped } from "../../../schema/walk.js";
import { showNotice, showProblem } from "./frame.js";

/** Where a tab keeps the token of its seat, with the name that it took the seat under. */
const NAMED_SEAT = "tickproof play name";

/** Joins as the address says. With `watch` it takes no seat, whatever the address says. */
export async function joinByAddress(options: ConnectOptions<Game>, watch: boolean): Promise<Client<Game>> {
  const query = new URLSearchParams(location.search);
  const spectator = watch || !["0", "false", null].includes(query.get("spectator"));
  const name = fitName(options.game, query.get("name"));
  const enter = (): Promise<Client<Game>> =>
    connect({
      ...options,
      room: query.get("room") || undefined,
      spectator,
      transport: (query.get("transport") || "auto") as ConnectOptions<Game>["transport"],
      join: name === undefined ? {} : { name },
    });

  let client = await enter();
  if (spectator) return client;
  const held = namedSeat();
  if (held?.token === client.token) {
    if (name === undefined || name === held.name) return client;
    // A player spawns with its join data, so only a new player can have another name.
    client.leave();
    client = await enter();
  }
  keepNamedSeat({ token: client.token, name });
  return client;
}

/** Says why the page could not join, with a button that leaves out the part of the address that may be to blame. */
export function showJoinFailure(error: unknown): void {
  const query = new URLSearchParams(location.search);
  const text = error instanceof Error ? error.message : String(error);
  if (query.get("transport") && !(error instanceof RefusedError))
    showNotice("Cannot join", text, "Use the default transport", "transport");
  else showNotice("Cannot join", text, query.has("room") ? "Join any room" : "Try again");
}

/** A name goes to the `name` of the game's `join`, cut to fit. */
function fitName(game: Game, name: string | null): string | undefined {
  if (name === null) return undefined;
  const declared = game.join && childAt(nodeOf(game.join), "name");
  const field = declared && unwrapped(declared);
  if (field?.kind === "string") return name.slice(0, field.maxLength).replace(/[\ud800-\udbff]$/, "");
  showProblem("warning", "?name= does nothing in this game. Give it join: t.struct({ name: t.string(12) }).");
  return undefined;
}

interface NamedSeat {
  readonly token: string;
  readonly name: string | undefined;
}

function namedSeat(): NamedSeat | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(NAMED_SEAT) ?? "");
  } catch {
    return undefined;
  }
}

function keepNamedSeat(seat: NamedSeat): void {
  try {
    sessionStorage.setItem(NAMED_SEAT, JSON.stringify(seat));
  } catch {
    // Without storage no seat is remembered either, so every load joins under its own name.
  }
}
