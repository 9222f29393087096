// The production drivers joined by simulated links, with no project to load, and a game that shows what reached it.

import { ClientDriver } from "../../src/client/driver.js";
import { Explainer } from "../../src/explain/explainer.js";
import { modelOf } from "../../src/game/model.js";
import { playerAt } from "../../src/game/state.js";
import type { GameSchemas } from "../../src/game/types.js";
import {
  type Clock,
  createRandom,
  defineGame,
  type InputOf,
  type Link,
  type NetcodeOptions,
  type Network,
  type PlayerOf,
  SimulatedLink,
  t,
  VirtualClock,
} from "../../src/index.js";
import { MachineClock } from "../../src/kit/machine-clock.js";
import { VisibilityWatch } from "../../src/lab/judge/visibility-watch.js";
import { deriveSeed } from "../../src/math/random.js";
import { followAny } from "../../src/netcode/follow-any.js";
import type { Connection } from "../../src/netcode/session/connection.js";
import type { SeatInputs } from "../../src/netcode/snapshots/seat-inputs.js";
import type { Refusal } from "../../src/netcode/wire/handshake.js";
import type { GameEvent, Tick } from "../../src/simulate/tick.js";
import { Sightlines } from "../../src/simulate/visibility/sightlines.js";
import { ServerDriver } from "../../src/transport/server-driver.js";
import type { PacketFilter } from "../../src/transport/simulated/simulated-link.js";

const count = t.int(0, 2 ** 24);

/** `x` counts the moves with `run` held, and `taps` the presses. A `say` command comes back as a `said` event. */
export function walker(netcode: NetcodeOptions = {}, seats = { min: 1, max: 4 }) {
  const speech = t.struct({ n: count, text: t.string(12_000) });
  return defineGame({
    name: "walker",
    tickRate: 60,
    seats,
    netcode,
    input: t.struct({ run: t.bool(), tap: t.press() }),
    player: t.struct({ x: count, taps: count }),
    world: t.struct({ ticks: count }),
    commands: { say: speech },
    events: { said: speech, came: t.struct({}), left: t.struct({}) },
    setup: () => ({ ticks: 0 }),
    spawn(_seat, _state, ctx) {
      ctx.emit("came");
      return { x: 0, taps: 0 };
    },
    leave: (_player, _state, ctx) => ctx.emit("left"),
    move(player, input) {
      if (input.run) player.x++;
      if (input.tap) player.taps++;
    },
    step({ world }, ctx) {
      world.ticks++;
      for (const { data } of ctx.commands) ctx.emit("said", data);
    },
  });
}

/** A machine's clock, on which work takes time and timers may fire late. */
export class BusyClock implements Clock {
  lateMs = () => 0;
  readonly machine: MachineClock;
  #busyUntilMs = 0;

  constructor(base: Clock, rate = 1) {
    this.machine = new MachineClock(base, { rate });
  }

