import { connect, loadSchemaCode } from "../../../client/connect.js";
import type { Client, ClientStatus, ConnectOptions } from "../../../client/types.js";
import { withMode } from "../../../game/model.js";
import type { Game } from "../../../game/types.js";
import { overlay } from "../../../overlay/index.js";
import type { LoadedConfig } from "../../../project/config/config.js";
import { calledBuiltins } from "../../../project/stand-in.js";
import { nodeOf } from "../../../schema/node.js";
import { childAt, unwrapped } from "../../../schema/walk.js";
import { defaultControls } from "../default-controls.js";
import type { PlayStatus } from "../status.js";
import { STATUS_PATH } from "../status.js";
import { byId, fitCanvas, setText } from "./dom.js";
import {
  joinAfresh,
  offerRematch,
  showDownload,
  showLegend,
  showNotice,
  showProblem,
  showRoom,
  showStatus,
} from "./frame.js";
import { plainView } from "./plain-view.js";

/** How long a spectator looks at an outcome before the next match. */
const INTERVAL_MS = 5000;

/** Runs the page of `tickproof play`. */
export async function startPage(load: () => Promise<{ default: LoadedConfig }>): Promise<void> {
  const status: PlayStatus = JSON.parse(document.body.dataset.status ?? "");
  followServer(status.build);
  setText(byId("mode"), `${status.mode} mode`);
  let failure = "The config threw in the browser";
  try {
    const { default: config } = await load();
    await loadSchemaCode();
    document.title = `${config.game.name} · tickproof`;
    setText(byId("title"), config.game.name);
    failure = "Cannot join";
    const client = await join(config, status);
    Object.assign(window, { tickproof: client });
    showRoom(client.room);
    showLegend(client.seat === null ? [] : status.legend);
    follow(client, client.status);
    overlay(client);
    animate(config, client);
  } catch (error) {
    console.error(error);
    showStatus("closed", "Not connected");
    const wantedRoom = new URLSearchParams(location.search).has("room");
    showNotice(failure, messageOf(error), wantedRoom ? "Join any room" : "Try again");
    warnOfBuiltins();
  }
}

async function join({ game, controls }: LoadedConfig, { watch, mode }: PlayStatus): Promise<Client<Game>> {
  const query = new URLSearchParams(location.search);
  const room = query.get("room") || undefined;
  let client: Client<Game> | undefined;
  client = await connect({
    game: withMode(game, mode),
    room,
    spectator: watch || !["0", "false", null].includes(query.get("spectator")),
    transport: (query.get("transport") ?? "auto") as ConnectOptions<Game>["transport"],
    join: joinWith(game, query.get("name")),
    controls: controls ?? defaultControls(game.input),
    element: byId("stage"),
    onStatus: (status, error) => client && follow(client, status, error),
  });
  return client;
}

/** A name goes to the `name` of the game's `join`, if it has one, cut to fit. */
function joinWith(game: Game, name: string | null): object {
  const declared = game.join && childAt(nodeOf(game.join), "name");
  const field = declared && unwrapped(declared);
  if (name === null || field?.kind !== "string") return {};
  return { name: name.slice(0, field.maxLength).replace(/[\ud800-\udbff]$/, "") };
}

function follow(client: Client<Game>, status: ClientStatus, error?: Error): void {
  if (status === "waiting")
    showNotice("Waiting for players", "Open the link above in another window, or send it to a friend.");
  else if (status === "reconnecting")
    showNotice("Reconnecting", "The connection was lost. Your place is kept for now.");
  else if (status === "ended") showNotice("The match is over", "", "Next match");
  else if (status === "closed") showNotice("Disconnected", error?.message ?? "You left the room.", "Join again");
  else showNotice();
  if (status !== "ended") return;
  const { match } = client;
  if (client.seat === null) setTimeout(() => client.match === match && joinAfresh(), INTERVAL_MS);
  else offerRematch(client);
}

function describe(client: Client<Game>): string {
  if (client.status !== "playing" && client.download !== null) return "Loading";
  if (client.status !== "playing") return client.status.replace(/^./, (first) => first.toUpperCase());
  const { transport } = client.stats();
  return `${client.seat === null ? "Watching" : "Playing"} over ${transport === "datagrams" ? transport : "WebSocket"}`;
}

function animate({ game, renderer }: LoadedConfig, client: Client<Game>): void {
  const canvas = byId<HTMLCanvasElement>("canvas");
  let draw: ReturnType<typeof plainView> | undefined;
  let isBroken = false;
  const frame = (): void => {
    requestAnimationFrame(frame);
    showStatus(client.status, describe(client));
    showDownload(client, performance.now());
    if (isBroken) return;
    try {
      fitCanvas(canvas);
      draw ??= renderer === undefined ? plainView(game) : renderer(canvas);
      const view = client.view();
      if (view !== undefined) draw(view);
      warnOfBuiltins();
    } catch (error) {
      // Drawing stops here, because it would throw again in every frame.
      isBroken = true;
      console.error(error);
      showProblem("warning", `The renderer threw: ${messageOf(error)}\nThe browser's console has the line.`);
    }
  };
  frame();
}

function warnOfBuiltins(): void {
  if (calledBuiltins.size === 0) return;
  const names = [...calledBuiltins].join(", ");
  showProblem("warning", `In a browser these do nothing: ${names}. If the rules need a file's data, import the file.`);
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * The page polls for its status, because a browser keeps only six streams open to one host, and a room may have more
 * tabs.
 */
const POLL_MS = 400;

/** Shows what is wrong with the last save, and reloads once the server has other rules than `build`. */
export function followServer(build: string): void {
  const ask = async (): Promise<void> => {
    let status: PlayStatus | undefined;
    try {
      status = await (await fetch(STATUS_PATH)).json();
    } catch {
      // The server has stopped, and may be started again.
    }
    if (status !== undefined && status.build !== build) return joinAfresh();
    const stopped = "tickproof play does not answer. This page reloads when it is started again.";
    showProblem("problem", status === undefined ? stopped : (status.problem ?? ""));
    setTimeout(ask, POLL_MS);
  };
  void ask();
}
