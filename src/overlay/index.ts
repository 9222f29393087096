import type { GameClient, Onlooker } from "../client/game-client.js";
import type { Client } from "../client/types.js";
import type { GameSchemas } from "../game/types.js";
import { requireKnownOptions } from "../text/known-options.js";
import { systemClock } from "../transport/system-clock.js";
import { charts } from "./charts.js";
import { CorrectionLog, logCorrections } from "./correction-log.js";
import { corrections } from "./corrections.js";
import { html, setShown } from "./dom.js";
import { ghost } from "./ghost.js";
import { History, SAMPLE_MS } from "./history.js";
import { shareInput } from "./keys.js";
import { recording } from "./recording.js";
import { header, tab, warnings } from "./status.js";
import { STYLE } from "./style.js";
import { Trouble } from "./trouble.js";
import { worsen } from "./worsen.js";

/** How the overlay starts. */
export interface OverlayOptions {
  /** Whether the panel starts open. Default: false, which shows only its tab. */
  readonly open?: boolean;
}

/** An overlay on a page. */
export interface Overlay {
  /** Takes it off the page, and gives the client back its real network and its view with no ghost. */
  remove(): void;
}

/** Shows a client's netcode beside the game: its connection, its corrections with their causes, and ways to test it. */
export function overlay<G extends GameSchemas>(client: Client<G>, options: OverlayOptions = {}): Overlay {
  // The client may come from another bundle, with a class of its own.
  if (typeof (client as Partial<GameClient> | undefined)?.divert !== "function") {
    throw new TypeError("overlay needs the client that connect resolves to: overlay(await connect({ game })).");
  }
  requireKnownOptions("overlay", options, ["open"]);
  const open = options?.open ?? false;
  if (typeof open !== "boolean") throw new TypeError("overlay's open must be true or false.");
  if (typeof document === "undefined") {
    throw new TypeError("overlay needs a page to draw on. Outside a browser, read client.stats().");
  }
  return mount(client as unknown as GameClient, open);
}

function mount(client: GameClient, startsOpen: boolean): Overlay {
  const clock = systemClock;
  const removal = new AbortController();
  const history = new History();
  const log = new CorrectionLog();
  const trouble = new Trouble(client, clock, Math.floor(Math.random() * 2 ** 31));
  const showedGhost = client.presenter.showsGhost;
  let isOpen = startsOpen;

  const toggle = (): void => setOpen(!isOpen);
  const close = (): void => setOpen(false);
  const handle = tab(client, history, trouble, toggle);
  const top = header(client, trouble, close);
  const foot = warnings(client, history);
  const parts = [
    charts(client, history, log),
    corrections(client, log),
    worsen(client, trouble),
    // Lockstep draws only confirmed ticks, so its ghost would be the player itself.
    ...(client.model.netcode.mode === "lockstep" ? [] : [ghost(client)]),
    recording(client, removal.signal),
  ];
  const body = html("div", "body", ...parts.map((part) => part.element));
  const panel = html("aside", { id: "panel", "aria-label": "Netcode overlay" }, top.element, body, foot.element);
  const host = document.createElement("tickproof-overlay");
  const root = host.attachShadow({ mode: "open" });
  // Unlike a style element, a constructed sheet is allowed by every content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(html("div", { class: "dock", lang: "en", dir: "ltr" }, handle.element, panel));

  function draw(): void {
    const nowMs = clock.now();
    if (document.hidden) return;
    handle.draw(nowMs);
    if (isOpen) for (const part of [top, ...parts, foot]) part.draw(nowMs);
  }

  function setOpen(open: boolean): void {
    isOpen = open;
    setShown(panel, open);
    host.toggleAttribute("open", open);
    handle.element.setAttribute("aria-expanded", String(open));
    draw();
  }

  const timer = clock.timer(sample);
  function sample(): void {
    trouble.follow();
    history.record(client.stats(), clock.now());
    timer.at(clock.now() + SAMPLE_MS);
    draw();
  }

  const onlooker: Onlooker = { ...logCorrections(client, log, clock), statusChanged: draw };
  client.onlookers.add(onlooker);
  shareInput(root, removal.signal, { toggle, close });
  // A switch's click comes before its input, and a redraw in between would put it back.
  root.addEventListener("click", (event) => event.target instanceof HTMLButtonElement && draw());
  root.addEventListener("input", draw);
  setOpen(startsOpen);
  sample();
  (document.body ?? document.documentElement).append(host);

  return {
    remove() {
      if (removal.signal.aborted) return;
      removal.abort();
      timer.cancel();
      trouble.reset();
      client.onlookers.delete(onlooker);
      client.presenter.showsGhost = showedGhost;
      host.remove();
    },
  };
}
