import { loadSchemaCode } from "../../../client/connect.js";
import { GaveUpError } from "../../../client/game-client.js";
import { RefusedError } from "../../../client/sockets/refused-error.js";
import type { Client, ClientStatus, ConnectOptions } from "../../../client/types.js";
import { withMode } from "../../../game/model.js";
import type { Game } from "../../../game/types.js";
import { overlay } from "../../../overlay/index.js";
import type { LoadedConfig } from "../../../project/config/config.js";
import { calledBuiltins } from "../../../project/stand-in.js";
import { RuleError } from "../../../simulate/call.js";
import { defaultControls } from "../default-controls.js";
import type { PlayStatus } from "../status.js";
import { STATUS_PATH } from "../status.js";
import { joinByAddress, showJoinFailure } from "./address.js";
import { byId, fitCanvas, setText } from "./dom.js";
import { ErrorReporter } from "./errors.js";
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
  const errors = new ErrorReporter(status.build);
  followServer(status.build);
  setText(byId("mode"), `${status.mode} mode`);
  let config: LoadedConfig | undefined;
  try {
    config = (await load()).default;
    await loadSchemaCode();
    document.title = `${config.game.name} · tickproof`;
    setText(byId("title"), config.game.name);
    const client = await join(config, status, errors);
    Object.assign(window, { tickproof: client });
    showRoom(client.room);
    showLegend(client.seat === null ? [] : status.legend);
    follow(client, client.status);
    overlay(client);
    // In the header, the overlay's tab covers nothing of the game.
    byId("tools").append(document.querySelector("tickproof-overlay") as Element);
    animate(config, client, errors);
  } catch (error) {
    showStatus("closed", "Not connected");
    if (config === undefined || error instanceof RuleError) {
      errors.report("The config", error);
      showStopped();
    } else {
      console.error(error);
      showJoinFailure(error);
    }
    warnOfBuiltins();
  }
}

async function join(
  { game, controls = defaultControls(game.input) }: LoadedConfig,
  { watch, mode }: PlayStatus,
  errors: ErrorReporter,
): Promise<Client<Game>> {
  let client: Client<Game> | undefined;
  let haveControlsThrown = false;
  const options: ConnectOptions<Game> = {
    game: withMode(game, mode),
    controls(keys, self) {
      try {
        return controls(keys, self);
      } catch (error) {
        haveControlsThrown = true;
        errors.report("controls", error);
        throw error;
      }
    },
    element: byId("stage"),
    onStatus(status, error) {
      if (error === undefined || error instanceof RefusedError || error instanceof GaveUpError) {
        if (client !== undefined) follow(client, status, error);
        return;
      }
      if (!haveControlsThrown) errors.report("The client", error);
      showStopped();
    },
  };
  client = await joinByAddress(options, watch);
  return client;
}

function showStopped(): void {
  showNotice("The game threw an error", "Fix it and save, and this page reloads.", "Join again");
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

function animate({ game, renderer }: LoadedConfig, client: Client<Game>, errors: ErrorReporter): void {
  const canvas = byId<HTMLCanvasElement>("canvas");
  let draw: ReturnType<typeof plainView> | undefined;
  let isBroken = false;
  const frame = (): void => {
    requestAnimationFrame(frame);
    showStatus(client.status, describe(client));
    showDownload(client, performance.now());
    if (isBroken) return;
    // Making a view can run the game's code too, such as a projectile's `fly`.
    let thrower = "client.view()";
    try {
      const view = client.view();
      thrower = "The renderer";
      fitCanvas(canvas);
      draw ??= renderer === undefined ? plainView(game) : renderer(canvas);
      if (view !== undefined) draw(view);
      warnOfBuiltins();
    } catch (error) {
      // Drawing stops here, because it would throw again in every frame.
      isBroken = true;
      errors.report(thrower, error);
    }
  };
  frame();
}

function warnOfBuiltins(): void {
  if (calledBuiltins.size === 0) return;
  const names = [...calledBuiltins].join(", ");
  showProblem("warning", `In a browser these do nothing: ${names}. If the rules need a file's data, import the file.`);
}

/**
 * The page polls for its status, because a browser keeps only six streams open to one host, and a room may have more
 * tabs.
 */
const POLL_MS = 400;

/** Shows what is wrong with the last save, and reloads once the server has other rules than `build`. */
export function followServer(build: string): void {
  let problem: string | null = null;
  const ask = async (): Promise<void> => {
    let status: PlayStatus | undefined;
    try {
      status = await (await fetch(STATUS_PATH)).json();
    } catch {
      // The server has stopped, and may be started again.
    }
    if (status !== undefined && status.build !== build) return joinAfresh();
    if (status?.problem && status.problem !== problem) console.error(status.problem);
    if (status !== undefined) problem = status.problem;
    const stopped = "tickproof play does not answer. This page reloads when it is started again.";
    showProblem("problem", status === undefined ? stopped : (status.problem ?? ""));
    setTimeout(ask, POLL_MS);
  };
  void ask();
}