  now() {
    return Math.max(this.machine.now(), this.#busyUntilMs);
  }

  timer(callback: () => void) {
    const timer = this.machine.timer(callback);
    return { at: (timeMs: number) => timer.at(timeMs + this.lateMs()), cancel: timer.cancel };
  }

  spend(durationMs: number) {
    this.#busyUntilMs = this.now() + durationMs;
    this.machine.pause(this.#busyUntilMs - this.machine.now());
  }
}

interface RoomOptions {
  journalTicks?: number;
  network?: Network;
  seed?: number;
  stepSeed?: number;
  maxSpectators?: number;
  /** Whether to explain each correction. Default: yes. */
  explain?: boolean;
}

interface GuestOptions {
  game?: GameSchemas;
  network?: Network;
  clockRate?: number;
  token?: string;
  spectator?: boolean;
  /** Whether a snapshot that is not the server's throws. Default: yes. */
  isChecked?: boolean;
  /** What each call of a rule costs on this machine. */
  ruleMs?: number;
  /** Stands between the server and its end of each link. */
  wrap?: (link: Link) => Link;
}

/** One server, and the guests that join it. Whatever either end throws comes out of `run`. */
export class Room<G extends GameSchemas> {
  readonly clock = new VirtualClock();
  readonly serverClock = new BusyClock(this.clock);
  readonly server: ServerDriver;
  readonly model;
  readonly explainer: Explainer | undefined;
  /** For checking what guests are sent. The server has its own. */
  readonly sight: Sightlines | undefined;
  readonly guests: Guest<G>[] = [];
  readonly events: GameEvent[] = [];
  onTick: ((tick: Tick) => void) | undefined;

  constructor(
    readonly game: G,
    readonly options: RoomOptions = {},
  ) {
    const { stepSeed = 2, maxSpectators = 0, explain = true, journalTicks = 600 } = options;
    const model = modelOf(game);
    const match = { moveSeed: 1_234_567_891, stepSeed, settings: model.resolveSettings() };
    let tokens = 0;
    this.model = model;
    this.sight = model.isSelective ? new Sightlines(model) : undefined;
    this.server = new ServerDriver({
      model,
      match,
      maxSpectators,
      clock: this.serverClock,
      journalTicks,
      newToken: () => `token ${tokens++}`,
      onTick: (tick) => {
        this.sight?.follow(tick);
        for (const event of tick.events) this.events.push(event);
        this.onTick?.(tick);
      },
      onError: rethrow,
    });
    this.explainer = explain ? new Explainer(model, match, this.match.journal) : undefined;
  }

  get match() {
    return this.server.end.match;
  }

  get tick() {
    return this.match.current?.number ?? 0;
  }

  /** Starts a client, which dials once time passes. */
  add(options: GuestOptions = {}): Guest<G> {
    const guest = new Guest(this, options);
    this.guests.push(guest);
    return guest;
  }

  /** Starts a client, and gives it time to get in and settle. */
  join(options: GuestOptions = {}): Guest<G> {
    const guest = this.add(options);
    this.run(3000);
    return guest;
  }

  run(durationMs: number) {
    this.clock.advance(durationMs);
  }

  /** The authority's player in a seat. */
  player(seat: number) {
    return (this.match.current && playerAt(this.match.current.state, seat)) as PlayerOf<G>;
  }
}

/** One client. It throws at a snapshot that is old or not the server's state, and at an unexplained correction. */
export class Guest<G extends GameSchemas> {
  readonly clock: BusyClock;
  readonly driver: ClientDriver;
  readonly lines: { link: SimulatedLink; connection: Connection }[] = [];
  readonly events: GameEvent[] = [];
  readonly refusals: Refusal[] = [];
  readonly causes: string[] = [];
  /** The input of every tick, and what to add to the next one only. */
  held: Partial<InputOf<G>> = {};
  pressed: Partial<InputOf<G>> | undefined;
  filter: PacketFilter | undefined;
  onSnapshot: (() => void) | undefined;
  sent = 0;
  snapshots = 0;
  endings = 0;

  constructor(room: Room<G>, options: GuestOptions) {
    const { game = room.game, token = "", spectator = false, ruleMs, wrap = (link) => link } = options;
    const network = options.network ?? room.options.network ?? { rttMs: 80 };
    const seed = deriveSeed(room.options.seed ?? 1, `guest ${room.guests.length}`);
    const model = modelOf(game);
    const blank = model.input.create() as object;
    const ops = room.model.state;
    let visible = ops.create();
    let newestTick = -1;
    let sightWatch: VisibilityWatch | undefined;
    this.clock = new BusyClock(room.clock, options.clockRate);
    const spending = { enter: () => this.clock.spend(ruleMs ?? 0), exit() {}, fault() {} };
    this.driver = new ClientDriver({
      model,
      follow: followAny,
      token,
      spectator,
      clock: this.clock,
      random: createRandom(seed),
      join: model.resolveJoin(undefined),
      ...(ruleMs !== undefined && { observer: spending }),
      onError: rethrow,
      dial: (opened) => {
        const clocks = { clock: room.clock, clientClock: this.clock.machine, serverClock: room.serverClock.machine };
        const link = new SimulatedLink({ ...clocks, network, seed: deriveSeed(seed, `link ${this.lines.length}`) });
        link.filter = (packet) => this.filter?.(packet);
        this.lines.push({ link, connection: room.server.attach(wrap(link.server)) });
        opened(link.client);
      },
      input: () => {
        const input = Object.assign({}, blank, this.held, this.pressed);
        this.pressed = undefined;
        this.sent++;
        return input;
      },
      listener: {
        refused: (refusal) => this.refusals.push(refusal),
        event: (event) => this.events.push(event),
        ended: () => this.endings++,
        snapshot: (snapshot) => {
          const { tick, state } = snapshot;
          if (options.isChecked === false) return;
          if (tick < newestTick) throw new Error(`Tick ${tick} came after ${newestTick}.`);
          newestTick = tick;
          const actual = room.match.journal.at(tick)?.state;
          if (model.isSelective) {
            sightWatch ??= new VisibilityWatch(model, room.sight, this.end.welcome.seat);
            const difference = sightWatch.differenceOf(snapshot, actual);
            if (difference !== undefined) throw new Error(`At tick ${tick}: ${difference}`);
            this.snapshots++;
          } else if (actual !== undefined) {
            // Only a suspended machine is handed a snapshot that is older than the journal.
            visible = ops.copyVisible(visible, actual);
            if (!ops.equal(state, visible)) throw new Error(`The snapshot of tick ${tick} is not the server's state.`);
            this.snapshots++;
          }
          this.onSnapshot?.();
        },
        corrected: ({ misprediction }) => {
          const explanation = room.explainer?.explain(misprediction);
          if (explanation?.cause === "unexplained") throw new Error(JSON.stringify(explanation));
          this.causes.push(...(explanation?.causes ?? []));
        },
      },
    });
  }

  get end() {
    return this.driver.end;
  }

  get self() {
    return this.end.self as PlayerOf<G>;
  }

  get link() {
    return this.lines.at(-1)?.link as SimulatedLink;
  }

  get connection() {
    return this.lines.at(-1)?.connection as Connection;
  }

  /** The server's queue for its newest connection. */
  get queue() {
    return (this.connection.inputs as SeatInputs).queue;
  }

  /** How many inputs it is ahead of its newest snapshot. */
  get pending() {
    return this.end.prediction?.predictor.pending ?? 0;
  }
}

function rethrow(error: unknown): never {
  throw error;
}
