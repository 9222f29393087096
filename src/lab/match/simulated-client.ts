import { ClientDriver } from "../../client/driver.js";
import { looksAhead } from "../../client/view/ahead/foresight.js";
import type { Player } from "../../game/state.js";
import type { MachineClock } from "../../kit/machine-clock.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import { BotPlayer } from "../../netcode/bot-player.js";
import { followAny } from "../../netcode/follow-any.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { ClientListener } from "../../netcode/session/follower.js";
import type { Network } from "../../transport/simulated/network.js";
import type { PacketFilter, SimulatedLink } from "../../transport/simulated/simulated-link.js";
import { BotWatch } from "../judge/audit/bot-watch.js";
import { ClientWatch } from "../judge/client-watch.js";
import { MAX_VIEWING_SEATS, ViewWatch } from "../judge/view-watch.js";
import type { Machine } from "../machine/machine.js";
import { ClientNetwork } from "./client-network.js";
import type { Stage } from "./stage.js";

/** One connection, seen from both sides. */
interface Line {
  readonly link: SimulatedLink;
  readonly connection: Connection;
  sent: number;
}

/** One player's machine in the lab: the production client, a bot at its controls, and the watch on both. */
export class SimulatedClient {
  readonly seat: number;
  readonly machine: Machine;
  readonly clock: MachineClock;
  readonly network: ClientNetwork;
  readonly bot: BotPlayer;
  /** Null before it joins and after it leaves. */
  driver: ClientDriver | null = null;
  /** The filter that each of its links is given. */
  filter: PacketFilter | null = null;
  /** Told of its player as it is on show after an input, which between peers has the number of its tick. */
  onShown: ((inputNumber: number, self: Player) => void) | null = null;

  readonly #stage: Stage;
  readonly #watch: ClientWatch;
  readonly #botWatch: BotWatch;
  readonly #viewWatch: ViewWatch | undefined;
  readonly #random: () => number;
  readonly #lines: Line[] = [];

  constructor(stage: Stage, seat: number, machine: Machine, clock: MachineClock, network: Network) {
    const { judge, serverClock } = stage;
    const { seed } = judge.spec;
    this.#stage = stage;
    this.seat = seat;
    this.machine = machine;
    this.clock = clock;
    this.network = new ClientNetwork(seat, { clock: stage.clock, network, seed, clientClock: clock, serverClock });
    this.bot = new BotPlayer(machine.config, machine.model, seat, seed, judge.spec.profiles?.[seat]);
    this.#watch = new ClientWatch(judge, seat, machine);
    this.#botWatch = new BotWatch(judge.program, machine, judge.faults);
    if (seat < MAX_VIEWING_SEATS && looksAhead(machine.model))
      this.#viewWatch = new ViewWatch(seat, machine, judge.faults, () => clock.now());
    this.#random = createRandom(deriveSeed(seed, `client ${seat}`));
  }

  /** Connects as a new player. */
  join(): void {
    let join: unknown;
    try {
      join = this.bot.join();
    } catch (error) {
      this.#stage.abort(error, { name: "join" });
      return;
    }
    this.#watch.arrived();
    const listener = this.#listener();
    const driver: ClientDriver = new ClientDriver({
      model: this.machine.model,
      observer: this.machine,
      follow: followAny,
      join,
      clock: this.clock,
      random: this.#random,
      dial: (opened) => opened(this.#dial().client),
      input: () => this.#input(),
      listener: this.#viewWatch?.listening(() => driver.end, listener) ?? listener,
      onError: (error) => {
        this.#watch.crashed(error);
        this.driver = null;
      },
    });
    this.driver = driver;
  }

  leave(): void {
    this.driver?.stop(true);
    this.driver = null;
    this.#watch.left();
  }

  /** Adds what its connections' ledgers and links counted to its health. Call it once, at the end. */
  closeBooks(): void {
    this.#viewWatch?.close();
    this.driver?.end.follower.release?.();
    for (const { link, connection, sent } of this.#lines) {
      const { up, down } = link.stats;
      this.#watch.book({ bytesUp: up.bytes, bytesDown: down.bytes, sent, inputs: connection.inputs });
    }
  }

  #dial(): SimulatedLink {
    const link = this.network.dial();
    link.filter = this.filter;
    this.#watch.dialled();
    this.#lines.push({ link, connection: this.#stage.server.attach(link.server, this.seat), sent: 0 });
    return link;
  }

  #input(): unknown {
    const { end } = this.driver as ClientDriver;
    const line = this.#lines[this.#lines.length - 1] as Line;
    if (this.onShown !== null && end.self !== undefined && line.connection.inputs !== null) {
      const { hasPeers } = this.machine.model;
      this.onShown(hasPeers ? end.tick : line.connection.inputs.firstNumber + line.sent - 1, end.self);
    }
    this.#viewWatch?.look(this.driver as ClientDriver);
    const { judge } = this.#stage;
    const input = this.#botWatch.ask(this.bot, end, judge.sampling.coversSeat(this.seat, end.tick));
    judge.play.noteInput(this.seat, input);
    line.sent++;
    return input;
  }

  #listener(): ClientListener {
    const own: ClientListener = {
      ignoresPast: true,
      padded: () => (this.#lines.at(-1) as Line).sent++,
      refused: (refusal) => {
        this.driver = null;
        if (this.#watch.refused(refusal)) this.join();
      },
    };
    // A spread would give each client's a shape of its own, and slow every call of a listener.
    return Object.assign(own, this.#botWatch.listening(this.bot, this.#watch.listener));
  }
}
