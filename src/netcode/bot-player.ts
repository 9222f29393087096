import type { Bot, BotSetup, BotView } from "../game/bot.js";
import { defaultBot } from "../game/default-bot.js";
import type { Model } from "../game/model.js";
import type { Game } from "../game/types.js";
import { createRandom, deriveSeed } from "../math/random.js";
import type { ValueFault } from "../schema/compile.js";
import { sample } from "../schema/sample.js";
import type { GameEvent } from "../simulate/tick.js";
import type { ClientEnd } from "./client-end.js";

/** What a bot is shown of its client. */
export type BotClient = Pick<ClientEnd, "self" | "state" | "tick" | "command">;

/** Supplies bots. A project's config implements it. */
export interface BotSource {
  readonly game: Game;
  readonly bot?: Bot<Game> | undefined;
  readonly join?: ((setup: BotSetup) => unknown) | undefined;
  readonly profiles?: readonly string[] | undefined;
}

const NO_EVENTS: readonly GameEvent[] = Object.freeze([]);

/** A project's bot in one seat: shows it what a client sees, and rounds what it answers. */
export class BotPlayer {
  readonly setup: BotSetup;
  /** The faults that were corrected in the bot's last input. */
  readonly faults: ValueFault[] = [];
  /** If set, it produces the input in the bot's place, and may call the bot. */
  override: ((view: BotView<Game>, bot: (view: BotView<Game>) => unknown) => unknown) | undefined;
  readonly #model: Model;
  readonly #config: BotSource;
  #decide: ((view: BotView<Game>) => unknown) | undefined;
  #view: { self: unknown; state: unknown; events: readonly GameEvent[]; tick: number; send: unknown } | undefined;
  #events: GameEvent[] | undefined;
  #input: unknown;
  #sight: BotClient | undefined;
  readonly #send: BotClient["command"] = (name, data) => this.#sight?.command(name, data);

  constructor(config: BotSource, model: Model, seat: number, seed: number, chosen?: string) {
    const { profiles = ["default"] } = config;
    const pick = createRandom(deriveSeed(seed, `profile ${seat}`))();
    const profile = chosen ?? (profiles[Math.floor(pick * profiles.length)] as string);
    this.setup = { seat, profile, random: createRandom(deriveSeed(seed, `bot ${seat}`)) };
    this.#model = model;
    this.#config = config;
    this.#input = model.input.create();
  }

  /** The data that the bot joins with. Throws if the project's `join` does not fit the schema. */
  join(): unknown {
    const { join, game } = this.#config;
    return this.#model.resolveJoin(join ? join(this.setup) : game.join && sample(game.join, this.setup.random));
  }

  /** Keeps a confirmed event for the next call. */
  hear(event: GameEvent): void {
    this.#events ??= [];
    this.#events.push(event);
  }

  /** Asks the bot for one input. The result is valid until the next call. */
  input(end: BotClient): unknown {
    this.#decide ??= this.#start();
    this.#view ??= { self: null, state: null, events: NO_EVENTS, tick: end.tick - 1, send: this.#send };
    const view = this.#view;
    this.#sight = end;
    view.self = end.self;
    view.state = end.state;
    view.events = this.#events ?? NO_EVENTS;
    view.tick = end.tick - view.tick > this.#model.game.tickRate ? end.tick : view.tick + 1;
    this.#events = undefined;
    const raw = this.override
      ? this.override(view as BotView<Game>, this.#decide)
      : this.#decide(view as BotView<Game>);
    if (this.faults.length > 0) this.faults.length = 0;
    this.#input = this.#model.input.settle(this.#input, raw, this.faults);
    return this.#input;
  }

  #start(): (view: BotView<Game>) => unknown {
    const decide = (this.#config.bot ?? defaultBot(this.#config.game))(this.setup);
    if (typeof decide === "function") return decide;
    throw new TypeError("bot must return a function: write bot: ({ random }) => ({ self, state }) => input.");
  }
}
