// This file also runs in a page, so it must import nothing of Node's.

import { connectClient } from "../../../client/connect.js";
import { type GameClient, GaveUpError } from "../../../client/game-client.js";
import { RefusedError } from "../../../client/sockets/open-link.js";
import type { ConnectOptions } from "../../../client/types.js";
import { modelOf } from "../../../game/model.js";
import type { GameSchemas } from "../../../game/types.js";
import { MachineClock } from "../../../kit/machine-clock.js";
import { BotPlayer, type BotSource } from "../../../netcode/bot-player.js";
import type { ClientEnd } from "../../../netcode/client-end.js";
import type { SimulatedLink } from "../../../transport/simulated/simulated-link.js";
import { systemClock } from "../../../transport/system-clock.js";
import { BotWatch } from "../../judge/audit/bot-watch.js";
import { ClientNetwork } from "../../match/client-network.js";
import type { Incident } from "../../plan/conditions.js";
import { clientAt } from "../../results/whereabouts.js";
import type { Invitation, LiveSeat, SeatBooks, SeatOwner, SeatPlan, Ticket } from "./seat.js";

/** WebRTC measures anew about this often at first, and less often later. */
const TRANSPORT_SAMPLE_MS = 1000;

/** The socket constructors, which a page has built in and Node must be given. */
export type Sockets = Pick<ConnectOptions<GameSchemas>, "WebSocket" | "RTCPeerConnection">;

/** A project's bot at the controls of the production client, behind the network that is imposed on its seat. */
export class BotSeat implements LiveSeat {
  readonly #config: BotSource;
  readonly #plan: SeatPlan;
  readonly #owner: SeatOwner;
  readonly #sockets: Sockets;
  readonly #bot: BotPlayer;
  readonly #botWatch: BotWatch;
  readonly #clock: MachineClock;
  readonly #network: ClientNetwork;
  readonly #lines: { readonly link: SimulatedLink; sent: number }[] = [];
  readonly #sampling: ReturnType<typeof setInterval>;
  /** The newest client to have been welcomed, which may have stopped since. */
  #client: GameClient | undefined;
  #isPlaying = false;
  #isFinished = false;
  #wasPaused = false;

  constructor(config: BotSource, plan: SeatPlan, owner: SeatOwner, sockets: Sockets = {}) {
    const { seat, seed, network } = plan;
    const model = modelOf(config.game);
    this.#config = config;
    this.#plan = plan;
    this.#owner = owner;
    this.#sockets = sockets;
    this.#bot = new BotPlayer(config, model, seat, seed, plan.profile);
    this.#botWatch = new BotWatch({}, { ...clientAt(seat), model }, owner.faults);
    this.#clock = new MachineClock(systemClock, { rate: plan.clockRate });
    this.#network = new ClientNetwork(seat, { clock: systemClock, network, seed, clientClock: this.#clock });
    this.#sampling = setInterval(() => void this.#sampleTransport(), TRANSPORT_SAMPLE_MS);
  }

  /** The counts so far. */
  get books(): SeatBooks {
    return {
      lines: this.#lines.map(({ link: { stats }, sent }) => ({
        sent,
        bytesUp: stats.up.bytes,
        bytesDown: stats.down.bytes,
      })),
      // A pause that was imposed drops ticks too, and says nothing about this machine.
      droppedTicks: this.#wasPaused ? 0 : (this.#client?.driver.timestep.droppedTicks ?? 0),
    };
  }

  join({ room, token }: Invitation): void {
    let join: unknown;
    try {
      join = this.#bot.join();
    } catch (error) {
      this.#owner.threw(error, "join");
      return;
    }
    const { url, transport, seat } = this.#plan;
    const linesBefore = this.#lines.length;
    const closed = (error: Error): void => this.#closed(error, this.#lines.length > linesBefore);
    // It is written out at each dial, when the line that is about to open is known.
    const auth = { toJSON: (): Ticket => ({ seat, line: this.#lines.length }) };
    const options: ConnectOptions<GameSchemas> = {
      ...this.#sockets,
      game: this.#config.game,
      url,
      room,
      transport,
      join: join as never,
      remember: false,
      ...(token === undefined ? { auth } : { peerToPeer: true, token }),
      onStatus: (_status, error) => error && closed(error),
    };
    connectClient(options, {
      clock: this.#clock,
      observer: this.#owner.observer,
      listener: { ...this.#botWatch.listening(this.#bot, this.#owner.listener), padded: () => this.#countInput() },
      input: (end) => this.#input(end),
      detour: () => this.#detour(),
    }).then((client) => {
      this.#client = client;
      this.#isPlaying = client.status !== "closed";
      if (this.#isFinished) client.leave();
    }, closed);
  }

  befall({ kind, durationMs }: Incident): void {
    if (kind === "pause") {
      this.#wasPaused = true;
      this.#clock.pause(durationMs);
    } else if (kind === "uplink-outage") this.#network.cut("up", durationMs);
    else if (kind === "downlink-outage") this.#network.cut("down", durationMs);
    else if (this.#isPlaying && kind === "reconnect") this.#client?.driver.reconnect();
    else if (this.#isPlaying) {
      this.#isPlaying = false;
      this.#client?.leave();
      this.#owner.departed({ why: "left" });
    }
  }

  heal(): void {
    this.#network.heal();
  }

  async finish(): Promise<SeatBooks> {
    clearInterval(this.#sampling);
    await this.#sampleTransport();
    this.#isFinished = true;
    const { books } = this;
    this.#client?.leave();
    return books;
  }

  #detour(): SimulatedLink {
    const link = this.#network.dial();
    this.#lines.push({ link, sent: 0 });
    return link;
  }

  #input(end: ClientEnd): unknown {
    const input = this.#botWatch.ask(this.#bot, end);
    this.#countInput();
    return input;
  }

  #countInput(): void {
    (this.#lines.at(-1) as { sent: number }).sent++;
  }

  async #sampleTransport(): Promise<void> {
    const roundTripMs = await this.#client?.link?.transportRoundTripMs();
    if (typeof roundTripMs === "number" && !this.#isFinished) this.#owner.transportMeasured(roundTripMs);
  }

  #closed(error: Error, hadLink: boolean): void {
    const owner = this.#owner;
    const { message } = error;
    this.#isPlaying = false;
    if (this.#isFinished) return;
    if (error instanceof RefusedError) owner.departed({ why: "refused", reason: error.reason, message });
    else if (!hadLink) owner.departed({ why: "unreachable", message });
    else if (error instanceof GaveUpError) owner.departed({ why: "left" });
    else owner.threw(error, "the bot");
  }
}
