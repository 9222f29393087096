import { isGame, modelOf } from "../../../game/model.js";
import type { GameSchemas } from "../../../game/types.js";
import { requireKnownOptions } from "../../../text/known-options.js";
import { parseFrame, type Tags } from "../../../transport/admission.js";
import { LIST_PATH, type ListedRoom, type Routes } from "../../../transport/signalling.js";
import { credentialsOf } from "../../sockets/open-link.js";
import { RefusedError } from "../../sockets/refused-error.js";
import { socketUrl } from "../../sockets/socket-url.js";
import { fingerprintOf, SignalApi } from "./api.js";
import { isReply } from "./replies.js";

/** Longer than a server waits for its `authenticate` hook. */
const REPLY_MS = 10_000;

/** Up to 100 listed rooms that play this very game: open ones first, and the fullest of those. */
export async function listRooms(options: {
  readonly game: GameSchemas;
  /** The game's server, or the signalling server. Default: the one that served the page. */
  readonly url?: string;
  /** For the server's `authenticate` hook, as in `connect`. */
  readonly auth?: unknown;
  /** Lists only the rooms that have all of these. */
  readonly tags?: Tags | undefined;
  /** Whether to list peers' rooms, not the server's own. Default: for a `lockstep` or `rollback` game, without `tags`. */
  readonly peerToPeer?: boolean | undefined;
}): Promise<ListedRoom[]> {
  if (!isGame(options?.game)) throw new TypeError("listRooms needs { game }, as defineGame returns it.");
  requireKnownOptions("listRooms", options, ["game", "url", "auth", "tags", "peerToPeer"]);
  const model = modelOf(options.game);
  const { url = "", tags, peerToPeer = model.hasPeers && tags === undefined } = options;
  if (peerToPeer && tags !== undefined) throw new TypeError("Peers' rooms have no tags. Leave out tags or peerToPeer.");
  const request = { game: fingerprintOf(model), auth: await credentialsOf(options) };
  return (await (peerToPeer ? new SignalApi(url).ask("lobby", request) : askServer(url, { ...request, tags }))).rooms;
}

async function askServer(url: string, request: object): Promise<Routes["lobby"]["reply"]> {
  const { origin, pathname, search } = new URL(socketUrl(url).replace("ws", "http"));
  const base = `${origin}${pathname.replace(/\/$/, "")}`;
  // The body goes as plain text, which spares a page on another origin a preflight request.
  const init = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout(REPLY_MS) };
  const [response, body] = await fetch(`${base}${LIST_PATH}${search}`, init)
    .then(async (answer) => [answer, parseFrame(await answer.text())] as const)
    .catch((cause) => {
      throw new Error(`Cannot reach a tickproof server at ${base}. Is it running there?`, { cause });
    });
  if (response.ok && isReply("lobby", body)) return body as Routes["lobby"]["reply"];
  if (typeof body?.reason === "string" && typeof body.message === "string")
    throw new RefusedError(body.reason, body.message, body.retry === true);
  throw new Error(
    `${base} is no tickproof server that lists rooms: it answered with status ${response.status}. Check the URL, and that a proxy passes on ${LIST_PATH} under it.`,
  );
}
