// One client's stay: a way in, some play with mishaps, and a way out.
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { connectClient } from "../../../dist/client/connect.js";
import { modelOf } from "../../../dist/game/model.js";
import { createRandom, SimulatedLink } from "../../../dist/index.js";
import { loopbackPeer } from "../../../dist/lab/live/players.js";
import { BotPlayer } from "../../../dist/netcode/bot-player.js";
import { TIMEOUT_MS } from "../../../dist/netcode/wire/protocol.js";
import { NETWORKS } from "../../../dist/transport/simulated/network.js";
import { systemClock } from "../../../dist/transport/system-clock.js";
import { watch } from "./footprint.js";
import { fingerprint, GAMES, GRACE_MS, hasRematch, nameOf } from "./games.js";

const RTCPeerConnection = await loopbackPeer();

/** Draws a key, by the shares that are the values. */
export function draw(shares, random) {
  let left = random();
  for (const [key, share] of Object.entries(shares)) {
    left -= share;
    if (left < 0) return key;
  }
  return Object.keys(shares)[0];
}

const WAYS_IN = { "any seat": 0.4, create: 0.15, "by code": 0.3, spectate: 0.15 };
const MISHAPS = { none: 0.45, reconnect: 0.2, reload: 0.15, hide: 0.1, "second tab": 0.1 };
const WAYS_OUT = { leave: 0.5, crash: 0.2, vanish: 0.2, kick: 0.1 };
/** What a run counts of those. */
export const MUST_HAPPEN = [
  ...Object.entries({ joins: WAYS_IN, mishaps: MISHAPS, exits: WAYS_OUT }).flatMap(([kind, shares]) =>
    Object.keys(shares).map((name) => `${kind}: ${name}`),
  ),
  "played over datagrams",
  "chat lines heard",
  "notes heard",
  "seats kept through a rematch",
].filter((name) => name !== "mishaps: none");
const TRANSPORTS = { websocket: 0.9, auto: 0.1 };
const MOBILE_SHARE = 0.2;
/** A visit has one to three stretches of play, each of up to this long. */
const STRETCH_MS = 15_000;
const FRAME_MS = 100;
/** The chance in each frame that a player in a lobby gets ready. */
const READY_CHANCE = 0.1;
/** A client that means to dial again has done so by then. */
const REDIAL_MS = 1000;
/** A run is failed by an answer that takes longer than this. */
const PATIENCE_MS = 10_000;

/** `served` is a game's `{ name, config, url, invitations, rooms }`. What happens is written into `books`. */
export class Visit {
  #served;
  #books;
  #random;
  #transport;
  #isMobile;
  #isSpectator = false;
  #client;
  #socket;
  #hadDatagrams = false;
  /** The refusal that the visit has brought on itself, while it waits for it. */
  #expected;
  /** The client as it was in the last frame. */
  #before;
  /** The chat lines heard, and a mark that is replaced whenever some may be missed for a good reason. */
  #heard = new Set();
  #listening;
  /** `isExact` holds while every input that was sent must reach the server. */
  #entry;

