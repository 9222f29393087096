import type { ExplainedCorrection } from "../../explain/explanation.js";
import type {
  EventOf,
  GameSchemas,
  InputOf,
  Mode,
  PlayerOf,
  Sender,
  ServerCommandSchemas,
  StateOf,
} from "../../game/types.js";
import type { BotView } from "../../project/config/config.js";
import type { DeepReadonly } from "../../schema/t.js";
import type { Network } from "../../transport/simulated/network.js";
import type { PacketFilter } from "../../transport/simulated/simulated-link.js";
import type { Report } from "../results/check-report.js";

/** How to set up a scenario. */
export interface ScenarioOptions {
  /** The project's folder, or its config file. Default: the working directory. */
  readonly project?: string;
  /** Default: the game's own. */
  readonly mode?: Mode;
  /** A name that `--network` takes, or a network. Default: "perfect". */
  readonly network?: string | Network;
  readonly players?: number;
  readonly seed?: number;
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Whether the project's bot plays the seats that have no script, and its `serverBot` runs. Default: false. */
  readonly bots?: boolean;
}

/** One player's machine in a scenario. */
export interface ScenarioSeat<G extends GameSchemas> {
  /** The player as this machine predicts it, and its newest snapshot. Both are copies. */
  readonly self: PlayerOf<G> | undefined;
  readonly state: StateOf<G> | undefined;
  /** Keeps these fields of the input from now on. */
  hold(input: Partial<InputOf<G>>): void;
  /** Sets these fields in the next input only. */
  press(input: Partial<InputOf<G>>): void;
  /** Asks `script` for each input from now on. What it leaves out is as held. */
  script(script: (view: BotView<G>) => Partial<InputOf<G>> | undefined): void;
  /** Drops the next packets that the client sends ("up") or is sent ("down"). */
  drop(direction: "up" | "down", count?: number): void;
  /** Decides the fate of each packet from now on. */
  filter(filter: PacketFilter | null): void;
  /** Lets nothing through in one direction for a while. */
  cut(direction: "up" | "down", durationMs: number): void;
  /** Suspends the machine. */
  pause(durationMs: number): void;
  /** Breaks the connection. The client dials again. */
  reconnect(): void;
  leave(): void;
  /** Comes back after `leave`, as a new player. */
  join(): void;
}

/** One match under a test's control. Time passes only in `run` and `runUntil`. */
export interface Scenario<G extends GameSchemas> {
  /** The server's newest tick, and a copy of its state. */
  readonly tick: number;
  readonly state: StateOf<G>;
  /** Every confirmed event and every correction so far. */
  readonly events: readonly EventOf<G>[];
  readonly corrections: readonly ExplainedCorrection[];
  seat(seat: number): ScenarioSeat<G>;
  /** Sends one of the game's `serverCommands` to the next tick, as `room.send` does. */
  readonly send: Sender<ServerCommandSchemas<G>>;
  pauseServer(durationMs: number): void;
  /** Changes the conditions of every link, to these or to a named network's. A link stays a stream, or not one. */
  setNetwork(network: string | Network): void;
  run(durationMs: number): Promise<void>;
  /** Runs up to the first tick whose state meets the condition. Throws if there is none within the limit. */
  runUntil(condition: (state: DeepReadonly<StateOf<G>>, tick: number) => boolean, limitMs?: number): Promise<void>;
  /** Heals the network, waits for all machines to agree, and returns the report. `mustHappen` does not apply. */
  end(): Promise<Report>;
}