  constructor(id, served, books) {
    this.#served = served;
    this.#books = books;
    this.#random = createRandom(id);
    this.#transport = draw(TRANSPORTS, this.#random);
    this.#isMobile = this.#random() < MOBILE_SHARE;
    this.#entry = { id, sent: 0, links: 0, isExact: this.#transport === "websocket" && !this.#isMobile };
    books.visits.push(this.#entry);
  }

  /** Ends by `untilMs` or soon after. Resolves once the client is gone; a socket that it left hanging closes later. */
  async run(untilMs) {
    const way = draw(WAYS_OUT, this.#random);
    try {
      await this.#enter();
      for (let left = 1 + Math.floor(3 * this.#random()); left > 0 && this.#isIn; left--) {
        await this.#chat(`${this.#entry.id}: ${left}`);
        await this.#play(Math.min(untilMs, performance.now() + STRETCH_MS * this.#random()));
        if (performance.now() >= untilMs) break;
        if (left > 1 && this.#isIn) await this.#suffer(draw(MISHAPS, this.#random));
      }
      if (way === "kick" && this.#isIn) await this.#getKicked();
    } catch (error) {
      this.#failed(error);
    }
    if (this.#hadDatagrams) this.#books.count("played over datagrams");
    if (this.#client !== undefined) this.#go(this.#isIn || this.#entry.wasKicked ? way : "match over");
  }

  get #isIn() {
    const { status, room, match } = this.#client;
    return status !== "closed" && (status !== "ended" || hasRematch(room, match));
  }

  /** Waits for something that must happen soon, unless the visit is over first. */
  async #until(isDone, what) {
    for (const endMs = performance.now() + PATIENCE_MS; this.#isIn && !isDone(); await sleep(FRAME_MS))
      if (performance.now() > endMs) throw new Error(`It waited ${PATIENCE_MS} ms for ${what}.`);
  }

  async #enter() {
    const { invitations, rooms, config } = this.#served;
    let way = draw(WAYS_IN, this.#random);
    let room;
    if (way === "by code") room = invitations.pop();
    if (way === "spectate") room = [...rooms.values()][Math.floor(rooms.size * this.#random())];
    if (room === undefined && way !== "any seat") way = "create";
    this.#isSpectator = way === "spectate";
    this.#entry.room = room;
    this.#books.count("joins tried");
    await this.#connect({ room, create: way === "create" });
    this.#books.count(`joins: ${way}`);
    this.#entry.match = this.#client.match;
    this.#listening = {};
    rooms.set(this, this.#client.room);
    // No more than there are seats, so that none may be refused as full.
    if (way === "create")
      invitations.push(...new Array(Math.min(3, config.game.seats.max - 1)).fill(this.#client.room));
    this.#entry.isCreator = way === "create";
  }

  async #connect(where) {
    const { config, url } = this.#served;
    const { game } = config;
    const entry = this.#entry;
    const bot = new BotPlayer(config, modelOf(game), 0, entry.id);
    let last = {};
    let client;
    const options = {
      ...where,
      game,
      url,
      join: bot.join(),
      auth: entry.id,
      spectator: this.#isSpectator,
      transport: this.#transport,
      WebSocket: this.#socketClass(),
      RTCPeerConnection,
      onStatus: (_, error) => error && !(this.#expected && error.reason === this.#expected) && this.#failed(error),
      onChat: ({ text }) => {
        if (this.#heard.has(text)) this.#problem(`heard "${text}" twice`);
        this.#heard.add(text);
      },
      // A match may start while a choice is on its way.
      onDeclined: ({ reason, message }) => reason !== "playing" && this.#problem(`was declined: ${message}`),
      onDesync: ({ explanation }) => this.#problem(`desynced: ${explanation}`),
      onEvent: (event) => {
        if (last.match !== client?.match) last = { match: client?.match };
        if (event.tick < last.tick) this.#problem(`heard of tick ${event.tick} after ${last.tick}`);
        last.tick = event.tick;
        if (event.name === "noted") {
          const { number } = event.data;
          if (last.note !== undefined && number !== last.note + 1 && client.stats().missedEvents === 0)
            this.#problem(`heard note ${number} after ${last.note}`);
          last.note = number;
          this.#books.count("notes heard");
        }
        if (!this.#isSpectator) bot.hear(event);
      },
    };
    client = await connectClient(options, {
      detour: () =>
        this.#isMobile
          ? new SimulatedLink({ clock: systemClock, network: NETWORKS.mobile, seed: entry.id + entry.links })
          : null,
      input(end) {
        entry.sent++;
        return bot.input(end);
      },
      listener: {
        padded: () => entry.sent++,
        welcomed: ({ seat }) => Object.assign(bot.setup, { seat }),
        snapshot: ({ tick, state }) => {
          const hash = fingerprint(game, tick, state);
          if (hash !== undefined && client !== undefined)
            this.#books.fingerprints.push([`${entry.room} ${client.match} ${tick}`, hash]);
        },
      },
    });
    this.#client = client;
    watch(client);
  }

  /** Keeps each socket in reach, and learns the room from it, also where the hello is then refused. */
  #socketClass() {
    const opened = (socket) => {
      this.#socket = socket;
      this.#entry.links++;
      socket.once("message", (data) => {
        this.#entry.room ??= JSON.parse(data).room;
      });
    };
    return class extends WebSocket {
      constructor(url) {
        super(url);
        opened(this);
      }
    };
  }

  async #play(untilMs) {
    while (performance.now() < untilMs && this.#isIn) {
      await sleep(FRAME_MS);
      this.#client.view();
      this.#hadDatagrams ||= this.#client.stats().transport === "datagrams";
      await this.#followRoom();
    }
  }

  /** Checks the visit's own entry in the list of people, and gets ready for each match. */
  async #followRoom() {
    const client = this.#client;
    await this.#until(() => client.status !== "ended", "a rematch");
    const { id, seat, match, status, people } = client;
    const self = people.find((person) => person.id === id);
    if (!this.#isIn || self === undefined) return;
    const before = this.#before ?? client;
    this.#before = { id, seat, match };
    if (before.id !== id || before.seat !== seat || self.seat !== seat) this.#problem("became someone else");
    if (before.match !== match && seat !== null) this.#books.count("seats kept through a rematch");
    if (this.#isSpectator) return;
    const name = self.join?.name;
    if (name !== undefined && name !== nameOf(this.#entry.id)) this.#problem(`is listed as "${name}"`);
    if (!GAMES[this.#served.name].lobby || status !== "waiting" || self.ready || this.#random() > READY_CHANCE) return;
    if (name !== undefined) client.choose({ name: "someone else" });
    client.ready();
  }

  /** Says a line, which must reach everyone who is in the room and stays on one socket, the speaker included. */
  async #chat(text) {
    const { room } = this.#client;
    const audience = [...this.#served.rooms]
      .filter(([visit, code]) => code === room && visit.#listening !== undefined)
      .map(([visit]) => ({ visit, mark: visit.#listening }));
    const isOwed = ({ visit, mark }) => visit.#listening === mark && visit.#isIn && !visit.#heard.has(text);
    this.#client.chat(text);
    await this.#until(() => !audience.some(isOwed), `everyone to hear "${text}"`);
    for (const { visit } of audience) if (visit.#heard.has(text)) this.#books.count("chat lines heard");
  }

  async #getKicked() {
    const { id, room } = this.#entry;
    const reason = `Visit ${id} is over.`;
    this.#withdraw();
    this.#expected = "kicked";
    await this.#books.ask("kick", { name: this.#served.name, code: room, visit: id, reason });
    await this.#until(() => false, "its kick");
    const { error } = this.#client.snapshot();
    this.#entry.wasKicked = error?.reason === "kicked";
    if (this.#entry.wasKicked && error.message !== reason) this.#problem(`was kicked with "${error.message}"`);
    const { links } = this.#entry;
    await sleep(REDIAL_MS);
    if (this.#entry.links !== links) this.#problem("dialled again after its kick");
  }

  async #suffer(mishap) {
    const client = this.#client;
    const { seat, token, room } = client;
    if (mishap === "none" || (mishap === "second tab" && this.#isSpectator)) return;
    if (mishap !== "hide") this.#listening = undefined;
    if (mishap === "hide") {
      client.rest(true);
      await sleep(3000 * this.#random());
      client.rest(false);
    } else if (mishap === "reload") {
      this.#cutOff();
      this.#socket.terminate();
      await this.#connect({ room, token });
    } else if (mishap === "second tab") {
      this.#expected = "replaced";
      await this.#connect({ room });
      await this.#until(() => client.status === "closed", "the first tab to close");
      this.#expected = undefined;
      client.leave();
    } else {
      const { link } = client.driver;
      const isBack = () => client.driver.link !== link && client.driver.end.isWelcome;
      this.#socket.terminate();
      for (const endMs = performance.now() + GRACE_MS; this.#isIn && !isBack(); await sleep(FRAME_MS))
        if (performance.now() > endMs) throw new Error(`It was not back ${GRACE_MS} ms after its socket broke.`);
    }
    if (!this.#isIn) return;
    this.#listening ??= {};
    if (this.#client.seat !== seat || (mishap !== "second tab" && this.#client.token !== token))
      this.#problem(`lost its seat in a ${mishap}`);
    this.#books.count(`mishaps: ${mishap}`);
  }

  /** Stops others from being sent to this visit's room on its account. */
  #withdraw() {
    const { rooms, invitations } = this.#served;
    const { room, isCreator } = this.#entry;
    rooms.delete(this);
    this.#listening = undefined;
    if (isCreator) invitations.splice(0, Number.POSITIVE_INFINITY, ...invitations.filter((code) => code !== room));
  }

  #go(way) {
    const socket = this.#socket;
    this.#withdraw();
    this.#books.count(`exits: ${way}`);
    const { malformed, oversized } = this.#client.driver.end.dropped;
    if (malformed + oversized > 0) this.#problem(`could not read ${malformed + oversized} packets`);
    this.#entry.isExact &&= way === "leave" && this.#entry.links === 1;
    if (way !== "crash" && way !== "vanish") return this.#client.leave();
    this.#cutOff();
    if (way === "crash") return socket.terminate();
    // The server hears nothing more, not even an answer to its closing.
    socket.pause();
    setTimeout(() => socket.terminate(), 2 * TIMEOUT_MS);
  }

  /** Stops the client with no word on its WebSocket. */
  #cutOff() {
    this.#socket.close = this.#socket.send = () => {};
    this.#client.driver.stop();
  }

  /** A refusal is in order only from a room that is over, which the server's books will tell. */
  #failed(error) {
    const { room } = this.#entry;
    this.#entry.isExact = false;
    if (!["closed", "ended", "room"].includes(error.reason)) this.#problem(error.stack);
    else this.#books.refusals.push({ room, reason: error.reason, wasJoin: this.#client === undefined });
  }

  #problem(text) {
    const { id, room } = this.#entry;
    this.#books.problems.push(`${this.#served.name}: visit ${id} (${this.#transport}) to ${room}: ${text}`);
  }
}
